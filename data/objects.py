"""The demo's classes, each drawn once as a relief."""

from collections.abc import Callable
from functools import partial

import numpy as np

from data.relief import Relief, curve, mirrored, oval, points, polar, slab

BRASS, STEEL, INK = "#d9a63c", "#c9d0d8", "#23262e"


def apple() -> Relief:
    it = Relief(size=112, lift=1.5, turn=35)
    skin = curve(50, 27, 69, 20, 87, 34, 89, 60, 74, 88, 60, 94, 50, 92, 40, 94, 26, 88, 11, 60,
                 13, 34, 31, 20)  # fmt: skip
    it.part(skin, "#d5202b", puff=34, gloss=0.8)
    it.paint(oval(72, 52, 10, 22), "#f58a3a", soft=7, alpha=0.6)
    it.paint(oval(50, 30, 11, 4), "#5c1010", soft=2.5, alpha=0.8)
    it.part(curve(50, 31, 49, 19, 44, 8, closed=False), "#6b4423", line=3.6, gloss=0.1)
    it.part(curve(51, 18, 52, 16, 61, 6, 78, 4, 79, 5, 69, 17), "#56a839", puff=4)
    it.paint(curve(52, 17, 64, 10, 77, 5, closed=False), "#a5d86e", line=0.7)
    return it


def banana() -> Relief:
    it = Relief(size=170)
    it.part(points(85, 34, 86, 17), "#9a9a35", line=5.5, puff=2.5)
    peel = curve(5, 50, 12, 48, 38, 55, 63, 48, 80, 30, 88, 29, 90, 42, 75, 66, 42, 76, 15, 65)
    it.part(peel, "#fbd53a", puff=10, gloss=0.25)
    it.paint(curve(7, 52, 40, 67, 71, 57, 86, 33, closed=False), "#c99518", line=0.9, soft=0.4)
    it.paint(oval(86, 29, 6), "#8fb238", soft=3, alpha=0.8)
    it.paint(oval(5, 51, 3.2), "#3f2a14", soft=0.6)
    it.paint(oval(86, 15, 4, 2.5), "#3f2a14")
    for x, y in np.random.default_rng(1).normal((45, 65), (15, 4), (16, 2)):
        it.paint(oval(x, y, 0.7, 0.45), "#8a5a1c", alpha=0.55)
    return it


def cactus() -> Relief:
    it = Relief(size=150, lift=1.4, turn=18)
    limbs = [
        (curve(46, 47, 32, 44, 28, 27, closed=False), 11),
        (curve(54, 39, 68, 36, 72, 20, closed=False), 11),
        (curve(50, 64, 50, 40, 50, 17, closed=False), 20),
    ]
    for spine, width in limbs:
        it.part(spine, "#3f9e55", line=width, puff=width / 2, gloss=0.15)
        for side in (-0.27, 0, 0.27):
            rib = spine + np.array([side * width, 0])
            it.paint(rib, "#2a7340", line=0.7)
            for x, y in rib[5 + round(side * 15) :: 27]:
                it.paint(oval(x, y, 0.6), "#f6f1cf")
    for x, y in polar(53, 8, 3.2, np.arange(0, 360, 72)):
        it.part(oval(x, y, 2.7), "#f2679b", puff=2)
    it.part(oval(53, 8, 1.7), "#ffd54a")
    it.part(points(33, 70, 67, 70, 62, 97, 38, 97), "#c9673c", puff=7, gloss=0.1)
    it.part(slab(29, 63, 71, 73, 2), "#dd7c4c", puff=3, gloss=0.1)
    return it


def coffee_cup() -> Relief:
    it = Relief(size=150, lift=1.2)
    it.part(oval(50, 50, 46), "#3f9fb0", puff=3, gloss=0.6)
    it.part(oval(50, 50, 40), "#4db0c0", puff=-4, gloss=0.3)
    it.part(slab(74, 45, 98, 55, 5), "#f7f4ee", puff=5, gloss=0.7)
    it.part(oval(50, 50, 31), "#f7f4ee", puff=3, gloss=0.7)
    it.part(oval(50, 50, 26.5), "#6b3a1a", puff=-2, gloss=0.2)
    it.paint(oval(50, 50, 20), "#c48648", soft=2)
    half = curve(50, 43, 43, 37, 36, 43, 40, 54, 50, 65, closed=False)
    it.paint(np.vstack([half, mirrored(half)[::-1]]), "#fbefd9", soft=0.6)
    return it


def _dial(it: Relief, metal: str, face: str, ticks: int) -> None:
    """The case that makes a compass and a pocket watch look alike."""
    it.part(oval(50, 12, 9), metal, line=2.8, gloss=0.9)
    it.part(slab(44.5, 14, 55.5, 25, 2), metal, puff=3, gloss=0.9)
    it.part(oval(50, 59, 38), metal, puff=6, gloss=0.9)
    it.part(oval(50, 59, 31), face, puff=-1.5, gloss=0.2)
    for angle in np.arange(ticks) * 360 / ticks:
        long = angle % 90 == 0 or ticks == 12
        mark = polar(50, 59, np.array([23.5 if long else 26, 28.5]), angle)
        it.paint(mark, INK if ticks == 12 else "#e9e2c8", line=1.5 if long else 0.7)


def compass() -> Relief:
    it = Relief(size=112, lift=0.8)
    _dial(it, BRASS, "#1d3a5c", 32)
    for start, reach, colour in ((45, 17, "#6f93b5"), (0, 22, "#d8c88f")):
        star = polar(50, 59, np.tile([reach, 5], 4), start + np.arange(8) * 45)
        it.paint(star, colour)
    for angle, colour in ((-62, "#ee3b32"), (118, "#ffffff")):
        needle = polar(50, 59, np.array([5.5, 28, 5.5]), angle + np.array([-90, 0, 90]))
        it.part(needle, colour, puff=1)
    it.part(oval(50, 59, 3), BRASS, puff=3, gloss=0.9)
    return it


def pocket_watch() -> Relief:
    it = Relief(size=112, lift=0.8)
    _dial(it, "#cfc6ae", "#fbf6e8", 12)
    for angle, reach, width, colour in (
        (-145, 15, 2.6, INK),
        (-35, 22, 1.9, INK),
        (100, 23, 0.8, "#c8322b"),
    ):
        it.paint(polar(50, 59, np.array([-3, reach]), angle), colour, line=width)
    it.part(oval(50, 59, 2.4), BRASS, puff=2, gloss=0.9)
    return it


def die(body: str, pips: str) -> Relief:
    it = Relief(size=62, lift=1.3, turn=60)
    corners = polar(50, 50, 41, np.arange(-90, 270, 60))
    it.part(np.vstack([corners, corners[:1]]), body, line=9, puff=5)
    centre = np.array([50, 50])
    faces = [
        (5, 1, (0, 0.45), [(0.5, 0.5)]),
        (1, 3, (-0.75, -0.3), [(0.25, 0.25), (0.5, 0.5), (0.75, 0.75)]),
        (3, 5, (0.6, -0.3), [(0.25, 0.25), (0.25, 0.75), (0.5, 0.5), (0.75, 0.25), (0.75, 0.75)]),
    ]
    for first, second, tilt, spots in faces:
        axes = (corners[[first, second]] - centre) * 1.06
        it.part(slab(0, 0, 1, 1, 0.1) @ axes + centre, body, puff=2.5, gloss=0.45, tilt=tilt)
        for u, v in spots:
            it.paint(oval(u, v, 0.16 if len(spots) == 1 else 0.105) @ axes + centre, pips)
    return it


def donut() -> Relief:
    it = Relief(size=128, lift=1.2)
    it.part(oval(50, 50, 46), "#dfa35a", puff=17, gloss=0.1, holes=[oval(50, 50, 11)])
    around = np.linspace(0, 360, 200)
    edge = 39.5 + 1.8 * np.sin(np.radians(around * 9)) + 1.2 * np.sin(np.radians(around * 4))
    it.part(polar(50, 50, edge, around), "#f77fae", puff=11, gloss=0.6, holes=[oval(50, 50, 15)])
    rng = np.random.default_rng(2)
    colours = ["#ffffff", "#ffe14d", "#4cc3f0", "#7bd66a", "#8a4fd0"]
    for i in range(34):
        ((x, y),) = polar(50, 50, 21 + 13 * (i * 0.618 % 1), i * 360 / 34)
        sprinkle = polar(x, y, np.array([-1.9, 1.9]), rng.uniform(0, 180))
        it.part(sprinkle, colours[i % 5], line=1.9, puff=1)
    return it


def duck() -> Relief:
    it = Relief(size=122, lift=1.5, turn=22)
    body = curve(30, 50, 55, 52, 76, 50, 90, 38, 95, 48, 88, 76, 62, 90, 30, 88, 14, 70)
    it.part(body, "#ffd21f", puff=19, gloss=0.6)
    it.part(curve(40, 66, 52, 60, 74, 60, 72, 72, 54, 79), "#ffc70f", puff=6, gloss=0.5)
    it.part(curve(22, 38, 8, 40, 10, 45, 24, 46), "#e8601a", puff=3, gloss=0.5)
    it.part(oval(37, 32, 21), "#ffd21f", puff=21, gloss=0.6)
    it.part(curve(22, 32, 12, 34, 3, 33, 7, 40, 24, 41), "#ff7a1f", puff=4, gloss=0.6)
    it.part(oval(31, 26, 3.3, 4), INK, puff=3, gloss=1)
    it.paint(oval(30, 24.5, 1.1), "#ffffff")
    return it


def key() -> Relief:
    it = Relief(size=92, lift=0.45)
    bit = points(72, 50, 72, 68, 78, 68, 78, 61, 83, 61, 83, 68, 91, 68, 91, 50)
    it.part(bit, BRASS, gloss=0.9)
    it.part(points(34, 50, 94, 50), BRASS, line=7.5, puff=3.7, gloss=0.9)
    it.part(oval(19, 50, 17, 19), BRASS, puff=4, gloss=0.9, holes=[oval(18, 50, 9, 11)])
    for x in (39, 45):
        it.part(points(x, 46, x, 54), BRASS, line=4, puff=2, gloss=0.9)
    return it


def pencil() -> Relief:
    it = Relief(size=200, lift=0.45)
    it.part(points(2, 50, 16, 46, 16, 54), "#ecc797", puff=3, gloss=0)
    it.paint(points(1, 50, 7, 47.5, 7, 52.5), INK)
    it.part(slab(88, 46.2, 98, 53.8, 2.4), "#f08f9b", puff=3, gloss=0.1)
    for top, slope in ((46, 0.7), (51.3, -0.7), (48.6, 0)):
        it.part(slab(15, top, 85, top + 2.8, 0.8), "#ffbe1a", puff=0.4, tilt=(0, slope))
    it.paint(points(62, 50, 77, 50), "#2f5d3a", line=0.9)
    it.part(slab(84, 45.8, 91.5, 54.2), STEEL, puff=3, gloss=0.9)
    for x in (86, 89.5):
        it.paint(points(x, 46, x, 54), "#7c848e", line=0.5)
    return it


def scissors() -> Relief:
    it = Relief(size=175, lift=0.55)
    blade = np.vstack([curve(55, 54, 44, 29, 33, 3, closed=False),
                       curve(33, 3, 36, 28, 47, 56, closed=False)])  # fmt: skip
    for side in (np.asarray, mirrored):
        it.part(side(blade), STEEL, puff=2.2, gloss=0.9)
        it.part(side(points(52, 56, 58, 68)), "#f2641f", line=7, puff=3.5, gloss=0.5)
        loop = curve(58, 67, 70, 70, 77, 85, 69, 94, 58, 85)
        it.part(side(loop), "#f2641f", line=5.6, puff=2.8, gloss=0.5)
    it.part(oval(50, 49, 2.2), "#7c848e", puff=2, gloss=0.9)
    return it


def sunglasses() -> Relief:
    it = Relief(size=172, turn=50)
    rim = curve(8, 44, 26, 41, 43, 45, 43, 57, 34, 69, 18, 69, 9, 59)
    for side in (np.asarray, mirrored):
        arm = curve(5, 45, 20, 32, 38, 24, 45, 27, closed=False)
        it.part(side(arm), "#2a2530", line=3.2, gloss=0.7)
    it.part(curve(43, 48, 50, 45.5, 57, 48, closed=False), "#2f2a36", line=4.4, puff=2, gloss=0.8)
    for side in (np.asarray, mirrored):
        it.part(side(rim), "#27407a", puff=3, gloss=0.4)
        it.paint(side(oval(26, 68, 18, 9)), "#38b6d8", soft=4, alpha=0.8)
    for x in (20, 68):
        it.paint(points(x + 5, 46, x - 4, 62), "#ffffff", line=3, alpha=0.3)
        it.paint(points(x + 10, 46, x + 1, 62), "#ffffff", line=1.1, alpha=0.3)
    for side in (np.asarray, mirrored):
        it.part(side(rim), "#2f2a36", line=4.2, puff=2, gloss=0.8)
        it.part(side(slab(2, 42, 11, 48, 2)), "#2f2a36", puff=2, gloss=0.8)
        it.paint(side(oval(6.5, 45, 1.5, 0.8)), STEEL)
    return it


def tennis_ball() -> Relief:
    it = Relief(size=88, lift=1.7)
    it.part(oval(50, 50, 46), "#cfe63a", puff=46, gloss=0.05)
    seam = curve(20, 13, 36, 36, 35, 64, 17, 85, closed=False)
    for side in (np.asarray, mirrored):
        it.paint(side(seam), "#8fa522", line=6.5, soft=0.7)
        it.paint(side(seam), "#fbfcef", line=4)
    it.roughen(0.14, 0.6)
    return it


OBJECTS: dict[str, Callable[[], Relief]] = {
    "apple": apple,
    "banana": banana,
    "brassKey": key,
    "cactus": cactus,
    "coffeeCup": coffee_cup,
    "compass": compass,
    "donut": donut,
    "pencil": pencil,
    "pocketWatch": pocket_watch,
    "redDie": partial(die, "#e0303a", "#ffffff"),
    "rubberDuck": duck,
    "scissors": scissors,
    "sunglasses": sunglasses,
    "tennisBall": tennis_ball,
    "whiteDie": partial(die, "#faf7f0", INK),
}
