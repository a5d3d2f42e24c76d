"""Simulated teachers, who know a yes-or-no answer for each sample, and how well they get it across."""

import numpy as np

from boxaudit.boxes import Floats, Ints, Mask
from boxaudit.learning.samples import Samples
from boxaudit.learning.teaching.svm import Lesson, teach


def f1(said: Mask, answer: Mask) -> float:
    """NaN where neither has a positive."""
    total = int(said.sum() + answer.sum())
    return 2 * int((said & answer).sum()) / total if total else np.nan


def random_pairs(answer: Mask, rounds: int, seed: int) -> Ints:
    """(rounds, 2) a positive and a negative row for each round, none twice."""
    random = np.random.default_rng(seed)
    sides = (random.permutation(np.flatnonzero(side))[:rounds] for side in (answer, ~answer))
    return np.column_stack(list(sides))


def learning_curve(samples: Samples, answer: Mask, rounds: int, seed: int) -> Floats:
    """(rounds,) F1 on the unlabelled samples, as each round labels one random pair."""
    pairs = random_pairs(answer, rounds, seed)
    lessons = (_taught(samples, answer, pairs[: done + 1].ravel()) for done in range(rounds))
    return np.array([f1(one.positive[one.label == 0], answer[one.label == 0]) for one in lessons])


def after_labels(samples: Samples, answer: Mask, n: int, seed: int, *, suggested: bool) -> float:
    """F1 on all samples after n labels: a random pair, then suggested or random samples."""
    rows = random_pairs(answer, 1, seed)[0]
    if not suggested:
        others = np.setdiff1d(np.arange(len(samples)), rows)
        rows = np.append(rows, np.random.default_rng([seed, 1]).permutation(others)[: n - 2])
    while len(rows) < min(n, len(samples)):
        rows = np.append(rows, _taught(samples, answer, rows).suggestions(1))
    return f1(_taught(samples, answer, rows).positive, answer)


def _taught(samples: Samples, answer: Mask, rows: Ints) -> Lesson:
    return teach(samples, dict(zip(samples.keys[rows], 2 * answer[rows] - 1, strict=True)))
