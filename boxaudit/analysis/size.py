"""Box size against confidence, by class and by detection."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from boxaudit.analysis.correlation import Correlation, places, spearman_of_places
from boxaudit.boxes import Floats, Ints, Mask
from boxaudit.cache import Arrays, Cache
from boxaudit.dataset import Dataset

_COLUMNS, _ROWS = 60, 30  # cells of the density
_OUTLIER_DEVIATIONS = 2.0


@dataclass(frozen=True)
class Density:
    """Detections counted on a lattice of log10 size by score."""

    counts: Ints  # (rows, columns)
    log_size: Floats  # (columns,) centres
    score: Floats  # (rows,) centres


class Sizes:
    """A size is a box's area in percent of its photo's, or in pixels where no photo's is known.

    Detections with no score, no area or no known size are left out of every answer.
    """

    def __init__(self, dataset: Dataset, cache: Cache) -> None:
        self._dataset, self._cache = dataset, cache
        self.in_percent = bool(dataset.sizes.all(axis=1).any())
        self._last: tuple[Mask, pd.DataFrame] | None = None

    @property
    def size(self) -> Floats:
        """(detections,)"""
        return self._arrays["size"]

    def rows(self, mask: Mask) -> Ints:
        """The rows of a mask that have both a size and a score."""
        return np.flatnonzero(mask & self._arrays["usable"])

    def by_class(self, mask: Mask) -> pd.DataFrame:
        """label, detections, size and score (means), their sample variances, and `outlier`."""
        last = self._last  # choosing a class asks again with the same mask
        if last is None or not np.array_equal(last[0], mask):
            last = self._last = mask.copy(), self._by_class(mask)
        return last[1].copy()

    def correlation(self, mask: Mask) -> Correlation:
        """Of each detection's size with its score."""
        rows = self.rows(mask)
        return spearman_of_places(self._arrays["by_size"][rows], self._arrays["by_score"][rows])

    def density(self, mask: Mask) -> Density:
        counts = np.bincount(self._arrays["cell"][self.rows(mask)], minlength=_ROWS * _COLUMNS)
        return Density(counts.reshape(_ROWS, _COLUMNS), self._arrays["x"], self._arrays["y"])

    def _by_class(self, mask: Mask) -> pd.DataFrame:
        boxes, labels, rows = self._dataset.detections, self._dataset.labels, self.rows(mask)
        label = boxes.label[rows].astype(np.intp)
        n = np.bincount(label, minlength=len(labels))
        columns: dict = {"label": pd.Index(labels, dtype="str"), "detections": n}
        for name, values in (("size", self.size[rows]), ("score", boxes.score[rows])):
            mean = np.bincount(label, values, len(labels)) / np.maximum(n, 1)
            squares = np.bincount(label, (values - mean[label]) ** 2, len(labels))
            columns |= {name: mean, f"{name}_variance": squares / np.where(n > 1, n - 1, np.nan)}
        table = pd.DataFrame(columns)[n > 0].reset_index(drop=True)
        unusual = np.maximum(_deviations(np.log(table["size"])), _deviations(table["score"]))
        return table.assign(unusual=unusual, outlier=unusual > _OUTLIER_DEVIATIONS)

    @cached_property
    def _arrays(self) -> Arrays:
        return self._cache.get("sizes", self._dataset.signature, self._compute)

    def _compute(self) -> Arrays:
        boxes = self._dataset.detections
        size = 100 * self._dataset.detection_share if self.in_percent else boxes.area
        usable = (size > 0) & np.isfinite(boxes.score)
        (column, x), (row, y) = (
            _bins(np.log10(size[usable]), _COLUMNS),
            _bins(boxes.score[usable], _ROWS),
        )
        cell = np.zeros(len(size), np.int16)
        cell[usable] = row * _COLUMNS + column
        ranked = {"by_size": places(size), "by_score": places(boxes.score)}
        return {"size": size, "usable": usable, "cell": cell, "x": x, "y": y} | ranked


def _bins(values: Floats, n: int) -> tuple[Ints, Floats]:
    """Each value's bin, and the bins' centres."""
    edges = np.histogram_bin_edges(values, n)
    position = ((values - edges[0]) / (edges[1] - edges[0])).astype(np.int16).clip(0, n - 1)
    return position, (edges[:-1] + edges[1:]) / 2


def _deviations(values: pd.Series) -> pd.Series:
    """Distance from the median, in standard deviations that outliers themselves do not inflate."""
    distance = (values - values.median()).abs()
    return (distance / (1.4826 * distance.median() or np.nan)).fillna(0)
