from dataclasses import replace

import numpy as np
import pytest

from boxaudit.analysis.confusion import BACKGROUND, Confusion
from boxaudit.analysis.gains import gains
from boxaudit.analysis.kinds import KIND_NAMES
from boxaudit.analysis.outcomes import Outcomes
from boxaudit.analysis.pairs import by_photo, side_by_side
from boxaudit.boxes import intersection
from tests.analysis.scenes import plausible, tangled, tidecv_result
from tests.builders import audit_of, make_dataset

CAT, DOG, OWL = (0, 0, 20, 20), (50, 0, 20, 20), (0, 50, 20, 20)
ONE_OF_EACH = {
    "true positive": ("a", "cat", CAT, 0.9),
    "duplicate": ("a", "cat", (1, 0, 20, 20), 0.8),
    "wrong class": ("a", "cat", DOG, 0.7),
    "misplaced": ("a", "cat", (10, 0, 20, 20), 0.6),
    "wrong and misplaced": ("a", "dog", (10, 50, 20, 20), 0.5),
    "background": ("a", "dog", (80, 80, 10, 10), 0.4),
}
TRUTH = [("a", "cat", CAT), ("a", "dog", DOG), ("a", "owl", OWL)]


def scored_of(dataset, folder):
    return audit_of(dataset, folder).parts.evaluation.scored()


def test_each_kind_of_error_on_paper(tmp_path):
    scored = scored_of(make_dataset(list(ONE_OF_EACH.values()), TRUTH), tmp_path)
    assert [KIND_NAMES[kind] for kind in scored.matches.kind] == list(ONE_OF_EACH)
    assert scored.matches.truth_row.tolist() == [0, 0, 1, 0, 2, -1]
    assert scored.matches.overlap == pytest.approx([1, 19 / 21, 1, 1 / 3, 1 / 3, 0])
    assert Outcomes(scored).missed.tolist() == [False, False, True]
    assert Outcomes(scored, 0.75).missed.tolist() == [False, True, True]
    assert Outcomes(scored, 0.65, label=0).counts() == (1, 2, 0)


@pytest.mark.parametrize("seed", range(6))
def test_counts_and_gains_are_those_of_tidecv(seed, tmp_path):
    dataset = plausible(seed)
    scored, (counts, expected) = scored_of(dataset, tmp_path), tidecv_result(dataset)
    assert min(counts.values()) > 0
    assert Outcomes(scored).errors() == counts
    # tidecv's recall steps are i / 100 and COCO's are i * 0.01, which can differ in the last bit.
    assert gains(scored).of() == pytest.approx(expected, abs=5e-4)


def test_a_run_with_no_detection_gains_nothing(tmp_path):
    scored = scored_of(make_dataset([], TRUTH), tmp_path)
    assert Outcomes(scored).errors()["missed"] == 3
    assert gains(scored).of()["background"] == 0


def test_confusion_on_paper(tmp_path):
    scored = scored_of(make_dataset(list(ONE_OF_EACH.values()), TRUTH), tmp_path)
    confusion = Confusion.of(scored)
    cat, dog, owl = range(3)
    assert {(true, detected): n for true, detected, n in confusion.cells().to_numpy()} == {
        (cat, cat): 1,
        (dog, cat): 1,
        (owl, BACKGROUND): 1,
        (BACKGROUND, cat): 2,
        (BACKGROUND, dog): 2,
    }
    assert confusion.detections(dog, cat).tolist() == [2]
    assert confusion.objects(owl).tolist() == [2]


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("score", [0, 0.6])
def test_confusion_holds_each_box_once(seed, score, tmp_path):
    dataset = tangled(seed)
    kept = dataset.detections[dataset.detections.score >= score]
    cut = scored_of(replace(dataset, runs={"cut": kept}, signature=""), tmp_path)
    confusion = Confusion.of(scored_of(dataset, tmp_path), score)
    cells = confusion.cells()
    counted = kept.label[cut.matches.true_positive | cut.matches.false_positive]
    for label, objects in enumerate(cut.positives):
        assert cells["count"][cells["true"] == label].sum() == objects
        assert cells["count"][cells["detected"] == label].sum() == (counted == label).sum()
    for true, detected, n in cells.to_numpy():
        unseen = detected == BACKGROUND
        assert len(confusion.objects(true) if unseen else confusion.detections(true, detected)) == n


@pytest.mark.parametrize("seed", range(8))
def test_the_sweep_finds_every_overlapping_pair_once(seed):
    dataset = tangled(seed)
    a, b = dataset.detections, dataset.truth
    batches = side_by_side(a.photo, a.xywh, b.photo, b.xywh)
    found = [pair for batch in batches for pair in zip(*batch, strict=True)]
    meet = (intersection(a.xywh[:, None], b.xywh) > 0) & (a.photo[:, None] == b.photo)
    assert len(found) == len(set(found))
    assert set(found) >= set(zip(*np.nonzero(meet), strict=True))


@pytest.mark.parametrize("n", [0, 1, 150_000])
def test_batches_hold_whole_photos_and_every_row_once(n):
    random = np.random.default_rng(n)
    a, b = (random.integers(0, 40, size, np.int32) ** 2 // 40 for size in (n, 500))
    batches = list(by_photo(a, b))
    assert len(batches) > n // 100_000
    assert sorted(np.concatenate([i for i, _ in batches])) == list(range(n))
    for i, j in batches:
        assert np.isin(a, a[i]).sum() == len(i)
        assert set(j) >= set(np.flatnonzero(np.isin(b, a[i])))
