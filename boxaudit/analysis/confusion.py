"""Which classes are taken for which, from the one matcher.

Every true box and every counted detection is in exactly one cell, so the rows add up to the true
boxes, the columns to the detections, and the diagonal holds the true positives.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from boxaudit.analysis.kinds import KIND_NAMES, Kind
from boxaudit.analysis.outcomes import Outcomes
from boxaudit.analysis.pairs import best_of_each
from boxaudit.analysis.scoring import Scored
from boxaudit.boxes import Ints, Mask

BACKGROUND = -1
"""In place of a class: no true box under a detection, or no detection on a true box."""


@dataclass(frozen=True, eq=False)
class Confusion:
    scored: Scored
    paired: Ints  # rows of the detections that stand for a true box, rightly named or not
    stray: Mask  # (detections,) the other false positives
    unseen: Mask  # (truth,) true boxes that no detection stands for

    @classmethod
    def of(cls, scored: Scored, score: float = 0.0) -> Self:
        """A true box that nothing found goes to the best wrong-class detection on it."""
        outcomes, truth_row = Outcomes(scored, score), scored.matches.truth_row
        rows = np.flatnonzero(outcomes.of_kind(KIND_NAMES[Kind.WRONG_CLASS]))
        rows = rows[outcomes.unfound[truth_row[rows]]]
        rows = rows[best_of_each(truth_row[rows], scored.run.score[rows])]
        stray, unseen = outcomes.false.copy(), outcomes.unfound.copy()
        stray[rows], unseen[truth_row[rows]] = False, False
        return cls(scored, np.concatenate([np.flatnonzero(outcomes.true), rows]), stray, unseen)

    def cells(self) -> pd.DataFrame:
        """true, detected, count of each cell that is not empty. Classes are positions."""
        run, truth = self.scored.run, self.scored.truth
        side = len(self.scored.labels) + 1
        codes = (self._true_labels() + 1) * side + run.label[self.paired] + 1
        cell, count = np.unique(
            np.concatenate([codes, (truth.label[self.unseen] + np.int64(1)) * side]),
            return_counts=True,
        )
        strays = np.bincount(run.label[self.stray])
        cell, count = np.r_[np.flatnonzero(strays) + 1, cell], np.r_[strays[strays > 0], count]
        return pd.DataFrame({"true": cell // side - 1, "detected": cell % side - 1, "count": count})

    def detections(self, true: int, detected: int) -> Ints:
        """The rows of the detections in a cell."""
        label = self.scored.run.label
        if true == BACKGROUND:
            return np.flatnonzero(self.stray & (label == detected))
        return self.paired[(self._true_labels() == true) & (label[self.paired] == detected)]

    def objects(self, true: int) -> Ints:
        """The rows of the true boxes in a class's background cell."""
        return np.flatnonzero(self.unseen & (self.scored.truth.label == true))

    def _true_labels(self) -> Ints:
        scored = self.scored
        return scored.truth.label[scored.matches.truth_row[self.paired]].astype(np.int64)
