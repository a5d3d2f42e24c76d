"""The review queue: which detections to look at next, why, and how many real ones are left."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from boxaudit.analysis.estimates import Z95, Estimate
from boxaudit.boxes import Floats, Ints, Mask
from boxaudit.errors import InputError
from boxaudit.review import edits
from boxaudit.review.facts import VERDICT_NAMES, Verdict

if TYPE_CHECKING:
    from boxaudit.features.index import Index
    from boxaudit.people.people import People
    from boxaudit.review.review import Review
    from boxaudit.review.state import State

ORDERS = ("real", "wrong", "unsure")


@dataclass(frozen=True)
class Alike:
    """What "reject all like these" would reject."""

    ids: Ints  # most alike first
    expected_real: float  # how many of them the model expects to be real after all


class Queue:
    """Every answer follows from the review's state and the index, so all workers agree."""

    def __init__(self, review: Review, index: Index, people: People) -> None:
        self._review = review

    def next(self, n: int, mask: Mask, order: str = "real") -> pd.DataFrame:
        """The first n unreviewed detections of the mask, with `probability` and `reason`."""
        state = self._review.state()
        rows = self.rank(mask & (state.verdict == Verdict.UNREVIEWED), order, n)
        table = detection_table(state, rows)
        return table.assign(probability=self.probabilities()[rows], reason=self.reasons(rows))

    def rank(self, mask: Mask, order: str, n: int) -> Ints:
        """The first n rows of the mask, whatever their verdicts."""
        if order not in ORDERS:
            raise InputError(f"An order is one of: {', '.join(ORDERS)}.")
        rows = np.flatnonzero(mask)
        chance = self.probabilities()[rows]
        key = {"real": -chance, "wrong": chance, "unsure": abs(chance - 0.5)}[order]
        return rows[np.argsort(key, kind="stable")[: checked_count(n)]]

    def reasons(self, rows: Ints) -> list[str]:
        """A few words on why each detection stands where it does."""
        return ["High score" if p > 0.5 else "Low score" for p in self.probabilities()[rows]]

    def probabilities(self) -> Floats:
        """(detections,) the chance of being real: exactly 0 or 1 for those that were looked at."""
        state = self._review.state()
        boxes, seen = state.dataset.detections, state.evidence != 0
        prior = np.nan_to_num(boxes.score, nan=0.5).clip(0.01, 0.99)
        found, expected = (np.bincount(boxes.label, seen * x) for x in (state.evidence > 0, prior))
        odds = prior / (1 - prior) * ((found + 1) / (expected + 1))[boxes.label]
        return np.where(seen, state.evidence > 0, odds / (1 + odds))

    def real_left(self, mask: Mask) -> Estimate | None:
        """Real detections among the mask's unreviewed ones. None while too little is known."""
        state = self._review.state()
        if np.count_nonzero(state.evidence) < 48:
            return None
        chance = self.probabilities()[mask & (state.verdict == Verdict.UNREVIEWED)]
        total, margin = float(chance.sum()), Z95 * float(np.sqrt(chance @ (1 - chance)))
        return Estimate(total, total - margin, total + margin).within(0, len(chance))

    def like(self, ids: edits.Ids, mask: Mask) -> Alike:
        """The mask's unreviewed detections that resemble these and are probably wrong."""
        state = self._review.state()
        boxes, chance = state.dataset.detections, self.probabilities()
        given = boxes.rows_of(list(edits.records_of(state, ids)))
        alike = np.isin(boxes.label, boxes.label[given[given >= 0]]) & (chance < 0.05)
        rows = np.flatnonzero(mask & alike & (state.verdict == Verdict.UNREVIEWED))
        return Alike(boxes.id[rows], float(chance[rows].sum()))


def checked_count(n: int) -> int:
    if not isinstance(n, int | np.integer) or n < 0:
        raise InputError(f"The number of detections must be a whole number, 0 or more, not {n!r}.")
    return int(n)


def detection_table(state: State, rows: Ints) -> pd.DataFrame:
    """These rows of `Audit.detections`."""
    dataset = state.dataset
    table = dataset.detections[rows].frame(dataset.photos["image"], dataset.labels)
    return table.assign(verdict=pd.Index(VERDICT_NAMES).take(state.verdict[rows]))
