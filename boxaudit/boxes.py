"""The one columnar box type, and the geometry that everything shares.

Boxes are `x, y, width, height` in pixels of the upright photo, from its top left corner.
"""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Mask = NDArray[np.bool_]

XYWH = ["x", "y", "width", "height"]


@dataclass(frozen=True, eq=False)
class Boxes:
    """n boxes as parallel arrays, which nobody writes to. A position in them is a *row*."""

    id: Ints  # (n,) int64 below 2**53, so exact in JSON; see `boxaudit.ids`
    photo: Ints  # (n,) int32 row of `Dataset.photos`
    label: Ints  # (n,) int32 position in the list of class names
    xywh: Floats  # (n, 4) float64, as given: not clipped
    score: Floats  # (n,) float64, NaN where the source has none
    area: Floats  # (n,) float64 square pixels: the source's own figure, else width * height
    crowd: Mask  # (n,)
    difficult: Mask  # (n,)

    def __post_init__(self) -> None:
        n = len(self.id)
        if self.xywh.shape != (n, 4) or any(len(column) != n for column in self.columns().values()):
            raise ValueError("The columns of Boxes differ in length")

    @classmethod
    def build(
        cls,
        id: ArrayLike = (),
        photo: ArrayLike = (),
        label: ArrayLike = (),
        xywh: ArrayLike = (),
        *,
        score: ArrayLike | None = None,
        area: ArrayLike | None = None,
        crowd: ArrayLike | None = None,
        difficult: ArrayLike | None = None,
    ) -> Self:
        """Boxes from anything array-like. With no arguments, no boxes."""
        box = np.asarray(xywh, np.float64).reshape(-1, 4)
        n = len(box)
        return cls(
            np.asarray(id, np.int64),
            np.asarray(photo, np.int32),
            np.asarray(label, np.int32),
            box,
            np.full(n, np.nan) if score is None else np.asarray(score, np.float64),
            box[:, 2] * box[:, 3] if area is None else np.asarray(area, np.float64),
            np.zeros(n, bool) if crowd is None else np.asarray(crowd, bool),
            np.zeros(n, bool) if difficult is None else np.asarray(difficult, bool),
        )

    @classmethod
    def join(cls, *parts: "Boxes") -> Self:
        """The parts' rows, one part after another."""
        return cls(*(np.concatenate([getattr(p, f.name) for p in parts]) for f in fields(cls)))

    def __len__(self) -> int:
        return len(self.id)

    def __getitem__(self, rows: Ints | Mask | slice) -> Self:
        return type(self)(*(column[rows] for column in self.columns().values()))

    def columns(self) -> dict[str, NDArray[Any]]:
        """The arrays by name, as the constructor takes them."""
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def rows_of(self, ids: ArrayLike) -> Ints:
        """The row of each id, or -1 where there is none."""
        wanted = np.asarray(ids, np.int64)
        if not len(self) or not wanted.size:
            return np.full(wanted.shape, -1)
        at = np.searchsorted(self.id, wanted, sorter=self._by_id).clip(max=len(self) - 1)
        rows = self._by_id[at]
        return np.where(self.id[rows] == wanted, rows, -1)

    def in_photos(self, photos: ArrayLike) -> Ints:
        """The rows in one photo or several, photo by photo, in file order within each."""
        return self.beside(np.atleast_1d(photos))[1]

    def beside(self, photos: ArrayLike) -> tuple[Ints, Ints]:
        """Every pair of a position in `photos` and a row in that photo."""
        order, in_order = self._by_photo
        wanted = np.asarray(photos, in_order.dtype)
        first = np.searchsorted(in_order, wanted)
        counts = np.searchsorted(in_order, wanted, side="right") - first
        position = np.repeat(np.arange(len(wanted)), counts)
        within = np.arange(len(position)) - np.repeat(counts.cumsum() - counts, counts)
        return position, order[first[position] + within]

    def frame(self, images: Sequence[str] | pd.Series, labels: Sequence[str]) -> pd.DataFrame:
        """Columns id, image, label, score, x, y, width, height; names in place of positions."""
        return pd.DataFrame(
            {
                "id": self.id,
                "image": pd.Index(images, dtype="str").take(self.photo),
                "label": pd.Index(labels, dtype="str").take(self.label),
                "score": self.score,
                **dict(zip(XYWH, self.xywh.T, strict=True)),
            }
        )

    @cached_property
    def _by_id(self) -> Ints:
        return np.argsort(self.id)

    @cached_property
    def _by_photo(self) -> tuple[Ints, Ints]:
        order = np.argsort(self.photo, kind="stable")
        return order, self.photo[order]


def intersection(a: Floats, b: Floats) -> Floats:
    """Shared area of xywh boxes, shape (..., 4), broadcast against each other."""
    across, down = (
        np.minimum(a[..., i] + a[..., i + 2], b[..., i] + b[..., i + 2])
        - np.maximum(a[..., i], b[..., i])
        for i in (0, 1)
    )
    return np.maximum(across, 0) * np.maximum(down, 0)


def iou(a: Floats, b: Floats) -> Floats:
    """Intersection over union, broadcast like `intersection`. Two empty boxes give 0."""
    shared = intersection(a, b)
    union = a[..., 2] * a[..., 3] + b[..., 2] * b[..., 3] - shared
    return shared / np.where(union > 0, union, 1)


def clip(xywh: Floats, sizes: Floats | Ints) -> Floats:
    """The part of each box, (..., 4), inside its photo of (..., 2) width and height."""
    near = np.clip(xywh[..., :2], 0, sizes)
    far = np.clip(xywh[..., :2] + xywh[..., 2:], 0, sizes)
    inside = (near == xywh[..., :2]) & (far == xywh[..., :2] + xywh[..., 2:])
    # Subtracting would add rounding noise to the sides that need no clipping.
    return np.concatenate([near, np.where(inside, xywh[..., 2:], far - near)], axis=-1)
