import json

import numpy as np
import pandas as pd
import pytest

from boxaudit.errors import InputError
from boxaudit.formats.annotations import Problem
from tests.formats.writing import (
    PHOTO,
    coco,
    detections,
    lay,
    read,
    reasons,
    results,
    said,
    truth,
)

BOX, OTHER = [10, 20, 30, 40], [100, 20, 30, 40]


def opened(folder, document, found=None, **options):
    lay(folder, {"truth.json": document} | ({} if found is None else {"found.json": found}))
    predictions = None if found is None else folder / "found.json"
    return read(folder / "truth.json", predictions=predictions, **options)


@pytest.mark.parametrize(
    ("declared", "used"),
    [(0, 0), (907, 907), (2**70, 2**70), ("x-1", "x-1"), (1.0, 1), (7, "7"), ("007", 7), (3, 3.0)],
)
def test_ids_are_keys(tmp_path, declared, used):
    document = coco([(declared, declared, BOX)], images=["a.jpg"], labels=["cat"])
    document["images"][0]["id"] = document["categories"][0]["id"] = declared
    label = declared if declared == "007" else used
    dataset = opened(tmp_path, document, results((used, label, BOX, 0.5)))
    assert truth(dataset) == [("a.jpg", "cat", *BOX)]
    assert detections(dataset) == [("a.jpg", "cat", *BOX, 0.5)]
    assert dataset.photo_ids == dataset.label_ids == (declared,)


def test_a_bare_file_with_no_sizes_and_no_results(tmp_path):
    document = coco([(1, 1, BOX)])
    document["images"][0] |= {"width": -1, "height": -1}
    document["images"][1] = {"id": 2, "file_name": "b.jpg"}
    lay(tmp_path, {"a.jpg": PHOTO})
    dataset = opened(tmp_path, document, [])
    assert dataset.sizes.tolist() == [[200, 100], [0, 0]]
    assert dataset.truth.area.tolist() == [1200]
    assert (len(dataset.runs), len(dataset.detections)) == (1, 0)


def test_crowds_and_the_files_own_areas(tmp_path):
    document = coco([(1, 1, BOX), (1, 1, OTHER)])
    document["annotations"][0] |= {"iscrowd": 1, "area": 7, "segmentation": {"counts": "}, {"}}
    document["annotations"][1] |= {"iscrowd": None, "area": None}
    boxes = opened(tmp_path, document).truth
    assert (boxes.crowd.tolist(), boxes.area.tolist()) == ([True, False], [7, 1200])


def test_two_categories_with_one_name(tmp_path):
    document = coco([(1, 2, BOX)], labels=["cat", "cat"])
    dataset = opened(tmp_path, document, results((1, 2, BOX, 0.5)))
    assert dataset.labels == ("cat (1)", "cat")
    assert detections(dataset) == [("a.jpg", "cat", *BOX, 0.5)]


def test_a_whole_file_of_detections_is_joined_by_names(tmp_path):
    found = coco([(1, 1, BOX)], images=["b.jpg", "a.jpg"], labels=["Dog", "cat"])
    found["annotations"][0]["score"] = 0.5
    assert detections(opened(tmp_path, coco(), found)) == [("b.jpg", "dog", *BOX, 0.5)]
    alone = read(tmp_path / "found.json")
    assert (alone.truth, alone.labels, len(alone.detections)) == (None, ("Dog", "cat"), 1)


def test_damaged_entries_are_listed_by_number(tmp_path):
    found = results(
        (1, 1, BOX, 0.9),
        (1, 1, [np.nan, 1, 2, 3], 0.9),
        (1, 1, BOX, np.nan),
        (1, 1, [1, 2, 3], 0.9),
        (1, 1, ["10", "20", "30", "40"], "0.8"),
        (1, 1, [40, 60, -30, -40], 0.7),
        (1, 1, [5, 5, 0, 5], 0.6),
    )
    dataset = opened(tmp_path, coco(), [*found, None])
    assert [row[2:] for row in detections(dataset)] == [
        (*BOX, 0.9),
        (*BOX, 0.8),
        (*BOX, 0.7),
        (5, 5, 0, 5, 0.6),
    ]
    assert dataset.problems["line"].tolist() == [2, 3, 4, 6, 7, 8]


def test_a_long_list_is_cut_only_between_entries(tmp_path):
    found = results(*((1 + n % 2, 1, [n, 1, 2, 3], 0.5) for n in range(6000)))
    for entry in found:
        entry["parts"] = [{"note": "}, {"}, {}]
    found[4000]["score"] = np.nan
    dataset = opened(tmp_path, coco(), json.dumps(found, indent=1))
    assert dataset.detections.xywh[:, 0].tolist() == [n for n in range(6000) if n != 4000]
    assert dataset.problems["line"].tolist() == [4001]


def test_a_photo_that_is_listed_twice_is_one_photo_under_both_ids(tmp_path):
    document = coco([(1, 1, BOX), (2, 1, OTHER)], images=["a.jpg", "a.jpg"])
    dataset = opened(tmp_path, document, results((2, 1, BOX, 0.5)))
    assert (dataset.images, len(dataset.truth), len(dataset.detections)) == (["a.jpg"], 2, 1)
    assert reasons(dataset) == "Joined the entries of 'a.jpg'"


def test_annotations_of_unknown_photos_and_classes(tmp_path):
    dataset = opened(tmp_path, coco([(1, 9, BOX), (9, 1, BOX)]))
    assert truth(dataset) == [("a.jpg", "9", *BOX)]
    assert len(dataset.problems) == 2


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('{"images": [\n{"id": 1,', "not valid JSON.*line 2"),
        ("", "not valid JSON"),
        ("7", "not COCO"),
        (json.dumps(coco(labels=["\ud800"])), "not JSON in UTF-8"),
        ('{"name": "package"}', "not COCO"),
        ('{"images": [{"id": 1}, {"id": "1"}]}', "two photos have the id"),
        ('[{"label": "cat"}]', "No entry"),
    ],
)
def test_files_that_are_not_coco(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        opened(tmp_path, content)


def ultralytics(folder, numbers, boxes=(BOX, OTHER), **options):
    """Three classes. The truth has a dog, class 1, at BOX and at OTHER."""
    found = [("000042", number, box, 0.9) for number, box in zip(numbers, boxes, strict=True)]
    files = {
        "data.yaml": "names: [cat, dog, fox]\nval: images/val",
        "images/val/000042.jpg": PHOTO,
        "labels/val/000042.txt": "1 0.125 0.4 0.15 0.4\n1 0.575 0.4 0.15 0.4",
        "runs/detect/val/predictions.json": results(*((42, *rest) for _, *rest in found)),
        "runs/detect/val/confusion_matrix.png": PHOTO,
    }
    return read(lay(folder, files), **options)


@pytest.mark.parametrize(
    ("numbers", "labels", "reason"),
    [
        ((0, 1), ["cat", "dog"], "from 0, by their range"),
        ((3, 2), ["fox", "dog"], "from 1, by their range"),
        ((1, 1), ["dog", "dog"], "from 0, by where the boxes meet"),
        ((2, 2), ["dog", "dog"], "from 1, by where the boxes meet"),
    ],
)
def test_ultralytics_class_numbers_are_settled_and_said(tmp_path, numbers, labels, reason):
    dataset = ultralytics(tmp_path, numbers)
    assert [row[1] for row in detections(dataset)] == labels
    assert reason in said(dataset)


def test_class_numbers_that_nothing_settles(tmp_path):
    astray = [[150, 5, 9, 9]] * 2
    with pytest.raises(InputError, match="--class-ids"):
        ultralytics(tmp_path, (1, 2), astray)
    for start, labels in (0, ["dog", "fox"]), (1, ["cat", "dog"]):
        dataset = ultralytics(tmp_path, (1, 2), astray, class_ids=start)
        assert [row[1] for row in detections(dataset)] == labels


def test_cocos_91_ids_against_80_names(tmp_path):
    names = [f"c{n}" for n in range(80)]
    lay(tmp_path, {"a.jpg": PHOTO, "found.json": results(("a", 13, BOX, 1), ("a", 90, BOX, 1))})
    assert [row[1] for row in detections(read(tmp_path, classes=names))] == ["c11", "c79"]


def test_classes_that_the_truth_lacks(tmp_path):
    dataset = opened(tmp_path, coco(), results((1, 1, BOX, 0.5), (1, 77, BOX, 0.5)))
    assert "no class '77': 1 detection" in reasons(dataset)
    with pytest.raises(InputError, match="--classes"):
        opened(tmp_path, coco(), results((1, 77, BOX, 0.5)))
    with pytest.raises(InputError, match="No class of"):
        opened(tmp_path, coco(), coco([(1, 1, BOX)], labels=["Katze"]))


def test_boxes_in_other_units_do_not_give_a_silent_ap_of_0(tmp_path):
    dataset = opened(
        tmp_path, coco([(1, 1, BOX)] * 30), results((1, 1, [500, 2000, 1500, 4000], 1))
    )
    assert "same units" in reasons(dataset)


def test_roboflows_splits_with_the_same_ids(tmp_path):
    files = {"found.json": results((1, 1, BOX, 0.5), (2, 2, BOX, 0.5))}
    for split, stems in ("train", "abcde"), ("valid", "fg"), ("test", "h"):
        names = [f"{stem}.jpg" for stem in stems]
        files |= {f"{split}/{name}": PHOTO for name in names}
        files[f"{split}/_annotations.coco.json"] = coco([(1, 1, BOX)], images=names)
    dataset = read(lay(tmp_path, files))
    assert dataset.images == ["valid/f.jpg", "valid/g.jpg"]
    assert read(tmp_path, split="train").images[0] == "train/a.jpg"
    lay(tmp_path, {"found.json": results((2, 1, BOX, 0.5))})
    with pytest.raises(InputError, match="--split"):
        read(tmp_path)
    (tmp_path / "found.json").unlink()
    assert sorted(row[0] for row in truth(read(tmp_path))) == [
        "test/h.jpg",
        "train/a.jpg",
        "valid/f.jpg",
    ]


def test_the_official_layout_opens_the_split_of_the_predictions(tmp_path):
    validation, training = coco([(1, 1, [1, 2, 3, 4])]), coco(images=["c.jpg"])
    training["images"][0]["id"] = 9
    files = {
        **dict.fromkeys(["val2017/a.jpg", "val2017/b.jpg", "train2017/c.jpg"], PHOTO),
        "annotations/instances_val2017.json": validation,
        "annotations/person_keypoints_val2017.json": validation,
        "annotations/instances_train2017.json": training,
        "found.json": results((1, 1, [1, 2, 3, 4], 0.5)),
    }
    assert read(lay(tmp_path, files)).images == ["val2017/a.jpg", "val2017/b.jpg"]


def test_results_in_memory(tmp_path):
    found = results((2, 2, [10, 20, 30, 40], 0.5))
    data = lay(tmp_path, {"truth.json": coco()}) / "truth.json"
    dataset = read(data, predictions=pd.DataFrame(found))
    assert detections(dataset) == [("b.jpg", "dog", 10, 20, 30, 40, 0.5)]
    with pytest.raises(InputError, match="DataFrame"):
        read(data, predictions=found)


def test_an_entry_is_not_shown_as_a_line():
    shown = [str(Problem(*at, "Why")) for at in [("a.json", 3), ("a.csv", 3), ("a.json", 0)]]
    assert shown == ["a.json, entry 3: Why", "a.csv:3: Why", "a.json: Why"]


def test_results_in_fractions_and_a_truth_scored_1(tmp_path):
    document = coco([(1, 1, [20, 20, 60, 40])])
    document["annotations"][0]["score"] = 1.0
    files = {"truth.json": document, "found.json": results((1, 1, [0.1, 0.2, 0.3, 0.4], 0.5))}
    dataset = read(lay(tmp_path, files))
    assert truth(dataset) == [("a.jpg", "cat", 20, 20, 60, 40)]
    assert detections(dataset) == [("a.jpg", "cat", 20, 20, 60, 40, 0.5)]
