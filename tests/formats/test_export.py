import json
import os
import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

import boxaudit
from boxaudit import exporting
from boxaudit.errors import InputError
from boxaudit.formats import rescored
from tests.builders import audit_of, make_dataset
from tests.formats.writing import (
    PHOTO,
    coco,
    detections,
    lay,
    picture,
    read,
    results,
    rows,
    truth,
    voc,
)

BOX, FAR = [10.5, 20, 30, 40], [120, 20, 30.25, 40]
FORMATS = list(exporting.FORMATS)


def audit_for(folder, document, found=None):
    files = {image["file_name"]: PHOTO for image in document["images"]} | {"truth.json": document}
    lay(folder / "data", files | ({"found.json": found} if found else {}))
    return boxaudit.open(folder / "data", workspace=folder / "workspace")


def reopened(folder):
    """The data set, and its boxes by file name."""
    dataset = read(folder)
    found = rows(dataset, dataset.detections if dataset.truth is None else dataset.truth)
    return dataset, sorted((image.rpartition("/")[2], *rest[:5]) for image, *rest in found)


def listing(folder):
    return {f.relative_to(folder): f.read_bytes() for f in folder.rglob("*") if f.is_file()}


@pytest.fixture
def reviewed(tmp_path):
    """Detections confirmed, rejected, moved and unreviewed; a drawn box; two photos done."""
    found = [(f"{stem}.jpg", "cat", [10, 20, 30, 40], 0.5) for stem in "abcd"]
    dataset = make_dataset([*found, ("a.jpg", "cat", [1, 1, 5, 5], 0.4)], images=["e.jpg"])
    audit = audit_of(dataset, tmp_path / "workspace")
    a, b, c, *_ = audit.detections["id"]
    audit.confirm([a])
    audit.reject([b])
    audit.move(c, [11, 21, 30, 40])
    audit.add("c.jpg", "new", [1, 2, 3, 4])
    audit.mark_done(["e.jpg", "c.jpg"])
    return audit


@pytest.mark.parametrize(
    ("switches", "counts", "summary"),
    [
        ({}, (3, 3, 2, 1), "3 boxes in 3 photos, 1 of them not marked done. Left out: 2 unrev"),
        ({"unreviewed": True}, (5, 4, 0, 2), "5 boxes in 4 photos, 2 of them not marked done."),
        ({"only_done": True}, (2, 2, 2, 1), "2 unreviewed detections, 1 photo not marked done."),
    ],
)
def test_what_an_export_holds(reviewed, tmp_path, switches, counts, summary):
    plan = reviewed.export("coco", tmp_path / "out", **switches)
    assert (plan.boxes, plan.photos, plan.unreviewed_left_out, plan.photos_not_done) == counts
    assert summary in plan.summary
    dataset, boxes = reopened(tmp_path / "out")
    assert (len(boxes), len(dataset.images)) == counts[:2]
    assert {("c.jpg", "cat", 11, 21, 30, 40), ("c.jpg", "new", 1, 2, 3, 4)} <= set(boxes)
    document = (tmp_path / "out/annotations.json").read_text()
    assert "score" not in document
    assert dataset.label_ids == (1, 2)
    assert dataset.truth_ids == tuple(range(1, len(boxes) + 1))


def test_with_truth_it_is_the_corrected_truth_with_nothing_doubled(tmp_path):
    document = coco([(1, 1, BOX), (1, 2, FAR), (2, 1, BOX)])
    document["annotations"][0] |= {"id": "first", "iscrowd": 1, "area": 5}
    document["annotations"][2]["id"] = 50
    document["categories"] = [{"id": 2, "name": "dog"}, {"id": 1, "name": "cat"}]
    found = results((1, 2, [125, 25, 40, 45], 0.9), (1, 1, FAR, 0.8), (2, 2, FAR, 0.7))
    audit = audit_for(tmp_path, document, found)
    audit.confirm(audit.detections["id"])
    audit.reject(audit.truth["id"][2:])
    audit.add("b.jpg", "ant", [1, 2, 3, 4])
    plan = audit.export("coco", tmp_path / "out")
    written = json.loads((tmp_path / "out/annotations.json").read_text())
    assert [tuple(a.values()) for a in written["annotations"]] == [
        ("first", 1, 1, BOX, 5, 1),
        (2, 1, 2, FAR, 1210, 0),
        (51, 2, 3, [1, 2, 3, 4], 12, 0),
        (52, 2, 2, FAR, 1210, 0),
    ]
    assert written["categories"] == [*document["categories"], {"id": 3, "name": "ant"}]
    assert "2 confirmed detections that the truth already has" in plan.summary


TRUE, TIGHT, BESIDE = [10, 10, 40, 80], [11, 10, 40, 80], [35, 10, 40, 80]


@pytest.mark.parametrize(
    ("found", "redrawn", "exported"),
    [
        ([TIGHT], None, [TRUE]),
        ([BESIDE], None, [TRUE]),  # nothing says that it is more than a loose box
        ([BESIDE, TIGHT], None, [TRUE, BESIDE]),
        ([[10, 10, 40, 20], TIGHT], None, [TRUE]),  # a part
        ([TIGHT], BESIDE, [TRUE, BESIDE]),
        ([FAR, TIGHT], [12, 12, 36, 70], [[12, 12, 36, 70]]),
    ],
)
def test_confirmed_work_is_kept_and_no_true_box_doubled(tmp_path, found, redrawn, exported):
    audit = audit_for(tmp_path, coco([(1, 1, TRUE)]), results(*((1, 1, b, 0.5) for b in found)))
    audit.confirm(audit.detections["id"])
    if redrawn:
        audit.move(audit.detections["id"][0], redrawn)
    plan = audit.export("coco", tmp_path / "out")
    written = json.loads((tmp_path / "out/annotations.json").read_text())["annotations"]
    assert [(a["id"], a["bbox"]) for a in written] == list(enumerate(exported, 1))
    assert plan.boxes + plan.doubles_left_out + plan.redrawn == 1 + len(found)


def test_a_corrected_true_box_outranks_a_redrawn_detection(tmp_path):
    audit = audit_for(tmp_path, coco([(1, 1, TRUE)]), results((1, 1, TRUE, 0.5)))
    audit.move(audit.truth["id"][0], TIGHT)
    audit.move(audit.detections["id"][0], [12, 12, 36, 70])
    assert exporting.plan(audit.state()).content.xywh.tolist() == [TIGHT]


@pytest.mark.parametrize("id", [0, 2**70, "x-1"])
def test_ids_and_repeated_class_names_survive(tmp_path, id):
    document = coco([(id, 2, BOX)], images=["a.jpg"], labels=["cat", "cat"])
    document["images"][0]["id"] = document["annotations"][0]["id"] = id
    audit_for(tmp_path, document).export("coco", tmp_path / "out")
    written = json.loads((tmp_path / "out/annotations.json").read_text())
    assert (written["images"], written["categories"]) == (
        document["images"],
        document["categories"],
    )
    assert written["annotations"][0].items() >= document["annotations"][0].items()


names = st.text(st.characters(categories=["L", "N", "P", "S"]), min_size=1, max_size=5)
near, side = st.integers(0, 200).map(lambda n: n / 4), st.integers(1, 200).map(lambda n: n / 4)


@pytest.mark.parametrize("format", FORMATS)
@settings(max_examples=10)
@given(labels=st.lists(names, min_size=3, max_size=3, unique=True), data=st.data())
def test_round_trips_keep_boxes_class_order_and_empty_photos(
    tmp_path_factory, format, labels, data
):
    folder = tmp_path_factory.mktemp("trip")
    box = st.tuples(st.integers(1, 2), st.integers(1, 3), st.tuples(near, near, side, side))
    boxes = [(1, 2, BOX), (2, 2, FAR), *data.draw(st.lists(box, max_size=2))]
    audit = audit_for(folder, coco(boxes, ["a.jpg", "é b.1.jpg", "empty.jpg"], labels))
    expected = sorted(truth(audit.dataset))
    for trip in "first", "second":
        audit.export(format, folder / trip, photos=True, unreviewed=True)
        dataset, found = reopened(folder / trip)
        assert (found, dataset.labels, len(dataset.images)) == (expected, tuple(labels), 3)
        assert dataset.problems.empty
        audit = audit_of(dataset, folder / f"{trip}-workspace")
        audit.mark_done(dataset.images)


@pytest.mark.parametrize("format", FORMATS)
def test_namesakes_are_not_merged(tmp_path, format):
    images = ["x/a.jpg", "y/a.jpg", "x/a.png", "x/A.jpg", "x/a.png.jpg", "images/x/a.jpg"]
    boxes = [(id, 1, [id, 2, 3, 4]) for id in range(1, len(images) + 1)]
    audit_for(tmp_path, coco(boxes, images)).export(format, tmp_path / "out", photos=True)
    dataset, found = reopened(tmp_path / "out")
    assert len(dataset.images) == len({row[0:3] for row in found}) == len(images)
    assert dataset.problems.empty


@pytest.mark.parametrize("format", FORMATS)
def test_hostile_names_stay_exact_and_inside(tmp_path, format):
    images = [
        "../../up.jpg",
        "/etc/abs.jpg",
        "C:\\x\\..\\w.jpg",
        "n\0l.jpg",
        "long" * 99,
        "..",
        "=a",
    ]
    labels = ['=HYPERLINK("x", 1)', "<b>&amp;</b>"]
    boxes = [(id, 1 + id % 2, BOX) for id in range(1, len(images) + 1)]
    lay(tmp_path, {"data/truth.json": coco(boxes, images, labels)})
    audit = boxaudit.open(tmp_path / "data", workspace=tmp_path / "workspace")
    audit.export(format, tmp_path / "deep/er/out", photos=True)
    assert all(f.parts[:2] == ("er", "out") for f in listing(tmp_path / "deep"))
    assert sorted(os.listdir(tmp_path)) == ["data", "deep", "workspace"]  # noqa: PTH208
    dataset, found = reopened(tmp_path / "deep/er/out")
    assert (dataset.labels, len(found)) == (tuple(labels), len(images))


@pytest.mark.parametrize("format", FORMATS)
def test_boxes_are_exported_inside_their_photo(tmp_path, format):
    audit = audit_for(tmp_path, coco([(1, 1, [188, -1, 20, 102]), (1, 1, [300, 5, 9, 9])]))
    plan = audit.export(format, tmp_path / "out", photos=True)
    assert reopened(tmp_path / "out")[1] == [("a.jpg", "cat", 188, 0, 12, 100)]
    assert "1 box with no area" in plan.summary


def test_flags_survive_or_are_noted(tmp_path):
    document = coco([(1, 1, BOX), (1, 1, FAR), (2, 1, BOX)])
    document["annotations"][0]["iscrowd"] = document["annotations"][1]["difficult"] = 1
    audit = audit_for(tmp_path, document)
    for format in FORMATS:
        audit.export(format, tmp_path / format)
        dataset = read(tmp_path / format)
        boxes = dataset.truth or dataset.detections
        if format != "yolo":
            assert boxes.crowd.tolist() == [True, False, False]
            assert boxes.difficult.tolist()[1:] == [True, False]
    assert len(read(tmp_path / "yolo").truth) == 2
    assert "1 crowd box" in (tmp_path / "yolo/notes.md").read_text()


def test_other_libraries_load_the_same_boxes(tmp_path):
    import supervision
    from pycocotools.coco import COCO

    images = ["Ann/a.jpg", "Bo/b.jpg", "Bo/c.jpg"]
    audit = audit_for(tmp_path, coco([(1, 2, BOX), (1, 1, FAR), (2, 1, BOX)], images))
    out = {format: tmp_path / format for format in FORMATS}
    for format, folder in out.items():
        audit.export(format, folder, photos=True)
    api = COCO(out["coco"] / "annotations.json")
    assert [(a["category_id"], a["bbox"]) for a in api.imgToAnns[1]] == [(2, BOX), (1, FAR)]
    load = supervision.DetectionDataset
    for loaded in (
        load.from_coco(f"{out['coco']}/images", f"{out['coco']}/annotations.json"),
        load.from_yolo(*(f"{out['yolo']}/{name}" for name in ("images", "labels", "data.yaml"))),
        load.from_pascal_voc(f"{out['voc']}/JPEGImages", f"{out['voc']}/Annotations"),
    ):
        first, second, empty = (loaded.annotations[path] for path in sorted(loaded.image_paths))
        np.testing.assert_allclose(first.xyxy, [[10.5, 20, 40.5, 60], [120, 20, 150.25, 60]], 1e-5)
        assert [loaded.classes[at] for at in first.class_id] == ["dog", "cat"]
        assert (len(second), len(empty)) == (1, 0)


def test_a_yolo_export_keeps_its_splits_and_has_upright_photos(tmp_path):
    exif = Image.Exif()
    exif[0x0112] = 6
    files = {
        "data.yaml": "names: [cat]\ntrain: ../train/images\nval: ../valid/images",
        "train/images/a.jpg": picture(exif=exif),
        "train/labels/a.txt": "0 0.5 0.25 0.5 0.125\n",
        "valid/images/b.jpg": PHOTO,
    }
    out = tmp_path / "out"
    boxaudit.open(lay(tmp_path / "data", files)).export("yolo", out, photos=True)
    description = yaml.safe_load((out / "data.yaml").read_text())
    assert description == {
        "train": "train/images",
        "val": "valid/images",
        "nc": 1,
        "names": {0: "cat"},
    }
    assert (out / "train/labels/a.txt").read_text() == files["train/labels/a.txt"]
    assert (out / "valid/labels/b.txt").read_text() == ""
    assert (out / "valid/images/b.jpg").read_bytes() == PHOTO
    with Image.open(out / "train/images/a.jpg") as photo:
        assert (photo.size, dict(photo.getexif())) == ((100, 200), {})


def test_nothing_is_overwritten_unasked_and_stale_labels_go(reviewed, tmp_path):
    out = lay(tmp_path / "out", {"labels/mine.md": "mine"})
    reviewed.export("yolo", out)
    before = listing(out)
    with pytest.raises(InputError, match="--overwrite"):
        reviewed.export("yolo", out, only_done=True)
    assert listing(out) == before
    reviewed.export("yolo", out, only_done=True, overwrite=True)
    assert sorted(f.name for f in (out / "labels").iterdir()) == ["c.txt", "e.txt", "mine.md"]


@pytest.mark.parametrize("failing", ["write_bytes", "rename"])
@pytest.mark.parametrize("earlier", [False, True])
def test_a_failure_leaves_no_half_export(reviewed, tmp_path, monkeypatch, failing, earlier):
    out = tmp_path / "place/out"
    out.parent.mkdir()
    if earlier:
        reviewed.export("voc", out, only_done=True)
    before, calls, real = listing(out.parent), [], getattr(type(out), failing)

    def full_disk(path, argument):
        calls.append(path)
        if len(calls) == (4 if earlier or failing == "write_bytes" else 1):
            raise OSError(28, "No space left on device")
        return real(path, argument)

    monkeypatch.setattr(type(out), failing, full_disk)
    with pytest.raises(InputError, match="No space left"):
        reviewed.export("voc", out, overwrite=True)
    assert (listing(out.parent), out.exists()) == (before, earlier)


def test_the_data_is_never_written_to(tmp_path):
    audit = audit_for(tmp_path, coco([(1, 1, BOX)]))
    data, before = tmp_path / "data", listing(tmp_path / "data")
    (tmp_path / "link").symlink_to(data)
    (tmp_path / "out").mkdir()
    (data / "linked").symlink_to(tmp_path / "out")
    (tmp_path / "out/labels").symlink_to(data)
    for out in data, data / "new", data / "linked/new", tmp_path / "link/new", tmp_path / "out":
        with pytest.raises(InputError, match="another --out"):
            audit.export("yolo", out, overwrite=True)
    assert listing(data) == before


def test_beside_a_coco_file_but_never_over_it(tmp_path):
    audit = boxaudit.open(
        lay(tmp_path, {"annotations.json": coco(), "a.jpg": PHOTO}) / "annotations.json"
    )
    assert audit.export("coco", tmp_path / "out").photos == 2
    with pytest.raises(InputError, match="never written to"):
        audit.export("coco", tmp_path, overwrite=True)


def test_photos_beside_a_coco_file_are_not_overwritten(tmp_path):
    data = lay(tmp_path, {"truth.json": coco(), "a.jpg": PHOTO}) / "truth.json"
    with pytest.raises(InputError, match=r"a\.jpg holds your data"):
        boxaudit.open(data).export("csv", tmp_path, photos=True, overwrite=True)


def test_the_command(tmp_path):
    audit = audit_for(tmp_path, coco([(1, 1, BOX)]))
    audit.add("a.jpg", "=cmd", FAR)

    def export(*more):
        places = [
            tmp_path / "data",
            "--workspace",
            tmp_path / "workspace",
            "--out",
            tmp_path / "out",
        ]
        command = [sys.executable, "-m", "dashboard", "export", *places, *more]
        return subprocess.run(command, capture_output=True, text=True)

    assert "2 boxes in 2 photos" in export("--format", "voc", "--photos").stdout
    assert ("a.jpg", "=cmd", *FAR) in reopened(tmp_path / "out")[1]
    refused = export("--format", "voc")
    assert (refused.returncode, refused.stderr.count("\n")) == (1, 1)
    assert export("--format", "log").returncode == 0
    assert "'=cmd" in (tmp_path / "out/log.csv").read_text()


TABLE = "n;image;class;score;x;y;w;h\n1;b;dog;0,9;5;5;5;5\n\n2;b;dog;1;;5;5;5\n;a;cat;;1;2;3;4\n"
CVAT = '<annotations><image name="b.jpg"><box label="dog" xtl="1" ytl="1" xbr="9" ybr="9"/>'


@pytest.mark.parametrize(
    ("files", "options"),
    [
        ({"r.json": [{}, *results((2, 2, BOX, 0.9), (9, 1, BOX, 0.1), (1, 1, FAR, 0.8))]}, {}),
        ({"r.json": coco([(2, 2, BOX), (1, 1, FAR)])}, {}),
        ({"r.csv": TABLE}, {}),
        ({"b.csv": "x,y,w,h,Score,Label\n,,1,1,1,x\n5,5,5,5,0.9,dog\n1,2,3,4,0.8,cat"}, {}),
        ({"b.txt": "1 0.5 0.5 0.1 0.1 0.9\n\n0 0.5 0.5 0.2 0.2", "a.txt": ""}, {"class_ids": 0}),
        ({"b.txt": "dog 0.9 5 5 9 9", "a.txt": "cat 0.8 5 5 9 9"}, {"box_format": "xyxy"}),
        ({"b.xml": voc(("dog", (1, 1, 9, 9), "<score>1</score>"), ("cat", (1, 1, 9, 9)))}, {}),
        (
            {
                "r.xml": CVAT
                + '<box label="cat" xtl="1" ytl="1" xbr="5" ybr="5"/></image></annotations>'
            },
            {},
        ),
    ],
)
def test_new_scores_are_written_in_the_format_that_they_came_in(tmp_path, files, options):
    data = lay(tmp_path / "data", {"a.jpg": PHOTO, "b.jpg": PHOTO, "truth.json": coco()})
    dataset = read(data, predictions=lay(tmp_path / "found", files), **options)
    written = rescored.write(dataset, np.array([0.125, 0.75]), tmp_path / "out")
    assert {f.name for f in listing(tmp_path / "out") if f.name[0] != "."} == set(files)
    again = detections(read(data, predictions=written, **options))
    assert again == [
        (*row[:6], s) for row, s in zip(detections(dataset), (0.125, 0.75), strict=True)
    ]


def test_new_scores_of_parquet_and_of_a_dataframe(tmp_path):
    frame = pd.DataFrame(
        {"image": ["a.jpg"], "label": "cat", "x": 5, "y": 5, "w": 5, "h": 5, "n": 7}
    )
    frame.to_parquet(tmp_path / "found.parquet")
    data = lay(tmp_path / "data", {"a.jpg": PHOTO})
    for given_as in frame, tmp_path / "found.parquet":
        dataset = read(data, predictions=given_as)
        written = rescored.write(dataset, np.array([0.25]), tmp_path / "out")
        assert detections(read(data, predictions=written)) == [("a.jpg", "cat", 5, 5, 5, 5, 0.25)]
    assert pd.read_parquet(written)["n"].tolist() == [7]
