"""A concept learnt from a few weighted labels, by a linear support vector machine."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from boxaudit import limits
from boxaudit.boxes import Floats, Ints, Mask
from boxaudit.errors import InputError
from boxaudit.learning.samples import Samples
from boxaudit.rows import least, spaced

Labels = Mapping[Any, float]
"""By sample's key, from -1 (surely negative) to 1 (surely positive). 0 is no label."""

_PENALTY = 2.0  # the SVM's C: low enough that the weights of labels tell
_STEEPNESS = 1.5  # puts a typical labelled sample at a confidence of 0.9
_CANDIDATES = 10  # of the least sure samples, for each one suggested


@dataclass(frozen=True, eq=False)
class Lesson:
    """Labels, and what was learnt from them. Until both sides have one, nothing is."""

    samples: Samples
    label: Floats  # (n,) as given, 0 where there is none
    confidence: Floats  # (n,) the model's, from -1 to 1
    direction: Floats  # (d,) the normal of the model's plane

    @property
    def trained(self) -> bool:
        return bool((self.label > 0).any() and (self.label < 0).any())

    @property
    def positive(self) -> Mask:
        """(n,) which samples belong to the concept. A label outranks the model."""
        return np.where(self.label != 0, self.label, self.confidence) > 0

    def require_trained(self) -> None:
        if not self.trained:
            sides = {"negative": self.label < 0, "positive": self.label > 0}
            missing = " and a ".join(side for side, has in sides.items() if not has.any())
            raise InputError(f"Label a {missing} sample: a concept needs both sides.")

    def scores(self) -> pd.DataFrame:
        """A row a sample: taught (NaN where unlabelled), confidence, positive."""
        taught = np.where(self.label == 0, np.nan, self.label)
        table = pd.DataFrame({"taught": taught, "confidence": self.confidence}, dtype=float)
        return table.round(4).assign(positive=self.positive)

    def suggestions(self, n: int, among: Mask | None = None) -> Ints:
        """The rows most worth labelling next, best first: unsure, and unlike each other."""
        rows = self._unlabelled(among)
        if not self.trained:
            return self.samples.varied(rows, n)
        pool = self._least_sure(rows, n * _CANDIDATES)
        vectors = self.samples.directions(pool)
        sureness, likeness = np.abs(self.confidence[pool]), np.zeros(len(pool))
        picks: list[int] = []
        for _ in range(min(n, len(pool))):
            cost = sureness + 0.5 * likeness
            cost[picks] = np.inf
            picks.append(int(cost.argmin()))
            likeness = np.maximum(likeness, vectors @ vectors[picks[-1]])
        return pool[picks]

    def useful(self, n: int, among: Mask | None = None) -> Ints:
        """Up to n unlabelled rows to show: the least sure, and a spread out to both ends."""
        rows = self._unlabelled(among)
        if len(rows) <= n:
            return rows
        # These do not depend on the labels, so the eye can follow them from layout to layout.
        steady = spaced(np.arange(len(self.label)) if among is None else np.flatnonzero(among), n)
        steady = steady[::3] if self.trained else steady
        steady = steady[self.label[steady] == 0]
        if not self.trained:
            return steady
        rest = np.setdiff1d(rows, steady, assume_unique=True)
        unsure = self._least_sure(rest, n // 4)
        rest, room = np.setdiff1d(rest, unsure, assume_unique=True), n - len(steady) - len(unsure)
        # Each side gets its share, so that a rare concept is seen as well as its opposite.
        positive = self.confidence[rest] > 0
        small, large = sorted([rest[positive], rest[~positive]], key=len)
        first = self._spread(small, room * 2 // 3)
        return np.concatenate([unsure, first, self._spread(large, room - len(first)), steady])

    def shares(self) -> Floats:
        """(groups,) how much of the model rests on each group of dimensions. They sum to 1."""
        samples = self.samples
        vectors = samples.vectors(spaced(np.arange(len(samples)), 1000))
        terms = pd.DataFrame((vectors * self.direction).T).groupby(samples.group).sum()
        spread = terms.std(axis=1, ddof=0).reindex(range(len(samples.groups)), fill_value=0)
        return spread.to_numpy() / (spread.sum() or 1)

    def _unlabelled(self, among: Mask | None) -> Ints:
        return np.flatnonzero(self.label == 0 if among is None else among & (self.label == 0))

    def _least_sure(self, rows: Ints, n: int) -> Ints:
        return rows[least(np.abs(self.confidence[rows]), n)]

    def _spread(self, rows: Ints, n: int) -> Ints:
        return spaced(rows[np.argsort(-np.abs(self.confidence[rows]))], n)


def teach(samples: Samples, labels: Labels) -> Lesson:
    """Train on the labels and score every sample. Labels of unknown samples are passed over."""
    label = np.zeros(len(samples), np.float32)
    rows = samples.rows_of(labels)
    label[rows[rows >= 0]] = checked_labels(labels)[rows >= 0]
    rows = np.flatnonzero(label)
    positive, vectors = label[rows] > 0, samples.vectors(rows)
    if positive.all() or not positive.any():
        return Lesson(samples, label, np.zeros_like(label), np.zeros_like(samples.step))
    from sklearn.svm import SVC  # only now: it takes a second, and tens of megabytes a worker

    # Both sides weigh the same however many labels each has; within a side, confidence counts.
    weight = np.abs(label[rows]) / np.where(positive, positive.mean(), 1 - positive.mean()) / 2
    model = SVC(kernel="linear", C=_PENALTY).fit(vectors, positive, sample_weight=weight)
    margin = samples.project(model.coef_[0]) + np.float32(model.intercept_[0])
    unit = float(np.clip(np.median(np.abs(margin[rows])), 0.1, 1))
    return Lesson(samples, label, np.tanh(margin * (_STEEPNESS / unit)), model.coef_[0])


def checked_labels(labels: Labels) -> Floats:
    """The labels' values, refused unless each is a number from -1 to 1."""
    if len(labels) > limits.TAUGHT_LABELS:
        raise InputError(f"A concept takes at most {limits.TAUGHT_LABELS:,} labels.")
    for key, value in labels.items():
        number = isinstance(value, int | float | np.number) and not isinstance(value, bool)
        if not number or not -1 <= float(value) <= 1:
            raise InputError(
                f"The label of {key!r} is {value!r}: give a number from -1 (negative) to 1."
            )
    return np.array(list(labels.values()), np.float32)
