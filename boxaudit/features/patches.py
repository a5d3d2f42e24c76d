"""Each photo as a grid of patch vectors, and what boxes make of them.

Boxes here are *spans*: (n, 4) left, top, right, bottom as shares of the photo's sides.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from boxaudit.boxes import Floats, Ints
from boxaudit.features.basis import Basis
from boxaudit.features.table import Records

SLOTS = 300
PATCH_PIXELS = 14
WHOLE = np.array([[0.0, 0.0, 1.0, 1.0]])

_PHOTOS_AT_ONCE = 4  # as floats, they stay in the processor's cache
_THINNEST = 1e-3  # of a patch: an empty box still lies somewhere


@dataclass(frozen=True, eq=False)
class Patches:
    """SLOTS patches a photo, row by row. Unused slots, and photos with no pixels, are zero."""

    records: Records
    at: Ints  # (photos,) row of `records`, or -1
    shape: Ints  # (photos, 2) rows and columns of the grid; 0 for a photo with no pixels
    basis: Basis

    @property
    def spread(self) -> Floats:
        """(d,) standard deviation of each coordinate."""
        return self.basis.spread

    @cached_property
    def used(self) -> Ints:
        """(photos,) slots in use."""
        return self.shape.prod(axis=1)

    def vectors(self, rows: ArrayLike) -> Floats:
        """(n, SLOTS, d) centred principal coordinates."""
        return self.basis.unpack(self._stored(np.asarray(rows, np.intp)))

    def grid(self, row: int) -> Floats:
        """(rows, columns, d) the patches of one indexed photo."""
        return self.picked(row, np.arange(self.used[row])).reshape(*self.shape[row], -1)

    def picked(self, rows: Ints | int, slots: Ints) -> Floats:
        """`vectors` of single patches of indexed photos. The arguments are broadcast."""
        return self.basis.unpack(self.records["patches"][self.at[rows], slots])

    def scores(self, rows: ArrayLike, weights: Floats) -> Floats:
        """`vectors(rows) @ weights`, for weights of shape (d,) or (d, k), in little memory."""
        rows = np.asarray(rows, np.intp)
        score = self.basis.scorer(weights)
        result = np.empty((len(rows), SLOTS, *weights.shape[1:]), np.float32)
        for start in range(0, len(rows), _PHOTOS_AT_ONCE):
            block = slice(start, start + _PHOTOS_AT_ONCE)
            result[block] = score(self._stored(rows[block]))
        return result

    def cover(self, rows: ArrayLike, spans: Floats) -> Floats:
        """(n, SLOTS) the share of each patch of photo `rows[i]` that lies in box i."""
        shapes = self.shape[np.asarray(rows, np.intp)]
        result = np.zeros((len(shapes), SLOTS), np.float32)
        for boxes in _groups(shapes[:, 0] * SLOTS + shapes[:, 1]):
            if (shape := shapes[boxes[0]]).all():
                result[boxes, : shape.prod()] = cover(tuple(shape), spans[boxes])
        return result

    def pooled(self, rows: ArrayLike, spans: Floats) -> Floats:
        """(n, d) the mean patch of each box."""
        rows = np.asarray(rows, np.intp)
        shares = self.cover(rows, spans)
        result = np.zeros((len(rows), len(self.spread)), np.float32)
        for boxes in _groups(rows):
            result[boxes] = shares[boxes] @ self.vectors(rows[boxes[:1]])[0]
        return result / shares.sum(axis=1, keepdims=True).clip(min=1e-12)

    def _stored(self, rows: Ints) -> np.ndarray:
        stored = self.records["patches"][self.at[rows]]
        stored[self.at[rows] < 0] = 0
        return stored


def cover(shape: tuple[int, int], spans: Floats) -> Floats:
    """(n, rows * columns) the share of each patch of one grid that lies in each box."""

    def along(near: Floats, far: Floats, cells: int) -> Floats:
        near = (near * cells).clip(0, cells - _THINNEST)
        far = np.maximum(far * cells, near + _THINNEST)
        edges = np.arange(cells)
        inside = np.minimum(far[:, None], edges + 1) - np.maximum(near[:, None], edges)
        return inside.clip(min=0).astype(np.float32)

    down = along(spans[:, 1], spans[:, 3], shape[0])
    across = along(spans[:, 0], spans[:, 2], shape[1])
    return (down[:, :, None] * across[:, None, :]).reshape(len(spans), shape[0] * shape[1])


def spans_of(xywh: Floats, sizes: Ints) -> Floats:
    """Boxes in pixels, in photos of (n, 2) width and height, as spans inside those photos."""
    corners = np.hstack([xywh[:, :2], xywh[:, :2] + xywh[:, 2:]])
    return (corners / np.tile(sizes.clip(min=1), 2)).clip(0, 1)


def unit(vectors: Floats) -> Floats:
    """Each vector at length 1. Zero stays zero."""
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(min=1e-12)


def _groups(values: Ints) -> Iterator[Ints]:
    """The positions of each distinct value."""
    if len(values):
        order = np.argsort(values, kind="stable")
        yield from np.split(order, np.flatnonzero(np.diff(values[order])) + 1)
