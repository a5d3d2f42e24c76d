import numpy as np
import pytest

from boxaudit.errors import InputError
from tests.formats.writing import PHOTO, coco, detections, lay, read, reasons, said, truth

LINE, BOX = "0.125 0.4 0.15 0.4", (10, 20, 30, 40)


def labelled(folder, lines, **options):
    files = {"images/a.jpg": PHOTO, "labels/a.txt": lines, "classes.txt": "cat\ndog\n"}
    return read(lay(folder, files), **options)


def predicted(folder, lines, **options):
    lay(folder, {"data/a.jpg": PHOTO, "found/a.txt": lines})
    return read(folder / "data", predictions=folder / "found", **options)


@pytest.mark.parametrize("opened", ["", "data.yaml"])
@pytest.mark.parametrize(
    ("description", "images"),
    [
        ("names: [no, dog]\ntrain: ../train/images\nval: ../valid/images", "valid/images"),
        ("names: {1: dog, 0: 'no'}\npath: /content/set\nval: images/val", "images/val"),
        ("names:\n- no\n- dog\nval: [C:\\set\\images\\val]\ntest:", "images/val"),
        ("names: [no, dog]\npath: inner\nval: images", "inner/images"),
        ("names: [no, dog]\nval: val.txt", "images/all"),
    ],
)
def test_layouts(tmp_path, opened, description, images):
    labels = images.replace("images", "labels")
    files = {f"{images}/{stem}.jpg": PHOTO for stem in "abc"}
    files |= {"data.yaml": description, f"{labels}/a.txt": f"1 {LINE}", f"{labels}/b.txt": ""}
    files["val.txt"] = "".join(f"./{images}/{stem}.jpg\n" for stem in "abc")
    dataset = read(lay(tmp_path, files) / opened)
    assert dataset.labels == ("no", "dog")
    assert dataset.images == [f"{images}/{stem}.jpg" for stem in "abc"]
    assert (truth(dataset), reasons(dataset)) == ([(f"{images}/a.jpg", "dog", *BOX)], "")


def test_a_yaml_file_kept_apart_from_its_data(tmp_path):
    files = {
        "configs/mine.yaml": "path: ../set\nval: images/val\nnames: [cat]",
        "set/images/val/a.jpg": PHOTO,
        "set/labels/val/a.txt": f"0 {LINE}",
    }
    dataset = read(lay(tmp_path, files) / "configs/mine.yaml")
    assert truth(dataset) == [("images/val/a.jpg", "cat", *BOX)]


def test_darknet(tmp_path):
    files = {f"obj_train_data/{stem}.jpg": PHOTO for stem in "ab"} | {
        "obj.names": "cat\r\ntraffic light\r\n",
        "obj_train_data/a.txt": f"1 {LINE}",
        "train.txt": "data/obj_train_data/a.jpg",
        "valid.txt": "data/obj_train_data/b.jpg",
    }
    dataset = read(lay(tmp_path, files))
    assert truth(dataset) == [("obj_train_data/a.jpg", "traffic light", *BOX)]
    assert (len(dataset.images), dataset.owners) == (2, ())
    assert read(tmp_path, split="val").images == ["obj_train_data/b.jpg"]


@pytest.mark.parametrize("described", [True, False])
def test_the_split_is_the_one_that_the_predictions_belong_to(tmp_path, described):
    files = {"found/b.txt": f"0 {LINE} 0.5", "twice/a.txt": f"0 {LINE} 0.5"}
    for name in "train/a", "train/c", "val/b", "val/d", "test/a", "test/e":
        files |= {f"set/images/{name}.jpg": PHOTO, f"set/labels/{name}.txt": f"0 {LINE}"}
    if described:
        files["set/data.yaml"] = (
            "{names: [x], train: images/train, val: images/val, test: images/test}"
        )
    data = lay(tmp_path, files) / "set"
    assert len(read(data).truth) == 6
    dataset = read(data, predictions=tmp_path / "found")
    assert dataset.images == ["images/val/b.jpg", "images/val/d.jpg"]
    with pytest.raises(InputError, match="--split"):
        read(data, predictions=tmp_path / "twice")
    chosen = read(data, predictions=tmp_path / "twice", split="test")
    assert detections(chosen)[0][0] == "images/test/a.jpg"


def test_predictions_with_no_scores_inside_the_data_are_not_taken_for_truth(tmp_path):
    lay(tmp_path, {"mine/a.txt": f"1 {LINE}"})
    dataset = labelled(tmp_path, f"0 {LINE}", predictions=tmp_path / "mine")
    assert (truth(dataset)[0][1], detections(dataset)[0][1]) == ("cat", "dog")


def test_what_ultralytics_predict_leaves(tmp_path):
    files = {"runs/detect/predict/a.jpg": PHOTO, "runs/detect/predict/labels/a.txt": f"1 {LINE}"}
    dataset = labelled(lay(tmp_path, files), f"0 {LINE}")
    assert (dataset.images, detections(dataset)) == (
        ["images/a.jpg"],
        [("images/a.jpg", "dog", *BOX)],
    )
    assert np.isnan(dataset.detections.score).all()
    assert "1 detection of 1 with no score" in said(dataset)


@pytest.mark.parametrize(
    "line",
    [
        f"1 {LINE}",
        f"1.0e+00 {LINE}",
        f"\ufeff\r\n 1\t{LINE} \r\n\r\n",
        "1 0,125 0,4 0,15 0,4",
        "1 0.05 0.2 0.2 0.3 0.1 0.6",
        "1 0.05 0.2 0.2 0.2 0.2 0.6 0.05 0.6",
    ],
)
def test_label_lines(tmp_path, line):
    dataset = labelled(tmp_path, line)
    assert (truth(dataset), reasons(dataset)) == ([("images/a.jpg", "dog", *BOX)], "")


def test_key_points_are_not_a_polygon(tmp_path):
    files = {"data.yaml": "{names: [cat], val: images, kpt_shape: [2, 3]}"}
    dataset = labelled(lay(tmp_path, files), f"0 {LINE} 0.9 0.9 2 0.8 0.8 2")
    assert truth(dataset) == [("images/a.jpg", "cat", *BOX)]


def test_bad_lines_are_listed_and_a_box_just_outside_is_kept(tmp_path):
    lines = ["0 0.99 0.5 0.1 1.02", "", "0 0.5 0.5", f"x {LINE}", "0 nan 0.5 0.1 0.1", f"-1 {LINE}"]
    dataset = labelled(tmp_path, "\n".join([*lines, "0 50 50 9 9", f"3 {LINE}", f"0 {LINE}"]))
    assert [row[1:] for row in truth(dataset)] == [
        ("cat", 188, -1, 20, 102),
        ("3", *BOX),
        ("cat", *BOX),
    ]
    assert dataset.labels == ("cat", "dog", "2", "3")
    assert dataset.problems["line"].tolist() == [0, 3, 4, 5, 6, 7]


def test_a_label_file_of_two_photos_is_reported(tmp_path):
    dataset = labelled(lay(tmp_path, {"images/a.png": PHOTO}), f"0 {LINE}")
    assert (len(dataset.images), truth(dataset)) == (2, [])
    assert "several photos" in reasons(dataset)


@pytest.mark.parametrize(
    ("line", "box_format", "label"),
    [
        (f"1 {LINE} 0.9", None, "1"),
        (f"1 {LINE} 0.9 17", None, "1"),
        ("1 0.05 0.2 0.2 0.3 0.1 0.6 0.9", None, "1"),
        ("traffic light 0.9 10 20 40 60", "xyxy", "traffic light"),
        ("cat 0.9 10 20 30 40", "xywh", "cat"),
        ("1 25 40 30 40 0.9", "cxcywh", "1"),
        ("cat 90 10 20 40 60", "score,xyxy", "cat"),
        (f"1 0.9 {LINE}", "score,cxcywh", "1"),
    ],
)
def test_detection_lines(tmp_path, line, box_format, label):
    dataset = predicted(tmp_path, line, box_format=box_format)
    assert detections(dataset) == [("a.jpg", label, *BOX, 0.9)]


def test_a_name_that_ends_in_a_number(tmp_path):
    lines = "cat 0.9 1 2 3 4\nroute 66 0.9 1 2 3 4\ndog 0.9 1 2 3 4"
    assert predicted(tmp_path, lines, box_format="score,xywh").labels == ("cat", "dog", "route 66")


@pytest.mark.parametrize(
    "line", ["cat 0.9 10 20 40 60", "0 10 20 40 60", "0 90 10 20 40 60", "0 0.95 0.5 0.6 0.2 0.2"]
)
def test_corners_against_sizes_are_not_guessed(tmp_path, line):
    with pytest.raises(InputError, match="--box-format"):
        predicted(tmp_path, line)


def test_numbers_of_another_class_list_are_refused(tmp_path):
    places = [(n % 2, [n * 4, 10, 4, 9]) for n in range(40)]
    lines = "".join(f"{1 - label} 0.9 {x} 10 4 9\n" for label, (x, *_) in places)
    lay(
        tmp_path, {"t.json": coco([(1, label + 1, box) for label, box in places]), "p/a.txt": lines}
    )
    options = {"predictions": tmp_path / "p", "box_format": "xywh"}
    with pytest.raises(InputError, match="--classes"):
        read(tmp_path / "t.json", **options)
    dataset = read(tmp_path / "t.json", classes=["dog", "cat"], **options)
    assert (dataset.detections.label == dataset.truth.label).all()


def test_fractions_with_no_photos(tmp_path):
    files = {"set/labels/a.txt": f"0 {LINE}", "found.csv": "image,class,x,y,w,h\na,0,5,5,5,5"}
    dataset = read(lay(tmp_path, files) / "set")
    assert truth(dataset) == [("a.jpg", "0", 50, 200, 150, 400)]
    assert "taken as 1000 by 1000" in said(dataset)
    with pytest.raises(InputError, match="--images"):
        read(tmp_path / "set", predictions=tmp_path / "found.csv")


def test_a_yaml_file_with_no_names_and_two_key_points_of_two_numbers(tmp_path):
    files = {
        "data.yaml": "val: images\nnc: 1\nkpt_shape: [2, 2]\n",
        "images/a.jpg": PHOTO,
        "labels/a.txt": "0 0.5 0.5 0.2 0.2 0.45 0.45 0.55 0.55",
    }
    dataset = read(lay(tmp_path, files) / "data.yaml", classes=["cat"])
    assert truth(dataset) == [("images/a.jpg", "cat", 80, 40, 40, 20)]
