from dataclasses import replace

import numpy as np
import pytest
from scipy.stats import binomtest

from boxaudit.analysis.class_table import class_table
from boxaudit.analysis.comparison import Comparison
from boxaudit.analysis.outcomes import Outcomes, rates
from boxaudit.analysis.scores import STEPS, calibration_error, score_table
from boxaudit.analysis.slices import Slicing
from tests.analysis.scenes import plausible, pycocotools_result, tangled
from tests.builders import audit_of, make_dataset

BOX, ELSEWHERE = (10, 10, 20, 20), (60, 60, 20, 20)


def scored_of(dataset, folder):
    return audit_of(dataset, folder).parts.evaluation.scored()


@pytest.mark.parametrize("dataset", [plausible(0), tangled(4, detections=400, objects=90)])
@pytest.mark.parametrize("label", [None, 0])
def test_the_suggested_threshold_is_the_best_of_all_tried(dataset, label, tmp_path):
    scored = scored_of(dataset, tmp_path)
    f1 = [rates(*Outcomes(scored, step, label).counts()).f1 for step in STEPS]
    table = score_table(scored)
    np.testing.assert_allclose(table.sweep(label).f1, f1)
    threshold, best = table.best(label)
    assert best == np.nanmax(f1) == f1[round(threshold * 100)]


def test_the_class_table_has_the_ap_of_pycocotools_weakest_first(tmp_path):
    dataset = plausible(1)
    scored = scored_of(dataset, tmp_path)
    table = class_table(scored, 0.5)
    expected = pycocotools_result(dataset).eval["precision"][:, :, :3, 0, -1].mean(axis=(0, 1))
    assert table.index.tolist() == np.argsort(expected).tolist()
    np.testing.assert_allclose(table["ap"], np.sort(expected))
    for label, row in table.iterrows():
        assert (row["true"], row["false"], row["unfound"]) == Outcomes(scored, 0.5, label).counts()
        assert (row["threshold"], row["best_f1"]) == score_table(scored).best(label)


def test_calibration_on_paper(tmp_path):
    rows = [(f"{i}", "cat", BOX if i else ELSEWHERE, 0.95) for i in range(4)]
    rows += [("0", "cat", ELSEWHERE, 0.3), ("0", "cat", BOX, 1.0)]
    scored = scored_of(make_dataset(rows, [(f"{i}", "cat", BOX) for i in range(4)]), tmp_path)
    table = score_table(scored).calibration()
    assert table["start"].tolist() == [0.3, 0.9]
    assert table["precision"].tolist() == [0, 0.8]
    assert table.iloc[1][["low", "high"]].tolist() == pytest.approx(
        list(binomtest(4, 5).proportion_ci(method="wilson"))
    )
    assert calibration_error(table) == pytest.approx((0.3 + 5 * 0.16) / 6)
    assert len(score_table(scored).calibration(score=0.5)) == 1


def test_the_weak_owner_comes_first_and_a_single_photo_does_not(tmp_path):
    photos = [f"{owner}/{i}" for owner in ("good", "poor") for i in range(30)] + ["lone/0"]
    found = [(p, "cat", BOX, 0.9) for i, p in enumerate(photos[:60]) if i < 30 or i % 5 == 0]
    scored = scored_of(make_dataset(found, [(p, "cat", BOX) for p in photos]), tmp_path)
    slicing = Slicing.of(scored, np.full(61, np.nan))
    table = slicing.table(Outcomes(scored))
    assert table["slice"].tolist() == ["poor", "lone", "good"]
    assert table["f1"].tolist() == pytest.approx([1 / 3, 0, 1])
    assert [mask.sum() for mask in slicing.members(scored, "owner", "poor")] == [6, 30]


def test_intervals_cover_when_the_objects_of_a_photo_fail_together(tmp_path):
    rng = np.random.default_rng(0)
    photos = [f"{owner}/{i}" for owner in range(100) for i in range(15)]
    truth = [(photo, "cat", (20 * i, 0, 9, 9)) for photo in photos for i in range(5)]
    seen = rng.random((len(photos), 5)) < rng.beta(0.6, 0.4, (len(photos), 1))
    found = [(*row, 0.9) for row, hit in zip(truth, seen.ravel(), strict=True) if hit]
    scored = scored_of(make_dataset(found, truth, images=photos), tmp_path)
    table = Slicing.of(scored, rng.random(len(photos))).table(Outcomes(scored))
    assert table["by"].value_counts().to_dict() == {"owner": 100, "clutter": 4}
    true_f1 = 2 * 0.6 / 1.6
    assert 0.9 <= ((table["low"] < true_f1) & (true_f1 < table["high"])).mean() < 1


def test_two_runs_give_the_objects_gained_and_lost(tmp_path):
    truth = [("a", "cat", BOX), ("a", "dog", ELSEWHERE), ("b", "dog", BOX)]
    dataset = make_dataset([(*row, 0.9) for row in truth], truth)
    runs = {"old": dataset.detections[:1], "new": dataset.detections[1:]}
    evaluation = audit_of(replace(dataset, runs=runs), tmp_path).parts.evaluation
    comparison = Comparison(*(Outcomes(evaluation.scored(run=name)) for name in runs))
    assert comparison.gained.tolist() == [False, True, True]
    assert comparison.by_class()[["change", "gained", "lost"]].to_numpy().tolist() == [
        [-1, 0, 1],
        [1, 2, 0],
    ]
