"""Clutter: the boxes in a photo, over the share of it that the rectangle around them covers."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from boxaudit.analysis.correlation import Correlation, spearman
from boxaudit.boxes import Boxes, Floats, Ints, Mask
from boxaudit.dataset import Dataset

_TREND_BINS = 8
_LEAST_IN_BIN = 5


def clutter_of(boxes: Boxes, sizes: Ints) -> Floats:
    """(photos,) from (photos, 2) width and height. NaN with no box, or with no known size."""
    photo, n = boxes.photo.astype(np.intp), len(sizes)
    covered = np.ones(n)
    for axis, side in enumerate(sizes.T):
        near, far = np.full(n, np.inf), np.full(n, -np.inf)
        start = np.ascontiguousarray(boxes.xywh[:, axis])
        np.minimum.at(near, photo, start)
        np.maximum.at(far, photo, start + boxes.xywh[:, axis + 2])
        covered *= np.where((far > near) & (side > 0), far - near, np.nan) / np.maximum(side, 1)
    return np.bincount(photo, minlength=n) / covered


@dataclass(frozen=True)
class Clutter:
    """The photos that have both a clutter and a mean score."""

    photo: Ints
    clutter: Floats
    score: Floats
    boxes: Ints

    @classmethod
    def of(cls, dataset: Dataset, mask: Mask) -> "Clutter":
        """From the detections of a mask."""
        boxes, n = dataset.detections, len(dataset.photos)
        mask = mask & np.isfinite(boxes.score)
        boxes = boxes if mask.all() else boxes[np.flatnonzero(mask)]
        clutter = clutter_of(boxes, dataset.sizes)
        counts, sums = (
            np.bincount(boxes.photo, minlength=n),
            np.bincount(boxes.photo, boxes.score, n),
        )
        known = np.flatnonzero(np.isfinite(clutter))
        return cls(known, clutter[known], sums[known] / counts[known], counts[known])

    def within(self, photos: Ints) -> "Clutter":
        keep = np.isin(self.photo, photos, kind="table")
        return Clutter(self.photo[keep], self.clutter[keep], self.score[keep], self.boxes[keep])

    def correlation(self) -> Correlation:
        return spearman(self.clutter, self.score)

    def trend(self) -> pd.DataFrame:
        """clutter (median), score (mean), photos, low, high: bins of equally many photos."""
        bins = min(_TREND_BINS, len(self.photo) // _LEAST_IN_BIN)
        parts = np.array_split(np.argsort(self.clutter, kind="stable"), bins) if bins else []
        rows = [
            (np.median(c), self.score[part].mean(), len(part), c[0], c[-1])
            for part in parts
            for c in [self.clutter[part]]
        ]
        return pd.DataFrame(rows, columns=["clutter", "score", "photos", "low", "high"])
