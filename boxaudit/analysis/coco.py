"""COCO's average precision and recall, from the matcher's hits."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from boxaudit.analysis.matcher import LANES_PER_AREA, THRESHOLDS, Hits
from boxaudit.analysis.ranking import AREAS, Ranking, in_ranges
from boxaudit.boxes import Boxes, Floats, Ints, Mask

RECALLS = np.linspace(0, 1, 101)
CURVE_THRESHOLDS = (0, 5)  # IoU 0.5 and 0.75, as positions in THRESHOLDS
_FEW_DETECTIONS = (1, 10)


@dataclass(frozen=True)
class Metrics:
    """The 12 COCO numbers, in pycocotools' order. NaN where there is no true box to find."""

    ap: float
    ap50: float
    ap75: float
    ap_small: float
    ap_medium: float
    ap_large: float
    ar1: float
    ar10: float
    ar100: float
    ar_small: float
    ar_medium: float
    ar_large: float


@dataclass(frozen=True, eq=False)
class Tally:
    """Each class's figures, which are NaN where it has no true box."""

    ap: Floats  # (classes, areas, thresholds)
    recall: Floats  # (classes, areas, thresholds)
    few_recall: Floats  # (classes, 2, thresholds) with 1 and with 10 detections a photo
    curves: Floats  # (classes, 2, recalls) precision at IoU 0.5 and 0.75

    @classmethod
    def blank(cls, classes: int) -> Self:
        by_area, by_few = (len(AREAS), len(THRESHOLDS)), (len(_FEW_DETECTIONS), len(THRESHOLDS))
        shapes = (by_area, by_area, by_few, (len(CURVE_THRESHOLDS), len(RECALLS)))
        return cls(*(np.full((classes, *shape), np.nan) for shape in shapes))

    def recounted(self, stale: Mask, ranking: Ranking, hits: Hits, truth: Boxes) -> Self:
        """The tally of `len(stale)` classes, with the stale ones counted again."""
        tally = self.blank(len(stale))
        kept = np.flatnonzero(~stale[: len(self.ap)])
        for new, old in zip(vars(tally).values(), vars(self).values(), strict=True):
            new[kept] = old[kept]
        for area, inside in enumerate(in_ranges(truth.area) & ~truth.crowd):
            positives = np.bincount(truth.label[inside], minlength=len(stale))
            if len(labels := np.flatnonzero(stale & (positives > 0))):
                tally._count(area, labels, positives[labels], ranking, hits)
        return tally

    def metrics(self, label: int | None = None) -> Metrics:
        """The mean over classes, or the numbers of one."""
        rows = slice(None) if label is None else slice(label, label + 1)
        ap, recall, few = self.ap[rows], self.recall[rows], self.few_recall[rows]
        parts = (
            *(ap[:, 0], *ap[:, 0, CURVE_THRESHOLDS].T, *ap.swapaxes(0, 1)[1:]),
            *(*few.swapaxes(0, 1), *recall.swapaxes(0, 1)),
        )
        return Metrics(*map(defined_mean, parts))

    def _count(
        self, area: int, labels: Ints, positives: Ints, ranking: Ranking, hits: Hits
    ) -> None:
        low, high = (hits.place.searchsorted(ranking.start(labels + end)) for end in (0, 1))
        curve = np.repeat(np.arange(len(labels)), high - low)
        rows = np.arange(len(curve)) + (low - curve.searchsorted(np.arange(len(labels))))[curve]
        place, sized = hits.place[rows], ranking.sized[area]
        true = (hits.true[rows] >> area * LANES_PER_AREA).astype(np.int16)
        ignored = (hits.ignored[rows] >> area * LANES_PER_AREA).astype(np.int16)
        # Unmatched, a detection counts if it is of the range's size. A match overrules that.
        inside = sized[place + 1] > sized[place]
        matter = np.flatnonzero(true | ignored * inside)
        gained, lost = (true * ~inside)[matter], (ignored * inside)[matter]
        curve, place, true = curve[matter], place[matter], true[matter]
        by_size = sized[place + 1] - sized[ranking.start(labels)][curve]
        first = curve.searchsorted(np.arange(len(labels)))
        steps = recall_steps(positives)
        overruled = np.zeros(len(place) + 1, np.int32)
        for lane in range(len(THRESHOLDS)):
            np.cumsum((gained >> lane & 1) - (lost >> lane & 1), out=overruled[1:])
            found = np.flatnonzero(true & 1 << lane != 0)
            on = curve[found]
            seen = by_size[found] + overruled[found + 1] - overruled[first][on]
            precision = interpolated_precision(on, seen, steps)
            self.ap[labels, area, lane] = precision.mean(axis=1)
            self.recall[labels, area, lane] = np.bincount(on, minlength=len(labels)) / positives
            if area == 0:
                turn = ranking.turn[place[found]]
                for column, most in enumerate(_FEW_DETECTIONS):
                    early = np.bincount(on[turn < most], minlength=len(labels))
                    self.few_recall[labels, column, lane] = early / positives
                if lane in CURVE_THRESHOLDS:
                    self.curves[labels, CURVE_THRESHOLDS.index(lane)] = precision


def recall_steps(positives: Ints) -> Ints:
    """(curves, recalls) the true positives that reach each recall, of so many true boxes."""
    total = positives.clip(min=1)[:, None]
    steps = np.ceil(RECALLS * total)
    # pycocotools divides where this multiplies, and the two can round apart.
    steps -= (steps - 1) / total >= RECALLS
    steps += steps / total < RECALLS
    return steps.astype(np.int64).clip(min=1)


def interpolated_precision(curve: Ints, seen: Ints, steps: Ints) -> Floats:
    """(curves, recalls) the best precision at each recall or beyond; 0 where it is not reached.

    The true positives come curve by curve, best first. `seen` counts the detections of the curve
    up to and including each.
    """
    bounds = curve.searchsorted(np.arange(len(steps) + 1))
    precision = np.append((np.arange(1, len(curve) + 1) - bounds[curve]) / seen, 0)
    first, stop = bounds[:-1, None], bounds[1:, None]
    at = np.minimum(first + steps - 1, stop)
    best = np.maximum.reduceat(precision, at.ravel()).reshape(at.shape) * (at < stop)
    return np.maximum.accumulate(best[:, ::-1], axis=1)[:, ::-1]


def defined_mean(values: Floats) -> float:
    """The mean of the values that are not NaN; NaN if none is."""
    defined = values[~np.isnan(values)]
    return float(defined.mean()) if defined.size else math.nan
