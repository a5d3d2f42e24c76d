"""The principal axes of a data set's patches, on which they are stored at 4 bits a coordinate.

In the same space, twice the axes at half the bits find more objects.
"""

import zlib
from collections.abc import Callable
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from boxaudit.boxes import Floats, Ints

DIMENSIONS = 224

_STEPS = 7  # on each side of zero
_UNCLIPPED = 0.998  # share of the fitted patches, along each axis

Packed = NDArray[np.int8]
"""(..., d / 2) the first half of the coordinates in the high bits, and the rest in the low."""


@dataclass(frozen=True, eq=False)
class Basis:
    mean: Floats  # (width,)
    axes: Floats  # (width, d), where d is even
    spread: Floats  # (d,) standard deviation along each axis
    step: Floats  # (d,) between stored values
    origin: Ints  # (2,) uint64: photos that it was fitted on, and the digest of the weights or 0

    @classmethod
    def fit(cls, grids: list[Floats], weights: int) -> Self:
        """From the (patches, width) vectors of some photos, or of none if none is readable."""
        sample = np.concatenate(grids or [np.zeros((1, 2))], dtype=np.float32)
        mean, axes, spread = principal_axes(sample, min(DIMENSIONS, sample.shape[1] // 2 * 2))
        # An axis along which these few photos do not vary must still have room for others.
        spread = np.maximum(spread, max(0.02 * spread[0], 0.005), dtype=np.float32)
        reach = np.quantile(np.abs((sample[::3] - mean) @ axes), _UNCLIPPED, axis=0)
        step = np.maximum(reach, 3 * spread).astype(np.float32) / _STEPS
        return cls(mean, axes, spread, step, np.array([len(grids), weights], np.uint64))

    @property
    def name(self) -> str:
        return f"{zlib.crc32(self.mean.tobytes() + self.axes.tobytes()):08x}"

    def pack(self, patches: Floats) -> Packed:
        turned = (patches.astype(np.float32) - self.mean) @ self.axes
        steps = np.rint(turned / self.step).clip(-_STEPS, _STEPS).astype(np.int8)
        high, low = np.split(steps, 2, axis=-1)
        return high * np.int8(16) + low

    def unpack(self, packed: Packed) -> Floats:
        """(..., d) centred principal coordinates."""
        low = _low(packed)
        return np.concatenate([(packed - low) >> 4, low], axis=-1) * self.step

    def scorer(self, weights: Floats) -> Callable[[Packed], Floats]:
        """A quicker `unpack(packed) @ weights`."""
        high, low = np.split((weights.T * self.step).T.astype(np.float32), 2)
        of_byte, of_low = high / 16, low - high / 16
        return lambda packed: (
            packed.astype(np.float32) @ of_byte + _low(packed).astype(np.float32) @ of_low
        )


def _low(packed: Packed) -> Packed:
    return ((packed + np.int8(8)) & np.int8(15)) - np.int8(8)


def principal_axes(sample: Floats, most: int) -> tuple[Floats, Floats, Floats]:
    """The mean, at most `most` leading axes as columns, and the standard deviation along each."""
    n = max(len(sample), 1)
    mean = sample.sum(axis=0, dtype=np.float64).astype(np.float32) / n
    centred = sample - mean
    variances, axes = np.linalg.eigh((centred.T @ centred / n).astype(np.float64))
    leading = np.ascontiguousarray(axes[:, ::-1][:, :most], np.float32)
    return mean, leading, np.sqrt(variances[::-1][:most].clip(min=0)).astype(np.float32)
