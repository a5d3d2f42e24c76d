import json
import shutil
import subprocess
import sys

import numpy as np
import pytest
from sklearn.metrics import average_precision_score

import boxaudit
from benchmarks.queue import Trial, real_ones
from boxaudit import InputError
from boxaudit.learning.queueing import rescoring
from tests.builders import audit_of, make_dataset
from tests.servers import DEMO, ROOT

BOX = (10, 10, 20, 20)


@pytest.fixture
def taught(tmp_path):
    """A review in which cats were real and dogs were not."""
    rows = [(f"{i}.jpg", ("cat", "dog")[i % 2], BOX, 0.5) for i in range(80)]
    audit = audit_of(make_dataset(rows), tmp_path / "taught")
    Trial(audit, np.arange(80) % 2 == 0).judge(audit.detections["id"])
    return audit


def write_coco(folder, classes):
    """A COCO file and its results: one detection of each class, with no photo files."""
    folder.mkdir()
    images = [{"id": 7, "file_name": "new.jpg", "width": 100, "height": 100}]
    categories = [{"id": 10 + i, "name": name} for i, name in enumerate(classes)]
    results = [
        {"image_id": 7, "category_id": 10 + i, "bbox": [25 * i, 0, 20, 20], "score": 0.5, "x": i}
        for i in range(len(classes))
    ]
    document = {"images": images, "categories": categories, "annotations": []}
    (folder / "coco.json").write_text(json.dumps(document))
    (folder / "results.json").write_text(json.dumps(results))
    return boxaudit.open(folder / "coco.json", predictions=folder / "results.json"), results


def test_classes_are_matched_by_name_and_only_scores_change(taught, tmp_path):
    new, results = write_coco(tmp_path / "new", ["dog", "bird", "cat"])
    written = json.loads(taught.apply(new, tmp_path / "out").read_text())
    dog, bird, cat = (result["score"] for result in written)
    assert dog < 0.25 < bird < 0.75 < cat
    assert [result | {"score": 0.5} for result in written] == results
    assert new.history().empty


def test_earlier_output_is_replaced_only_on_request(taught, tmp_path):
    new, _ = write_coco(tmp_path / "new", ["cat"])
    first = taught.apply(new, tmp_path / "out").read_text()
    with pytest.raises(InputError, match="--overwrite"):
        taught.apply(new, tmp_path / "out")
    assert taught.apply(new, tmp_path / "out", overwrite=True).read_text() == first


@pytest.mark.parametrize("out", ["new/results.json", "new/coco.json/below", "used"])
def test_a_bad_folder_is_refused_before_any_work(taught, tmp_path, out):
    new, _ = write_coco(tmp_path / "new", ["cat"])
    taught.apply(new, tmp_path / "used")
    steps = []
    with pytest.raises(InputError, match="--out"):
        taught.apply(new, tmp_path / out, progress=lambda *step: steps.append(step))
    assert steps == []


def test_what_cannot_be_scored_is_refused(taught, tmp_path):
    strange, _ = write_coco(tmp_path / "new", ["0", "1"])
    with pytest.raises(InputError, match="matched by name"):
        taught.apply(strange, tmp_path / "out")
    with pytest.raises(InputError, match="no predictions"):
        taught.apply(audit_of(make_dataset(images=["a.jpg"]), tmp_path / "w"), tmp_path / "out")
    strange.reject([], unseen=strange.detections["id"])
    with pytest.raises(InputError, match="no verdicts"):
        strange.apply(strange, tmp_path / "out")
    assert not (tmp_path / "out").exists()


def test_verdicts_in_the_same_photo_take_no_weight_from_what_new_photos_have(tmp_path):
    def twins(photos):
        rows = [(f"{i}.jpg", "ab"[i % 2], (x, 0, 20, 20), 0.5) for i in photos for x in (0, 1)]
        return make_dataset(rows)

    old, new = audit_of(twins(range(60)), tmp_path / "1"), audit_of(twins([60, 61]), tmp_path / "2")
    Trial(old, old.dataset.detections.label == 0).judge(old.detections["id"])
    scores = rescoring.scores(old.parts.queue, new.parts.queue)
    assert scores == pytest.approx([1, 1, 0, 0], abs=0.2)


def test_the_command_scores_unseen_owners_better_than_the_detector(tmp_path):
    whole = boxaudit.open(DEMO, truth=DEMO.with_name("demo-truth.json"))
    real = whole.dataset.detections.id[real_ones(whole.dataset, 0.5)]
    old, new, out = tmp_path / "old", tmp_path / "new", tmp_path / "out"
    for number in range(1, 13):
        shutil.copytree(DEMO / f"Person{number}", (old, new)[number > 8] / f"Person{number}")
    shutil.copytree(DEMO / "TrainingImages", old / "TrainingImages")
    audit = boxaudit.open(old)
    Trial(audit, audit.detections["id"].isin(real).to_numpy()).judge(audit.detections["id"])

    command = [sys.executable, "-m", "dashboard", "apply", old, new, "--out", out]
    assert f"--predictions {out}" in subprocess.check_output(command, cwd=ROOT, text=True)
    before, after = boxaudit.open(new).detections, boxaudit.open(new, predictions=out).detections
    assert after.drop(columns=["id", "score"]).equals(before.drop(columns=["id", "score"]))
    was, now = (
        average_precision_score(before["id"].isin(real), t["score"]) for t in (before, after)
    )
    assert now > was + 0.03

    for data in (old, new):
        with pytest.raises(InputError, match="never written to"):
            audit.apply(boxaudit.open(new), data / "out")
