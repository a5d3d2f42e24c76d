"""Objects as reliefs: outlines that are puffed up, so that they can be lit from any side.

Outlines are (n, 2) arrays of x and y on a square from 0 to 100, with y pointing down.
"""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageColor, ImageDraw
from scipy import interpolate, ndimage

Array: TypeAlias = NDArray[Any]
_PIXELS = 600  # three times the largest size in a photo, or more
_UNIT = _PIXELS / 100


def rgb(colour: str) -> Array:
    """(3,) red, green and blue from 0 to 1."""
    return np.array(ImageColor.getrgb(colour), np.float32) / 255


def points(*xy: float) -> Array:
    """An outline through x, y, x, y and so on."""
    return np.array(xy, float).reshape(-1, 2)


def curve(*xy: float, closed: bool = True) -> Array:
    """A smooth outline through x, y, x, y and so on."""
    knots = points(*xy, *(xy[:2] if closed else ()))
    along = np.r_[0, np.cumsum(np.linalg.norm(np.diff(knots, axis=0), axis=1) ** 0.5)]
    spline = interpolate.CubicSpline(along, knots, bc_type="periodic" if closed else "natural")
    return spline(np.linspace(0, along[-1], 160))


def polar(x: float, y: float, radius: Any, degrees: Any) -> Array:
    """The points at these distances from x, y, clockwise from the right."""
    angle = np.radians(degrees)
    return np.column_stack([x + radius * np.cos(angle), y + radius * np.sin(angle)])


def oval(x: float, y: float, across: float, down: float | None = None) -> Array:
    """An ellipse by its centre and radii."""
    return polar(0, 0, 1, np.linspace(0, 360, 90)) * (across, down or across) + (x, y)


def slab(left: float, top: float, right: float, bottom: float, corner: float = 0) -> Array:
    """A rectangle with round corners."""
    xs, ys = (right - corner, left + corner), (bottom - corner, top + corner)
    centres = [(xs[0], ys[0]), (xs[1], ys[0]), (xs[1], ys[1]), (xs[0], ys[1])]
    turn = np.linspace(0, 90, 10)
    return np.vstack([polar(x, y, corner, turn + 90 * i) for i, (x, y) in enumerate(centres)])


def mirrored(outline: Array) -> Array:
    return outline * (-1, 1) + (100, 0)


class Relief:
    """Colour, slope and gloss at every point. Later parts cover earlier ones."""

    def __init__(self, *, size: float, lift: float = 1, turn: float = 180) -> None:
        self.size = size  # side of the square in a photo taken from the usual distance, in pixels
        self.lift = lift  # length of its shadow, against the usual
        self.turn = turn  # degrees by which it may lie turned, either way
        self._cover = np.zeros((_PIXELS, _PIXELS), bool)
        self._colour = np.zeros((_PIXELS, _PIXELS, 3), np.float32)
        self._slope = np.zeros((_PIXELS, _PIXELS, 2), np.float32)
        self._gloss = np.zeros((_PIXELS, _PIXELS), np.float32)

    def part(
        self,
        outline: Array,
        colour: str,
        *,
        puff: float = 1.5,
        gloss: float = 0.3,
        line: float = 0,
        holes: Sequence[Array] = (),
        tilt: tuple[float, float] = (0, 0),
    ) -> None:
        """Add a solid whose edge is rounded over `puff` units; a negative one makes a hollow.

        With `line`, the outline is a stroke of that width. `tilt` is the slope of the whole face.
        """
        mask = _filled(outline, line, holes)
        window = _window(mask)
        inside = mask[window]
        radius = abs(puff) * _UNIT
        depth = np.minimum(ndimage.distance_transform_edt(inside), radius)
        height = np.sign(puff) * np.sqrt(depth * (2 * radius - depth))
        down, across = np.gradient(ndimage.gaussian_filter(height, 1.5 + radius / 25))
        contact = ndimage.gaussian_filter(inside.astype(np.float32), _UNIT)
        self._colour[window] *= 1 - 0.45 * contact[..., None]
        self._slope[window][inside] = np.dstack([across, down])[inside] + tilt
        self._colour[mask], self._gloss[mask], self._cover[mask] = rgb(colour), gloss, True

    def paint(
        self, outline: Array, colour: str, *, line: float = 0, soft: float = 0, alpha: float = 1
    ) -> None:
        """Colour what is there without changing its shape, with an edge `soft` units wide."""
        mask = _filled(outline, line, ())
        window = np.s_[:, :] if soft else _window(mask)
        weight = alpha * ndimage.gaussian_filter(mask[window].astype(np.float32), soft * _UNIT)
        self._colour[window] += weight[..., None] * (rgb(colour) - self._colour[window])

    def roughen(self, strength: float, grain: float = 0.4) -> None:
        """Give all that is there so far a skin of bumps, `grain` units wide."""
        noise = np.random.default_rng(0).normal(size=self._slope.shape)
        bumps = ndimage.gaussian_filter(noise, (grain * _UNIT, grain * _UNIT, 0))
        self._slope += strength * bumps / bumps.std()

    def lit(self, azimuth: float) -> Image.Image:
        """The object, with transparency, under a light that many degrees clockwise of right."""
        colour, normal, gloss, cover = self._surface
        light = np.append(polar(0, 0, 0.62, azimuth), 0.78).astype(np.float32)
        halfway = (light + np.array([0, 0, 1], np.float32)) / 1.885
        diffuse = 0.44 + 0.72 * np.clip((normal @ light + 0.1) / 1.1, 0, 1)
        facing = np.clip(normal @ halfway, 0.3, 1)
        shine = (gloss * (0.85 * facing**70 + 0.16 * facing**10))[..., None]
        shaded = colour * diffuse[..., None] * (1 - shine) + shine
        return Image.fromarray((np.dstack([shaded, cover]).clip(0, 1) * 255).astype(np.uint8))

    @cached_property
    def _surface(self) -> tuple[Array, Array, Array, Array]:
        """Colour, unit normal, gloss and cover at half the size, which is quicker to light."""
        normal = np.dstack([-self._slope, np.ones_like(self._gloss)])
        normal /= np.linalg.norm(normal, axis=2, keepdims=True)
        layers = np.dstack([self._colour, normal, self._gloss, np.ones_like(self._gloss)])
        layers *= self._cover[..., None]
        half = layers.reshape(_PIXELS // 2, 2, _PIXELS // 2, 2, -1).mean(axis=(1, 3))
        cover = half[..., 7].copy()
        half /= np.maximum(cover, 1e-6)[..., None]
        return half[..., :3].copy(), half[..., 3:6].copy(), half[..., 6].copy(), cover


def _filled(outline: Array, line: float, holes: Sequence[Array]) -> Array:
    image = Image.new("1", (_PIXELS, _PIXELS))
    pen = ImageDraw.Draw(image)
    if line:
        pen.line((outline * _UNIT).ravel().tolist(), 1, round(line * _UNIT))
        for x, y in outline * _UNIT:
            pen.circle((x, y), line * _UNIT / 2, 1)
    else:
        pen.polygon((outline * _UNIT).ravel().tolist(), 1)
    for hole in holes:
        pen.polygon((hole * _UNIT).ravel().tolist(), 0)
    return np.array(image)


def _window(mask: Array) -> tuple[slice, ...]:
    """The part of the square that a mask and its contact shadow reach."""
    margin = round(4 * _UNIT)
    (bounds,) = ndimage.find_objects(mask.astype(np.uint8))
    return tuple(slice(max(side.start - margin, 0), side.stop + margin) for side in bounds)
