"""A linear template on patches for each class that has references.

A reference shows one side of an object in one light, so each template is widened with the photos
that match it best. No verdict is used.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import Self

import numpy as np
import pandas as pd

from boxaudit.boxes import Floats, Ints
from boxaudit.features.features import Features
from boxaudit.features.patches import unit
from boxaudit.rows import spaced

_BACKGROUND_PHOTOS = 200
_SEARCHED_PHOTOS = 1000
_BORROWED_PHOTOS = (6, 12, 0)  # by each template, after each search
_REFERENCE_WORTH = 8  # in borrowed photos
_BLUR_PATCHES = 0.7
_RIDGE = 0.01  # of the mean variance


@dataclass(frozen=True)
class Sight:
    """Photos and references as centred patches in one space."""

    grid: Callable[[int], Floats]  # a photo's row -> (rows, columns, d)
    photos: Ints  # rows that have pixels
    spread: Floats  # (d,)
    references: Floats  # (r, d) the mean patch of each one's foreground
    reference_labels: tuple[str, ...]
    backbone: bool

    @classmethod
    def of(cls, features: Features) -> Self:
        patches, photos = features.patches, np.flatnonzero(features.indexed)
        references = features.reference_means, features.reference_labels
        return cls(patches.grid, photos, patches.spread, *references, features.backbone)

    def levelled(self, vectors: Floats) -> Floats:
        """Whitened, and at unit length. The backbone's only half, as its faint axes are noise."""
        return unit(vectors / (np.sqrt(self.spread) if self.backbone else self.spread))


@dataclass(frozen=True)
class Templates:
    labels: Ints  # (k,) ascending positions of the classes that have one
    centre: Floats  # (d,) the mean levelled patch
    weights: Floats  # (d, k) scaled so that the heat of a patch has a standard deviation of 1
    usual: Floats  # (k,) median over photos of the highest heat
    spread: Floats  # (k,) and its standard deviation

    @classmethod
    def learn(cls, sight: Sight, classes: Sequence[str]) -> Self:
        some = spaced(sight.photos, _BACKGROUND_PHOTOS).tolist()
        background = sight.levelled(np.concatenate([flat(sight.grid(row))[::5] for row in some]))
        centre = background.mean(axis=0)
        background -= centre
        ridge = np.eye(len(centre), dtype=np.float32) * _RIDGE / len(centre)
        covariance = background.T @ background / len(background) + ridge

        label = pd.Index(classes).get_indexer(pd.Index(sight.reference_labels))
        labels = np.unique(label[label >= 0])
        if not len(labels):
            return cls(labels, centre, ridge[:, :0], centre[:0], centre[:0])
        # A mean of unit patches, such as is borrowed below, is about this long.
        seeds = 0.7 * unit((labels[:, None] == label) @ sight.levelled(sight.references)) - centre

        def grid(row: int) -> Floats:
            return sight.levelled(sight.grid(row)) - centre

        means, photos = seeds, spaced(sight.photos, _SEARCHED_PHOTOS)
        for borrowed in _BORROWED_PHOTOS:
            weights = np.linalg.solve(covariance, means.T)
            weights /= np.sqrt((weights * means.T).sum(axis=0).clip(min=1e-12))
            heats = (heat(grid(row), weights) for row in photos.tolist())
            peaks, won = np.stack([(h.max(axis=0), _won(h).max(axis=0)) for h in heats], axis=1)
            # In a few photos, most classes have nothing to borrow.
            best = photos[
                np.argsort(-won, axis=0, kind="stable")[: min(borrowed, len(photos) // 20)]
            ]
            total = _REFERENCE_WORTH * seeds
            for row in np.unique(best).tolist():
                patches, lent = grid(row), (best == row).any(axis=0)
                own = _won(heat(patches, weights))[:, lent]
                hot = (own - 0.6 * own.max(axis=0)).clip(min=0)
                total[lent] += (hot / hot.sum(axis=0).clip(min=1e-9)).T @ flat(patches)
            means = total / (_REFERENCE_WORTH + len(best))
        return cls(labels, centre, weights, np.median(peaks, axis=0), peaks.std(axis=0) + 0.1)

    def columns(self, labels: Ints) -> Ints:
        """The template of each class, or -1."""
        return np.where(np.isin(labels, self.labels), self.labels.searchsorted(labels), -1)


def heat(grid: Floats, weights: Floats) -> Floats:
    """(patches, k) each template's answer, smoothed so that no single patch decides."""
    rows, columns = grid.shape[:2]
    across = _blur(columns) @ (flat(grid) @ weights).reshape(rows, columns, -1)
    return (_blur(rows) @ across.reshape(rows, -1)).reshape(rows * columns, -1)


def flat(grid: Floats) -> Floats:
    return grid.reshape(-1, grid.shape[-1])


def _won(heat: Floats) -> Floats:
    """Heat only where no other template has more."""
    return heat * (heat == heat.max(axis=1, keepdims=True))


@lru_cache
def _blur(cells: int) -> Floats:
    at = np.arange(cells, dtype=np.float32)
    weights = np.exp(-0.5 * np.square((at[:, None] - at) / _BLUR_PATCHES))
    # Rounded, because sums of the tiniest floats are very slow.
    return (weights / weights.sum(axis=1, keepdims=True)).round(4)
