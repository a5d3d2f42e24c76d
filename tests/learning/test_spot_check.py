import math

import numpy as np
import pytest

from boxaudit import InputError
from tests.builders import audit_of, make_dataset


def detector(n=400, seed=0):
    """Detections that are real about as often as their scores say, and the ids of the real."""
    random = np.random.default_rng(seed)
    scores = random.beta(0.5, 1.5, n)
    rows = [(f"{i}.jpg", "ab"[i % 2], (0, 0, 9, 9), score) for i, score in enumerate(scores)]
    dataset = make_dataset(rows)
    return dataset, dataset.detections.id[random.random(n) < scores]


def answer(audit, ids, real):
    ids = np.asarray(ids)
    audit.confirm(ids[np.isin(ids, real)])
    audit.reject(ids[~np.isin(ids, real)])


@pytest.fixture
def case(tmp_path):
    dataset, real = detector()
    return audit_of(dataset, tmp_path), real


def test_ranked_verdicts_alone_give_no_estimate(case):
    audit, real = case
    shown = audit.queue(40)["id"]
    answer(audit, shown, real)
    found, precision = shown.isin(real).sum(), audit.precision()
    assert math.isnan(precision.estimate)
    assert (precision.low, precision.high) == (found / 400, (360 + found) / 400)
    assert precision.checks == 0


@pytest.mark.parametrize("before", ["nothing", "ranked review", "a bulk rejection", "a draw"])
def test_the_interval_covers_the_precision(tmp_path, before):
    dataset, real = detector()
    truly = np.isin(dataset.detections.id, real)
    expected = {None: truly.mean(), "a": truly[::2].mean()}
    results = {None: [], "a": []}
    for seed in range(40):
        audit = audit_of(dataset, tmp_path / str(seed))
        best = dataset.detections.id[np.argsort(-dataset.detections.score)]
        if before == "ranked review":
            answer(audit, best[:60], real)
        elif before == "a bulk rejection":
            audit.reject([], unseen=best[100:])
        elif before == "a draw":
            answer(audit, audit.spot_check(30, seed + 100)["id"], real)
        answer(audit, audit.spot_check(80, seed)["id"], real)
        for label, found in results.items():
            precision = audit.precision(label)
            found.append((precision.estimate, precision.low, precision.high))
    for label, found in results.items():
        estimate, low, high = np.transpose(found)
        assert np.mean((low <= expected[label]) & (expected[label] <= high)) >= 0.85
        assert estimate.mean() == pytest.approx(expected[label], abs=0.025)
        assert np.mean(high - low) < 0.25


def test_checking_everything_gives_the_exact_precision(case):
    audit, real = case
    drawn = audit.spot_check(10_000, seed=1)
    assert sorted(drawn["id"]) == sorted(audit.detections["id"])
    answer(audit, drawn["id"], real)
    precision = audit.precision()
    assert (precision.low, precision.estimate, precision.high) == pytest.approx(
        [len(real) / 400] * 3
    )
    assert audit.spot_check(5).empty


def test_answering_only_the_real_ones_does_not_pass_for_high_precision(case):
    audit, real = case
    lows = []
    for seed in range(20):
        drawn = audit.spot_check(150, seed)["id"]
        audit.confirm(drawn[drawn.isin(real)])
        lows.append(audit.precision().low)
        audit.undo(), audit.undo()
    assert np.mean(np.array(lows) <= len(real) / 400) >= 0.85


def test_a_sample_answered_in_part_gives_a_wider_interval(case):
    audit, real = case
    drawn = audit.spot_check(150, seed=3)["id"]
    answer(audit, drawn[:40], real)
    early = audit.precision()
    pending = audit.dataset.detections.id[audit.parts.spot_check.pending()]
    assert pending.tolist() == drawn[40:].tolist()
    answer(audit, pending, real)
    late = audit.precision()
    assert (early.checks, late.checks) == (40, 150)
    assert early.low <= len(real) / 400 <= early.high
    assert late.high - late.low < 0.7 * (early.high - early.low)


def test_unseen_rejections_answer_no_check(case):
    audit, _ = case
    audit.reject([], unseen=audit.spot_check(30, seed=0)["id"])
    assert audit.precision().checks == 0
    assert len(audit.parts.spot_check.pending()) == 30


def test_a_relabelled_detection_counts_as_wrong(case):
    audit, _ = case
    audit.relabel(audit.spot_check(100, seed=0)["id"], "c")
    assert audit.precision().estimate == 0
    assert math.isnan(audit.precision("c").estimate)


def test_a_seed_repeats_a_draw_which_all_workers_see_and_undo_takes_back(case, tmp_path):
    audit, _ = case
    first = audit.spot_check(20, seed=7)
    assert list(first.columns) == list(audit.detections.columns)
    assert len(audit_of(audit.dataset, tmp_path).parts.spot_check.pending()) == 20
    audit.undo()
    assert not len(audit.parts.spot_check.pending())
    assert audit.spot_check(20, seed=7).equals(first)
    assert not audit.spot_check(20, seed=8).equals(first)


def test_a_sample_says_nothing_of_another_run(case, tmp_path):
    audit, real = case
    answer(audit, audit.spot_check(50, seed=0)["id"], real)
    assert audit_of(detector(seed=1)[0], tmp_path).precision().checks == 0


def test_no_detections(tmp_path):
    audit = audit_of(make_dataset(images=["a.jpg"]), tmp_path)
    assert audit.spot_check(5).empty
    assert math.isnan(audit.precision().estimate)


@pytest.mark.parametrize("arguments", [(0,), (-1,), (2.5,), ("9",), (5, -1), (5, "x")])
def test_bad_arguments_draw_nothing(case, arguments):
    audit, _ = case
    with pytest.raises(InputError):
        audit.spot_check(*arguments)
    assert audit.history().empty
