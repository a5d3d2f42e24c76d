"""The surfaces that things lie on. Each is a function of x and y, (height, width) in pixels."""

from collections.abc import Callable
from functools import partial

import numpy as np
from numpy.random import Generator
from PIL import Image

from data.relief import Array, rgb

Table = Callable[[Generator, Array, Array], Array]


def clouds(rng: Generator, like: Array, cells: int) -> Array:
    """Smooth noise of about unit spread, with that many cells along each side."""
    coarse = Image.fromarray(rng.normal(size=(cells, cells)).astype(np.float32))
    return np.asarray(coarse.resize(like.shape[::-1], Image.Resampling.BICUBIC))


def _mix(under: Array, over: str, weight: Array) -> Array:
    return under + weight.clip(0, 1)[..., None] * (rgb(over) - under)


def _lines(position: Array, step: float, width: float) -> Array:
    """1 on lines that are `step` apart, 0 between, with smooth edges."""
    return (width / 2 + 0.5 - np.abs((position + step / 2) % step - step / 2)).clip(0, 1)


def wood(light: str, dark: str, rng: Generator, x: Array, y: Array) -> Array:
    breadth = rng.uniform(85, 130)
    plank = np.round(y / breadth + 0.5).astype(int) % 16
    across = y + 5 * clouds(rng, x, 4) + 3 * np.sin(x / 90 + plank * 2) + plank * 57
    grain = sum(
        strength * np.interp(across / step % 256, np.arange(256), rng.normal(size=256))
        for step, strength in ((16, 0.13), (3, 0.11))
    )
    colour = _mix(rgb(light), dark, 0.4 + grain + rng.normal(0, 0.13, 16)[plank])
    return colour * (1 - 0.42 * _lines(y, breadth, 2))[..., None]


def marble(stone: str, vein: str, rng: Generator, x: Array, y: Array) -> Array:
    colour = _mix(rgb(stone), vein, 0.1 + 0.06 * clouds(rng, x, 7))
    for step, strength in ((70, 0.5), (38, 0.22)):
        drift = 0.7 * clouds(rng, x, 4) + 0.16 * clouds(rng, x, 13) + 0.04 * clouds(rng, x, 45)
        distance = np.abs(np.sin((x + y) / step / 2 + drift))
        colour = _mix(colour, vein, strength * np.exp(-distance * 13))
    return colour


def gingham(dye: str, rng: Generator, x: Array, y: Array) -> Array:
    step, fold = rng.uniform(58, 76), clouds(rng, x, 5)
    bands = _lines(x + 2 * fold, step, step / 2) + _lines(y - 2 * fold, step, step / 2)
    return _mix(rgb("#f6f2ea"), dye, 0.36 * bands) * (1 + 0.025 * fold)[..., None]


def cutting_mat(base: str, rng: Generator, x: Array, y: Array) -> Array:
    fine, bold = (np.maximum(_lines(x, step, 1), _lines(y, step, 1)) for step in (32, 160))
    return _mix(rgb(base), "#e8f3e4", 0.16 * fine + 0.3 * bold + 0.015 * clouds(rng, x, 6))


def tiles(glaze: str, rng: Generator, x: Array, y: Array) -> Array:
    step = rng.uniform(95, 125)
    row, column = (np.floor(side / step).astype(int) % 8 for side in (y, x))
    shade = 1 + rng.normal(0, 0.04, (8, 8))[row, column] + 0.015 * clouds(rng, x, 12)
    shade -= 0.1 * np.maximum(_lines(x, step, 8), _lines(y, step, 8))
    grout = np.maximum(_lines(x, step, 4), _lines(y, step, 4))
    return _mix(rgb(glaze) * shade[..., None], "#e9e4da", grout)


def paper(first: str, second: str, rng: Generator, x: Array, y: Array) -> Array:
    """Two sheets, one over the other's edge."""
    edge = x + 0.6 * y - rng.uniform(40, 170)
    under = rgb(first) * (1 - 0.2 * np.exp(-np.abs(edge) / 4))[..., None]
    return _mix(under, second, edge) * (1 + 0.008 * clouds(rng, x, 9))[..., None]


TABLES: list[Table] = [
    partial(wood, "#e6c79a", "#b98a55"),
    partial(marble, "#f1f0ee", "#8d9099"),
    partial(paper, "#a9d6d0", "#f6dcc0"),
    partial(wood, "#96633d", "#573420"),
    partial(gingham, "#6d9bc9"),
    partial(cutting_mat, "#2f7563"),
    partial(tiles, "#8fb8c4"),
    partial(wood, "#ece7df", "#bfb6a8"),
    partial(paper, "#f3c1bb", "#c5d3ee"),
    partial(marble, "#4b525c", "#aab1ba"),
    partial(wood, "#cf9a5f", "#94592c"),
    partial(tiles, "#d29474"),
    partial(gingham, "#d9776f"),
    partial(paper, "#6f8fc0", "#e9e2d2"),
    partial(wood, "#8fb5b0", "#5c8685"),
]
