"""The queue's parts, each against a plain restatement."""

import numpy as np
import pytest
from scipy.optimize import minimize

from boxaudit.boxes import iou
from boxaudit.learning.queueing import layout
from boxaudit.learning.queueing.appearance import LENGTH
from boxaudit.learning.queueing.clues import BASE_DOUBT, CLASS, CLUES
from boxaudit.learning.queueing.history import History
from boxaudit.learning.queueing.model import Model
from tests.builders import make_dataset


def crowded(random, n=120):
    rows = [
        (
            f"owner{random.integers(3)}/{random.integers(4)}.jpg",
            "ab"[random.integers(2)],
            random.uniform(5, 50, 4),
            random.random(),
        )
        for _ in range(n)
    ]
    return make_dataset(rows)


@pytest.mark.parametrize("share_real", [0, 0.4, 1])
def test_the_weights_are_the_likeliest_under_the_prior(share_real):
    random = np.random.default_rng(0)
    boxes = crowded(random).detections
    clues = {name: random.normal(size=len(boxes)).astype("f4") for name in ("score", "caption")}
    evidence = np.where(random.random(len(boxes)) < share_real, 1, -1)
    table = np.column_stack([*clues.values(), np.ones(len(boxes)), np.eye(2)[boxes.label]])
    priors = [CLUES["score"][:2], CLUES["caption"][:2], (0, BASE_DOUBT), CLASS[:2], CLASS[:2]]
    mean, doubt = np.transpose(priors)

    def loss(weights):
        misfit = np.logaddexp(0, -evidence * (table @ weights)).sum()
        return misfit + np.square((weights - mean) / doubt).sum() / 2

    expected = 1 / (1 + np.exp(-table @ minimize(loss, mean).x))
    model = Model.fit(clues, boxes, evidence)
    assert model.probabilities(cautious=False) == pytest.approx(expected, abs=2e-3)


def test_a_probability_is_the_mean_over_likely_weights():
    random = np.random.default_rng(0)
    boxes = crowded(random).detections
    score = random.normal(0, 3, len(boxes)).astype("f4")
    model = Model.fit({"score": score}, boxes, np.zeros(len(boxes)))
    slopes = random.normal(*CLUES["score"][:2], (20_000, 1))
    odds = slopes * score + random.normal(0, BASE_DOUBT, (20_000, 1))
    assert model.probabilities() == pytest.approx(np.mean(1 / (1 + np.exp(-odds)), 0), abs=0.02)


def test_history_agrees_with_a_loop_and_leaves_out_a_detections_own_verdict():
    random = np.random.default_rng(1)
    dataset = crowded(random)
    boxes, owner = dataset.detections, dataset.photo_owner[dataset.detections.photo]
    vectors = random.integers(-40, 40, (len(boxes), 8)).astype(np.int8)
    history = History(dataset, layout.measure(dataset)["sighting"], vectors)
    for _ in range(4):
        evidence = random.choice([-1, 0, 0, 1], len(boxes)).astype(np.int8)
        clues = history.clues(evidence)
        for row in range(len(boxes)):
            kin = (boxes.label == boxes.label[row]) & (np.arange(len(boxes)) != row)
            here = boxes.photo == boxes.photo[row]
            real, wrong = kin & (evidence > 0), kin & (evidence < 0)
            products = vectors[real & ~here].astype(int) @ vectors[row]
            expected = {
                "on rejected": iou(boxes.xywh[wrong & here], boxes.xywh[row]).max(initial=0),
                "rejected in photo": np.log1p((wrong & here).sum()),
                "like confirmed": (products.max(initial=0) / LENGTH**2) ** 2,
                "confirmed for owner": np.log1p(
                    len(set(boxes.photo[real & ~here & (owner == owner[row])]))
                ),
            }
            assert {name: clues[name][row] for name in expected} == pytest.approx(expected, 1e-5)


def test_overlaps_name_the_lesser_box():
    rows = {
        "best": ("a", (20, 20, 40, 40), 0.9),
        "echo": ("a", (21, 20, 40, 40), 0.1),
        "part": ("a", (25, 25, 10, 10), 0.1),
        "whole": ("a", (0, 0, 100, 100), 0.1),
        "rival": ("b", (20, 20, 40, 40), 0.1),
    }
    clues = layout.measure(make_dataset([("1.jpg", *row) for row in rows.values()]))
    for position, name in enumerate(list(rows)[1:], 1):
        assert np.flatnonzero(clues[name] > 0.5).tolist() == [position]
