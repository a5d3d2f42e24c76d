"""What is right, wrong and missing once detections below a score are dropped, at IoU 0.5.

Matching goes best score first, so dropping the weakest never changes the match of another.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from boxaudit.analysis.estimates import Z95
from boxaudit.analysis.kinds import KIND_NAMES, MISSED, Kind
from boxaudit.analysis.scoring import Scored
from boxaudit.boxes import Floats, Ints, Mask


class Rates(NamedTuple):
    """NaN where there is nothing to divide by."""

    precision: Floats
    recall: Floats
    f1: Floats


def rates(true: ArrayLike, false: ArrayLike, unfound: ArrayLike) -> Rates:
    """From counts of true positives, false positives and true boxes not found."""
    hits = np.asarray(true, float)
    with np.errstate(invalid="ignore"):
        return Rates(
            hits / (hits + false), hits / (hits + unfound), 2 * hits / (2 * hits + false + unfound)
        )


def wilson(share: Floats, n: Floats | Ints) -> tuple[Floats, Floats]:
    """The 95% score interval of each share, seen in n independent cases."""
    pull = Z95**2 / n
    middle, margin = share + pull / 2, np.sqrt(pull * share * (1 - share) + pull**2 / 4)
    low, high = (middle - margin) / (1 + pull), (middle + margin) / (1 + pull)
    return low.clip(0, share), high.clip(share, 1)


@dataclass(frozen=True, eq=False)
class Outcomes:
    """Masks over a run's detections and over `scored.truth`, for all classes or for one."""

    scored: Scored
    score: float = 0.0
    label: int | None = None

    @cached_property
    def passing(self) -> Mask:
        """(detections,) those of any class that have the score, or have none."""
        scores = self.scored.run.score
        return ~(scores < self.score) if self.score else np.ones(len(scores), bool)

    @cached_property
    def kept(self) -> Mask:
        """(detections,) those of the score and the class."""
        if self.label is None:
            return self.passing
        return self.passing & (self.scored.run.label == self.label)

    @cached_property
    def true(self) -> Mask:
        """(detections,) true positives."""
        return self.kept & self.scored.matches.true_positive

    @cached_property
    def false(self) -> Mask:
        """(detections,) false positives."""
        return self.kept & self.scored.matches.false_positive

    @cached_property
    def objects(self) -> Mask:
        """(truth,) the true boxes to find."""
        truth = self.scored.truth
        return ~truth.crowd if self.label is None else ~truth.crowd & (truth.label == self.label)

    @cached_property
    def unfound(self) -> Mask:
        """(truth,) false negatives."""
        return self.objects & ~self._claimed(np.flatnonzero(self.true))

    @cached_property
    def missed(self) -> Mask:
        """(truth,) false negatives that no misplaced or wrong-class detection accounts for."""
        matches = self.scored.matches
        return self.unfound & ~self._claimed(np.flatnonzero(self.passing & matches.nearly))

    def of_kind(self, name: str) -> Mask:
        """(detections,) those of one of `KIND_NAMES`.

        A wrong class also counts against the class whose object it leaves unfound.
        """
        matches, kind = self.scored.matches, KIND_NAMES.index(name)
        these = matches.kind == kind
        if kind != Kind.WRONG_CLASS or self.label is None:
            return self.kept & these
        on_unfound = np.append(self.unfound, False).take(matches.truth_row)
        return these & (self.kept | self.passing & on_unfound)

    def surest(self, detections: Mask) -> Ints:
        """The rows of some evaluated detections, highest score first."""
        if self.label is None or (detections & ~self.kept).any():
            rows = self.scored.scorer.by_score
        else:
            ranking = self.scored.ranking
            rows = ranking.row[slice(*ranking.start(self.label + np.arange(2)))]
        return rows[detections.take(rows)]

    def counts(self) -> tuple[int, int, int]:
        """True positives, false positives and false negatives."""
        return _count(self.true), _count(self.false), _count(self.unfound)

    def errors(self) -> dict[str, int]:
        """The number of each of TIDE's six errors."""
        counts = {name: _count(self.of_kind(name)) for name in KIND_NAMES[Kind.WRONG_CLASS :]}
        return counts | {MISSED: _count(self.missed)}

    def tallied(self, of_detection: Ints, of_truth: Ints, groups: int) -> Ints:
        """(3, groups) `counts` by group. A true positive is in the group of its true box."""
        members = (
            of_truth[self.objects & ~self.unfound],
            of_detection[self.false],
            of_truth[self.unfound],
        )
        return np.array([np.bincount(group, minlength=groups) for group in members])

    def _claimed(self, rows: Ints) -> Mask:
        claimed = np.zeros(len(self.scored.truth), bool)
        claimed[self.scored.matches.truth_row[rows]] = True
        return claimed


def _count(mask: Mask) -> int:
    return int(np.count_nonzero(mask))
