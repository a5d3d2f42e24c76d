"""Simulated teachers, who know a yes or no for each sample, and how well they get it across."""

from pathlib import Path

import numpy as np
import pandas as pd
from sklearn.svm import SVC

from boxaudit.boxes import Floats, Ints, Mask
from boxaudit.learning.samples import Samples
from boxaudit.learning.teaching.svm import Lesson, teach
from boxaudit.learning.teaching.tables import Table


def animal_task(data: Path, column: str) -> tuple[Table, Mask]:
    """The animals without one attribute, and which of them have it."""
    frame = Table.read(data / "animals" / "attributes.csv").frame
    binary = pd.read_csv(data / "animals" / "attributes-binary.csv", index_col=0)
    return Table.of(frame.drop(columns=column)), binary.loc[frame["animal"], column].to_numpy() > 0


def f1(said: Mask, answer: Mask) -> float:
    return 2 * (said & answer).sum() / (said.sum() + answer.sum())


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


def plain_curve(table: Table, answer: Mask, rounds: int, seed: int) -> Floats:
    """The same for scikit-learn's linear SVM as it comes, on the numbers as they are."""
    numbers = table.frame.select_dtypes("number").fillna(0).to_numpy()
    pairs, scores = random_pairs(answer, rounds, seed), []
    for done in range(rounds):
        rows = pairs[: done + 1].ravel()
        said = SVC(kernel="linear").fit(numbers[rows], answer[rows]).predict(numbers)
        scores.append(f1(np.delete(said, rows), np.delete(answer, rows)))
    return np.array(scores)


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
