"""What Teach and Browse learn from: crops, photos or the rows of a table, as vectors."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from boxaudit.boxes import Floats, Ints
from boxaudit.rows import blocks, spaced

Key = int | str
"""What a sample is known by for good: a detection's id, a photo's path, a row's name."""

_ROWS_PER_TYPICAL = 24
_MOST_MEDOIDS = 48  # past these, random picks are as varied


@dataclass(frozen=True, eq=False)
class Samples:
    """n samples. Their vectors are centred, and about 1 long."""

    keys: pd.Index  # (n,) unique
    stored: NDArray[Any]  # (n, d) the vectors, in units of `step`
    step: Floats  # (d,) float32
    groups: tuple[str, ...]  # a table's columns, or the kinds of feature
    group: Ints  # (d,) position in `groups` of each dimension

    def __len__(self) -> int:
        return len(self.keys)

    def rows_of(self, keys: Iterable[Key]) -> Ints:
        """The row of each key, or -1. An id may be given as text, as JSON keys are."""
        if pd.api.types.is_integer_dtype(self.keys):
            ids = [int(key) if _is_id(str(key)) else -1 for key in keys]
            return self.keys.get_indexer(pd.Index(ids, dtype=np.int64))
        return self.keys.get_indexer(pd.Index([str(key) for key in keys], dtype=self.keys.dtype))

    def vectors(self, rows: Ints, group: str | None = None) -> Floats:
        """(rows, d) float32, or the dimensions of one group alone."""
        if group is None:
            return self.stored[rows] * self.step
        first, last = np.flatnonzero(self.group == self.groups.index(group))[[0, -1]]
        return self.stored[rows, first : last + 1] * self.step[first : last + 1]

    def directions(self, rows: Ints, group: str | None = None) -> Floats:
        """The same at unit length."""
        vectors = self.vectors(rows, group)
        vectors /= np.sqrt(np.einsum("ij,ij->i", vectors, vectors)).clip(min=1e-9)[:, None]
        return vectors

    def project(self, direction: Floats) -> Floats:
        """(n,) each vector's dot product with a (d,) direction."""
        scaled = (direction * self.step).astype(np.float32)
        along = np.empty(len(self), np.float32)
        for block in blocks(len(self)):
            along[block] = self.stored[block].astype(np.float32, copy=False) @ scaled
        return along

    def varied(self, rows: Ints, n: int, seed: int = 0) -> Ints:
        """Up to n of these rows that are unlike each other, yet no freaks; most varied first."""
        random = np.random.default_rng(seed)
        pool = random.choice(rows, min(len(rows), max(4 * n, 400)), replace=False)
        if not len(pool):
            return pool
        vectors = self.vectors(pool)
        squares = np.square(vectors).sum(axis=1)
        apart = squares[:, None] + squares - 2 * vectors @ vectors.T
        # Each pick is the one that brings the pool closest to some pick: greedy k-medoids.
        nearest, picks = np.full(len(pool), apart.max(), np.float32), list[int]()
        for _ in range(min(n, len(pool), _MOST_MEDOIDS)):
            cost = np.minimum(apart, nearest).sum(axis=1)
            cost[picks] = np.inf
            picks.append(int(cost.argmin()))
            nearest = np.minimum(nearest, apart[picks[-1]])
        return np.concatenate([pool[picks], np.delete(pool, picks)])[:n]

    def typical(self, rows: Ints, n: int, group: str | None = None) -> Ints:
        """Cut rows, whose neighbours are alike, into n runs, and take the most central of each."""
        if len(rows) <= n:
            return rows
        runs = spaced(rows, n * min(len(rows) // n, _ROWS_PER_TYPICAL)).reshape(n, -1)
        vectors = self.vectors(runs.ravel(), group).reshape(*runs.shape, -1)
        off_centre = np.square(vectors - vectors.mean(axis=1, keepdims=True)).sum(axis=2)
        return runs[np.arange(n), off_centre.argmin(axis=1)]


@dataclass(frozen=True)
class Directions:
    """One group's unit vectors, made as they are asked for: all at once would be gigabytes."""

    samples: Samples
    group: str

    def __len__(self) -> int:
        return len(self.samples)

    def __getitem__(self, rows: Ints) -> Floats:
        return self.samples.directions(rows, self.group)


def _is_id(text: str) -> bool:
    return text.isdecimal() and len(text) <= 18
