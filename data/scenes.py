"""A photo from above: things laid on a table, with their shadows, under some light."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.random import Generator
from PIL import Image, ImageFilter
from scipy import ndimage

from data.objects import OBJECTS
from data.props import MATS, PROPS
from data.relief import Array, Relief, polar, rgb
from data.tables import Table, clouds

LANDSCAPE, PORTRAIT = (448, 336), (336, 448)
_PLACES_TRIED = 30


@dataclass(frozen=True)
class Thing:
    """An object or a prop, and its box as x, y, width, height in pixels."""

    name: str
    box: tuple[int, int, int, int]


@dataclass(frozen=True)
class Scene:
    photo: Image.Image
    things: list[Thing]
    murky: bool  # dark or blurred


def scene(rng: Generator, table: Table, objects: Sequence[str]) -> Scene:
    """A photo of these objects, among a few props."""
    width, height = PORTRAIT if rng.random() < 0.1 else LANDSCAPE
    y, x = np.mgrid[-height // 2 : height // 2, -width // 2 : width // 2].astype(np.float32)
    cos, sin = polar(0, 0, 1, rng.normal(0, 12) + rng.choice([0, 0, 90]))[0].tolist()
    along, across = x * cos + y * sin, y * cos - x * sin
    canvas = _Canvas(table(rng, along + rng.uniform(0, 60), across), rng.uniform(200, 340))
    zoom = rng.uniform(0.85, 1.2) * 1.42 / len(objects) ** 0.33
    if rng.random() < 0.1:
        zoom *= 0.6
    if rng.random() < 0.3:
        canvas.lay(rng, str(rng.choice(list(MATS))), zoom)
    props = rng.choice(list(PROPS), min(rng.poisson(0.6 + 0.3 * len(objects)), 4), replace=False)
    names = [*sorted(objects, key=lambda name: -_relief(name).size), *props.tolist()]
    things = [canvas.lay(rng, name, zoom * rng.uniform(0.92, 1.08)) for name in names]
    mood = str(rng.choice(["day", "blinds", "shade", "night"], p=[0.58, 0.15, 0.18, 0.09]))
    photo = _developed(canvas.pixels * _light(rng, mood, x, y))
    if blurred := rng.random() < 0.07:
        photo = photo.filter(ImageFilter.GaussianBlur((rng.uniform(2.5, 4.5), 1.5)))
    return Scene(photo, things, blurred or mood == "night")


def reference(name: str, view: int) -> Image.Image:
    """An object alone on a plain ground. The first view is upright."""
    relief, side = _relief(name), 256
    canvas = _Canvas(np.tile(rgb(("#e9e7e2", "#cfd6dc")[view % 2]), (side, side, 1)), 235)
    sprite = canvas.sprite(relief, 0.8 * side, view * min(relief.turn, 40))
    canvas.paste(sprite, (side - sprite.width) // 2, (side - sprite.height) // 2, 6 * relief.lift)
    return _developed(canvas.pixels)


@cache
def _relief(name: str) -> Relief:
    return (OBJECTS | PROPS | MATS)[name]()


class _Canvas:
    """A table that fills up, lit from `azimuth` degrees clockwise of right."""

    def __init__(self, pixels: Array, azimuth: float) -> None:
        self.pixels = pixels.astype(np.float32)
        self.azimuth = azimuth
        self._taken = np.zeros(pixels.shape[:2], np.float32)

    def sprite(self, relief: Relief, side: float, angle: float) -> Image.Image:
        """A relief turned anticlockwise, at twice the size first so that its edges stay sharp."""
        large = relief.lit(self.azimuth + angle).resize((round(2 * side),) * 2)
        turned = large.rotate(angle, Image.Resampling.BICUBIC, expand=True).reduce(2)
        return turned.crop(turned.getbbox())

    def lay(self, rng: Generator, name: str, zoom: float) -> Thing:
        """Put a thing where it hides least of the others. Objects keep within the frame."""
        relief = _relief(name)
        sprite = self.sprite(relief, relief.size * zoom, rng.uniform(-relief.turn, relief.turn))
        size, frame = np.array(sprite.size), np.array(self._taken.shape[::-1])
        margin = np.minimum(14, (frame - size) // 2 - 1) if name in OBJECTS else -size // 4
        spread = 1 if self._taken.any() else 3  # the first things lie near the middle
        shares = rng.beta(spread, spread, (_PLACES_TRIED, 2))
        places = (margin + shares * (frame - size - 2 * margin)).astype(int).tolist()
        alpha = np.asarray(sprite, np.float32)[..., 3] / 255

        def hidden(place: list[int]) -> float:
            there, here = self._overlap(alpha, *place)
            return float((self._taken[there] * alpha[here]).sum())

        left, top = min(places, key=hidden)
        self.paste(sprite, left, top, 5.5 * relief.lift * zoom)
        (rows, columns), here = self._overlap(alpha, left, top)
        if name not in MATS:
            self._taken[rows, columns] += alpha[here] + 0.1
        box = (columns.start, rows.start, columns.stop - columns.start, rows.stop - rows.start)
        return Thing(name, box)

    def paste(self, sprite: Image.Image, left: int, top: int, lift: float) -> None:
        """Draw a sprite over a long soft shadow and a short dark one."""
        pad = round(4 * lift) + 4
        layer = np.pad(np.asarray(sprite, np.float32) / 255, ((pad, pad), (pad, pad), (0, 0)))
        alpha = layer[..., 3]
        there, here = self._overlap(alpha, left - pad, top - pad)
        for reach, depth in ((lift, 0.42), (lift / 4, 0.35)):
            away = polar(0, 0, -1.2 * reach, self.azimuth)[0, ::-1]
            shadow = ndimage.shift(ndimage.gaussian_filter(alpha, 0.5 + 0.7 * reach), away, order=1)
            self.pixels[there] *= 1 - depth * shadow[here][..., None] * (1, 0.98, 0.9)
        self.pixels[there] += alpha[here][..., None] * (layer[here][..., :3] - self.pixels[there])

    def _overlap(
        self, layer: Array, left: int, top: int
    ) -> tuple[tuple[slice, ...], tuple[slice, ...]]:
        """Where a layer meets the canvas: as rows and columns of the canvas, and of the layer."""
        sides: list[tuple[int, int, int]] = list(
            zip((top, left), layer.shape, self._taken.shape, strict=True)
        )
        there = tuple(slice(max(at, 0), min(at + length, end)) for at, length, end in sides)
        here = tuple(slice(max(-at, 0), min(length, end - at)) for at, length, end in sides)
        return there, here


def _light(rng: Generator, mood: str, x: Array, y: Array) -> Array:
    """(height, width, 3) what each pixel is multiplied by."""
    from_lamp = np.hypot(x - rng.uniform(-110, 110), y - rng.uniform(-80, 80))[..., None] / 400
    if mood == "night":
        return np.array([0.17, 0.2, 0.33]) + np.exp(-4.5 * from_lamp**2) * (0.62, 0.44, 0.14)
    light = (1.05 - 0.22 * from_lamp**2) * (1 + rng.normal(0, 0.025) * np.array([1, 0, -1]))
    if mood == "day":
        return light
    slant = x * rng.uniform(-1, 1) + y
    wave = np.sin(slant / 15) if mood == "blinds" else slant / 50 + 0.15 * clouds(rng, x, 4)
    sun = np.tanh(2 * wave + 0.6)[..., None]
    return light * (0.95 + sun * np.array([0.115, 0.095, 0.055]))


def _developed(pixels: Array) -> Image.Image:
    return Image.fromarray((pixels.clip(0, 1) * 255).round().astype(np.uint8))
