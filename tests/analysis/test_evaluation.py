import shutil
import tracemalloc
from dataclasses import astuple, replace

import numpy as np
import pytest

from boxaudit import InputError
from boxaudit.analysis import scoring
from boxaudit.analysis.kinds import KIND_NAMES
from tests.analysis.scenes import pycocotools_result, tangled
from tests.builders import audit_of, make_dataset

BOX = (10, 10, 20, 20)


def assert_same_numbers(metrics, result):
    np.testing.assert_allclose(astuple(metrics), result.stats, rtol=0, atol=1e-9)


@pytest.mark.parametrize("seed", range(60))
def test_the_12_numbers_are_those_of_pycocotools(seed, tmp_path):
    dataset = tangled(seed)
    assert_same_numbers(audit_of(dataset, tmp_path).metrics(), pycocotools_result(dataset))


@pytest.mark.parametrize("seed", range(4))
def test_only_the_best_100_of_a_photo_and_class_count(seed, tmp_path):
    dataset = tangled(seed, photos=2, detections=2000, objects=120)
    audit = audit_of(dataset, tmp_path)
    assert_same_numbers(audit.metrics(), pycocotools_result(dataset))
    groups = audit.detections.groupby(["image", "label"]).size()
    assert (audit.parts.evaluation.matches().kind > 0).sum() == groups.clip(upper=100).sum()


@pytest.mark.parametrize("seed", range(10))
def test_each_match_is_that_of_pycocotools(seed, tmp_path):
    dataset = tangled(seed)
    matches = audit_of(dataset, tmp_path).parts.evaluation.matches()
    for group in pycocotools_result(dataset).evalImgs:
        if group and group["aRng"] == [0, 1e10]:
            rows, box = np.array(group["dtIds"], int) - 1, group["dtMatches"][0] - 1
            assert (matches.false_positive[rows] == (box < 0)).all()
            assert (matches.true_positive[rows] == (box >= 0) & ~group["dtIgnore"][0]).all()
            assert (matches.truth_row[rows][box >= 0] == box[box >= 0]).all()


@pytest.mark.parametrize("seed", range(1, 7))
def test_corrections_give_what_a_fresh_evaluation_gives(seed, tmp_path):
    dataset, rng = tangled(seed, objects=60), np.random.default_rng(seed)
    audit = audit_of(dataset, tmp_path / "edited")
    audit.add("a/0.jpg", "cat", BOX)
    steps = [
        lambda id: audit.move(id, (0, 0, 32, 40)),
        lambda id: audit.relabel(id, "yak"),
        lambda id: audit.undo(),
        lambda id: audit.add("b/1.jpg", "owl", (0, 8, 24, 32)),
        lambda id: audit.relabel(id, "dog"),
        audit.reject,
    ]
    for number, step in enumerate(steps):
        step(int(rng.choice(audit.truth["id"])))
        state = audit.state()
        assert_same_numbers(audit.metrics(), pycocotools_result(dataset, state.truth))
        if number % 2:
            corrected = replace(dataset, truth=state.truth, labels=state.labels, signature="")
            fresh = audit_of(corrected, tmp_path / "fresh").parts.evaluation.matches()
            for column in ("kind", "truth_row", "overlap"):
                ours = getattr(audit.parts.evaluation.matches(), column)
                np.testing.assert_array_equal(ours, getattr(fresh, column))


def test_an_edit_matches_only_its_photo_again(tmp_path, monkeypatch):
    audit = audit_of(tangled(1), tmp_path)
    before, matched, match = audit.parts.evaluation.scored(), [], scoring.match
    monkeypatch.setattr(scoring, "match", lambda *args: matched.append(args[2]) or match(*args))
    audit.reject(audit.detections["id"])
    assert audit.parts.evaluation.scored() is before
    audit.add("a/2.jpg", "cat", BOX)
    audit.metrics()
    assert [set(truth.photo) for truth in matched] == [{2}]


def test_opening_again_reads_the_cache_and_survives_its_loss(tmp_path, monkeypatch):
    dataset = tangled(1)
    first = audit_of(dataset, tmp_path).parts.evaluation
    expected, kinds = pycocotools_result(dataset), first.matches().kind
    with monkeypatch.context() as patch:
        patch.setattr(scoring, "match", None)
        again = audit_of(dataset, tmp_path).parts.evaluation
        assert_same_numbers(again.metrics(), expected)
        assert (again.matches().kind == kinds).all()
    other = tangled(3)
    assert_same_numbers(audit_of(other, tmp_path).metrics(), pycocotools_result(other))
    shutil.rmtree(tmp_path / "cache")
    assert_same_numbers(audit_of(dataset, tmp_path).metrics(), expected)


def test_some_photos_can_be_scored_alone(tmp_path):
    dataset = tangled(5)
    photos = dataset.photo_owner == 1
    scored = audit_of(dataset, tmp_path).parts.evaluation.scored(photos)
    assert_same_numbers(scored.metrics(), pycocotools_result(dataset, photos=photos))


def test_without_truth_done_photos_are_the_truth(tmp_path):
    rows = [("a", "cat", BOX, 0.9), ("a", "cat", (60, 60, 9, 9), 0.8), ("b", "cat", BOX, 0.95)]
    audit = audit_of(make_dataset(rows), tmp_path)
    evaluation = audit.parts.evaluation
    audit.confirm(audit.detections["id"][[0, 2]])
    assert not evaluation.available()
    with pytest.raises(InputError, match="mark photos done"):
        audit.metrics()
    audit.mark_done("a")
    assert evaluation.available()
    assert audit.metrics().ap == 1
    kinds = [KIND_NAMES[kind] for kind in evaluation.matches().kind]
    assert kinds == ["true positive", "background", "not evaluated"]
    audit.add("a", "cat", (80, 0, 10, 10))
    assert audit.metrics().ap == pytest.approx(51 / 101)


def test_detections_without_scores_are_matched_but_have_no_ap(tmp_path):
    audit = audit_of(make_dataset([("a", "cat", BOX)] * 2, [("a", "cat", BOX)]), tmp_path)
    assert audit.parts.evaluation.matches().true_positive.tolist() == [True, False]
    with pytest.raises(InputError, match="no scores"):
        audit.metrics()


def test_an_empty_run_scores_0_and_no_run_is_an_error(tmp_path):
    dataset = make_dataset([], [("a", "cat", BOX)])
    audit = audit_of(dataset, tmp_path)
    assert audit.metrics().ap == 0
    assert audit.parts.evaluation.matches().found_by.tolist() == [-1]
    with pytest.raises(InputError, match="--predictions"):
        audit_of(replace(dataset, runs={}), tmp_path).metrics()


def test_thousands_of_boxes_in_one_photo_need_little_memory(tmp_path):
    boxes = np.random.default_rng(0).uniform(20, 60, (3000, 4))
    truth = [("a", f"class{i % 30}", box) for i, box in enumerate(boxes)]
    audit = audit_of(make_dataset([(*row, 0.5) for row in truth], truth[::2]), tmp_path)
    tracemalloc.start()
    matches = audit.parts.evaluation.matches()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert matches.true_positive.sum() == 1500
    assert peak < 20e6  # the IoU of every pair would alone take 36 MB
