"""Colour, texture and brightness of boxes and of patches, with no learnt weights.

Boxes here are *spans*: (n, 4) left, top, right, bottom as shares of the photo's sides.
"""

from functools import cache

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from boxaudit.boxes import Floats

COLOUR_BINS = 768
TEXTURE_WIDTH = 15
THUMBNAIL_SIDE = 16

# Ohta's (R + G + B) / 3, (R - B) / 2 and (2G - R - B) / 4, each shifted to fill 0 to 255.
_OHTA = (1 / 3, 1 / 3, 1 / 3, 0, 1 / 2, 0, -1 / 2, 127.5, -1 / 4, 1 / 2, -1 / 4, 127.5)
_SAMPLES_A_SIDE = 3 * THUMBNAIL_SIDE
_REACHES = (1, 2, 3)  # pixels from a pixel to the neighbours that predict it
_DIRECTIONS = ((0, 1), (1, 0), (1, 1), (1, -1))
_NOISE = 1.0  # grey levels squared: keeps the fit of a flat region near zero
_HUES, _TINTS, _SHADES = 12, 2, 3
_GREYS = 5

Bytes = NDArray[np.uint8]


def ohta_samples(photo: Image.Image, spans: Floats) -> Bytes:
    """(n, side, side, 3) Ohta colours on an even lattice over each box."""
    steps = (np.arange(_SAMPLES_A_SIDE) + 0.5) / _SAMPLES_A_SIDE
    x, y = (
        ((spans[:, [i]] + steps * (spans[:, [i + 2]] - spans[:, [i]])) * side)
        .astype(np.intp)
        .clip(0, side - 1)
        for i, side in enumerate(photo.size)
    )
    pixels = np.asarray(photo.convert("RGB", _OHTA)).reshape(-1, 3)
    return pixels.take(y[:, :, None] * photo.width + x[:, None, :], axis=0)


def histograms(samples: Bytes) -> Floats:
    """(n, 768) 256 bins for each Ohta channel, each channel's summing to 1."""
    n = len(samples)
    first_bins = np.arange(0, n * COLOUR_BINS, 256).reshape(n, 3, 1)
    bins = samples.reshape(n, -1, 3).swapaxes(1, 2) + first_bins
    counts = np.bincount(bins.ravel("K"), minlength=n * COLOUR_BINS)
    return counts.reshape(n, COLOUR_BINS) / _SAMPLES_A_SIDE**2


def thumbnails(samples: Bytes) -> Floats:
    """(n, 256) the brightness of each box at 16 by 16, from 0 to 1."""
    grey = samples[..., 0].astype(np.float32)
    total = sum(grey[:, down::3, across::3] for down in range(3) for across in range(3))
    return np.reshape(total, (len(samples), -1)) / np.float32(9 * 255)


def texture_moments(photo: Image.Image, shape: tuple[int, int]) -> Floats:
    """(patches, 3, 5, 5) covariance, at each reach, of a pixel and its four pairs of neighbours.

    The moments of a box are the mean of those of its patches.
    """
    edge = max(_REACHES)
    padded = np.pad(np.asarray(photo.convert("L"), np.float32), edge, mode="reflect")

    def shifted(down: int, across: int) -> Floats:
        return padded[edge + down :, edge + across :][: photo.height, : photo.width]

    terms = np.array(
        [
            [shifted(0, 0)]
            + [shifted(r * y, r * x) + shifted(-r * y, -r * x) for y, x in _DIRECTIONS]
            for r in _REACHES
        ]
    )
    cells = _by_patch(terms, shape)
    cells -= cells.mean(axis=-1, keepdims=True)
    return cells @ cells.swapaxes(-1, -2) / np.float32(cells.shape[-1])


def mrsar(moments: Floats) -> Floats:
    """(n, 15) for each reach, four autoregressive weights and the log of what they leave over."""
    moments = moments.astype(np.float64)
    neighbours, shared = moments[..., 1:, 1:], moments[..., 1:, :1]
    weights = np.linalg.solve(neighbours + _NOISE * np.eye(4), shared)[..., 0]
    residual = moments[..., 0, 0] - (weights * shared[..., 0]).sum(axis=-1)
    spread = np.log1p(np.sqrt(residual.clip(min=0)))
    return np.concatenate([weights, spread[..., None]], axis=-1).reshape(-1, TEXTURE_WIDTH)


def palettes(photo: Image.Image, shape: tuple[int, int]) -> Floats:
    """(patches, 77) unit vectors: roots of each patch's shares of 72 colours and 5 greys."""
    hue, saturation, value = np.moveaxis(np.asarray(photo.convert("HSV")), -1, 0)
    fine = (hue >> 3).astype(np.intp) << 6 | (saturation >> 5) << 3 | value >> 5
    shares = _palette_table().take(_by_patch(fine, shape)[:, ::3], axis=0).mean(axis=1)
    return np.sqrt(shares)


@cache
def _palette_table() -> Floats:
    """How each of 32 hues by 8 saturations by 8 values is shared among its nearest colours."""

    def near(distance: Floats) -> Floats:
        return (1 - np.abs(distance)).clip(min=0)

    hue, saturation, value = (np.indices((32, 8, 8)).reshape(3, -1, 1) + 0.5) / np.reshape(
        [32, 8, 8], (3, 1, 1)
    )
    colourful = ((saturation - 0.1) / 0.2).clip(0, 1) * ((value - 0.08) / 0.15).clip(0, 1)
    hues = near((hue * _HUES - np.arange(_HUES) + 1) % _HUES - 1)
    tints = near(((saturation - 0.3) / 0.5).clip(0, 1) - np.arange(_TINTS))
    shades = near(((value - 0.25) / 0.65).clip(0, 1) * (_SHADES - 1) - np.arange(_SHADES))
    colours = np.einsum("nh,nt,ns->nhts", hues, tints, shades).reshape(len(hue), -1)
    greys = near(value * (_GREYS - 1) - np.arange(_GREYS))
    return np.hstack([colourful * colours, (1 - colourful) * greys]).astype(np.float32)


def _by_patch(planes: np.ndarray, shape: tuple[int, int]) -> np.ndarray:
    """(..., height, width) to (patches, ..., pixels of a patch)."""
    *leading, height, width = planes.shape
    rows, columns = shape
    cells = planes.reshape(-1, rows, height // rows, columns, width // columns)
    return cells.transpose(1, 3, 0, 2, 4).reshape(rows * columns, *leading, -1)
