"""The principal axes of a data set's patches, on which they are stored at a byte a coordinate."""

import zlib
from dataclasses import dataclass
from typing import Self

import numpy as np

from boxaudit.boxes import Floats, Ints

DIMENSIONS = 112

_REACH = 6  # standard deviations that a byte spans on each side


@dataclass(frozen=True, eq=False)
class Basis:
    mean: Floats  # (width,)
    axes: Floats  # (width, d)
    spread: Floats  # (d,) standard deviation along each axis
    origin: Ints  # (2,) uint64: photos that it was fitted on, and the digest of the weights or 0

    @classmethod
    def fit(cls, grids: list[Floats], weights: int) -> Self:
        """From the (patches, width) vectors of some photos, or of none if none is readable."""
        sample = np.concatenate(grids or [np.zeros((1, 1))], dtype=np.float32)
        mean, axes, spread = principal_axes(sample, DIMENSIONS)
        # An axis along which these few photos do not vary must still have room for others.
        spread = np.maximum(spread, max(0.02 * spread[0], 0.005), dtype=np.float32)
        return cls(mean, axes, spread, np.array([len(grids), weights], np.uint64))

    @property
    def step(self) -> Floats:
        return self.spread * np.float32(_REACH / 127)

    @property
    def name(self) -> str:
        return f"{zlib.crc32(self.mean.tobytes() + self.axes.tobytes()):08x}"

    def pack(self, patches: Floats) -> np.ndarray:
        """(n, width) vectors as (n, d) multiples of `step`."""
        turned = (patches.astype(np.float32) - self.mean) @ self.axes
        return np.rint(turned / self.step).clip(-127, 127).astype(np.int8)


def principal_axes(sample: Floats, most: int) -> tuple[Floats, Floats, Floats]:
    """The mean, at most `most` leading axes as columns, and the standard deviation along each."""
    n = max(len(sample), 1)
    mean = sample.sum(axis=0, dtype=np.float64).astype(np.float32) / n
    centred = sample - mean
    variances, axes = np.linalg.eigh((centred.T @ centred / n).astype(np.float64))
    leading = np.ascontiguousarray(axes[:, ::-1][:, :most], np.float32)
    return mean, leading, np.sqrt(variances[::-1][:most].clip(min=0)).astype(np.float32)
