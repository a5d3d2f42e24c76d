"""What a score is worth: precision and recall at each threshold, the best one, and calibration."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from boxaudit.analysis.kinds import Kind
from boxaudit.analysis.outcomes import Rates, rates, wilson
from boxaudit.analysis.scoring import Scored
from boxaudit.boxes import Floats, Ints

STEPS = np.arange(101) / 100
"""The thresholds tried: those that the score filter can be set to."""

_BIN_STEPS = 10
BIN_STARTS = STEPS[:-1:_BIN_STEPS]
"""Of the calibration plot. The last bin also holds a score of 1."""

_PRIOR = 5  # detections


@dataclass(frozen=True, eq=False)
class ScoreTable:
    """Counted detections by class and by the highest of `STEPS` that they pass."""

    true: Ints  # (classes, steps)
    false: Ints  # (classes, steps)
    total_score: Floats  # (classes, steps)
    positives: Ints  # (classes,)

    def sweep(self, label: int | None = None) -> Rates:
        """(steps,) the rates with each threshold, over all classes or in one."""
        true, false = (_from_each_step(_of(counts, label)) for counts in (self.true, self.false))
        return rates(true, false, _of(self.positives, label) - true)

    def best(self, label: int | None = None) -> tuple[float, float]:
        """The threshold with the best F1, and that F1. Both are NaN if nothing is ever found."""
        threshold, f1 = _best(self.sweep(label).f1)
        return float(threshold), float(f1)

    def best_by_class(self) -> tuple[Floats, Floats]:
        """(classes,) `best` of each."""
        true, false = _from_each_step(self.true), _from_each_step(self.false)
        return _best(rates(true, false, self.positives[:, None] - true).f1)

    def calibration(self, label: int | None = None, score: float = 0.0) -> pd.DataFrame:
        """start, stop, detections, score, precision, low, high of each tenth that is not empty."""
        starts = np.arange(len(BIN_STARTS)) * _BIN_STEPS
        true, false, total = (
            np.add.reduceat(_of(table, label) * (score <= STEPS), starts)
            for table in (self.true, self.false, self.total_score)
        )
        used = np.flatnonzero(true + false)
        n = (true + false)[used]
        low, high = wilson(true[used] / n, n)
        return pd.DataFrame(
            {
                "start": BIN_STARTS[used],
                "stop": STEPS[starts[used] + _BIN_STEPS],
                "detections": n,
                "score": total[used] / n,
                "precision": true[used] / n,
                "low": low,
                "high": high,
            }
        )

    def trust(self, labels: Ints, scores: Floats) -> Floats:
        """The best precision of each class at a threshold that the score passes.

        Where the class has few detections, it is drawn towards the precision of all classes, and
        that towards the threshold itself.
        """
        true, false = _from_each_step(self.true), _from_each_step(self.false)
        overall = (true.sum(axis=0) + _PRIOR * STEPS) / ((true + false).sum(axis=0) + _PRIOR)
        precision = (true + _PRIOR * overall) / (true + false + _PRIOR)
        return np.maximum.accumulate(precision, axis=1)[labels, _step(scores)]


def score_table(scored: Scored) -> ScoreTable:
    ranking, shape = scored.ranking, (len(scored.labels), len(STEPS))
    sizes = np.diff(ranking.start(np.arange(shape[0] + 1)))
    # A detection with no score passes every threshold, as it does in the filter.
    score = np.where(np.isinf(ranking.score), 1, ranking.score)
    cell = np.repeat(np.arange(shape[0]) * shape[1], sizes) + _step(score)
    kind = scored.matches.kind.take(ranking.row)
    true, ignored = (np.flatnonzero(kind == k.value) for k in (Kind.TRUE_POSITIVE, Kind.IGNORED))

    def total(rows: Ints | slice, weights: Floats | None = None) -> Ints:
        weight = None if weights is None else weights[rows]
        return np.bincount(cell[rows], weight, shape[0] * shape[1]).reshape(shape)

    every = slice(None)
    false = total(every) - total(true) - total(ignored)
    total_score = (total(every, score) - total(ignored, score)).astype(float)
    return ScoreTable(total(true), false, total_score, scored.positives)


def calibration_error(calibration: pd.DataFrame) -> float:
    """The mean of precision less score, without its sign, over detections: the usual ECE."""
    if calibration.empty:
        return np.nan
    gap = (calibration["precision"] - calibration["score"]).abs()
    return float(np.average(gap, weights=calibration["detections"]))


def score_bin(scores: Floats) -> Ints:
    """Each score's position in `BIN_STARTS`."""
    return BIN_STARTS[1:].searchsorted(scores, "right")


def _step(scores: Floats) -> Ints:
    return STEPS[1:].searchsorted(scores, "right")


def _of(table: Ints | Floats, label: int | None) -> Floats:
    return table.sum(axis=0) if label is None else table[label]


def _from_each_step(counts: Ints | Floats) -> Floats:
    return counts[..., ::-1].cumsum(axis=-1)[..., ::-1]


def _best(f1: Floats) -> tuple[Floats, Floats]:
    """Along the last axis. Of equal thresholds the middle one, which is furthest from harm."""
    f1 = np.nan_to_num(f1)
    top = f1.max(axis=-1, keepdims=True)
    ties = (f1 == top).cumsum(axis=-1)
    step, top = (2 * ties >= ties[..., -1:]).argmax(axis=-1), top[..., 0]
    return np.where(top > 0, STEPS[step], np.nan), np.where(top > 0, top, np.nan)
