"""Things that lie about and belong to no class. The detector mistakes some of them for one."""

from collections.abc import Callable
from functools import partial

import numpy as np

from data.objects import BRASS, STEEL
from data.relief import Relief, curve, mirrored, oval, points, polar, slab


def biscuit() -> Relief:
    it = Relief(size=78, lift=0.7)
    around = np.linspace(0, 360, 90)
    it.part(polar(50, 50, 44 + np.sin(np.radians(around * 7)), around), "#dcaa66", puff=9, gloss=0)
    it.roughen(0.12, 2)
    for i in range(1, 11):
        ((x, y),) = polar(50, 50, 11 * i**0.5, i * 137.5)
        it.part(oval(x, y, 4 + i % 3, 4.5), "#4d2c1a", puff=3)
    return it


def button() -> Relief:
    it = Relief(size=36, lift=0.6)
    it.part(oval(50, 50, 46), "#d63b45", puff=8, gloss=0.7)
    it.part(oval(50, 50, 33), "#d63b45", puff=-5)
    for x, y in polar(50, 50, 15, np.arange(0, 360, 90)):
        it.paint(oval(x, y, 6), "#4a1217")
    return it


def coin() -> Relief:
    it = Relief(size=40, lift=0.5)
    it.part(oval(50, 50, 46), BRASS, puff=5, gloss=0.9)
    it.part(oval(50, 50, 37), BRASS, puff=-3, gloss=0.5)
    it.part(polar(50, 50, np.tile([26, 11], 5), np.arange(10) * 36), BRASS, puff=4, gloss=0.9)
    return it


def leaf(colour: str) -> Relief:
    it = Relief(size=105, lift=0.6)
    half = curve(50, 3, 33, 24, 28, 54, 38, 76, 50, 83, closed=False)
    it.part(half, colour, puff=1, tilt=(-0.25, 0))
    it.part(mirrored(half), colour, puff=1, tilt=(0.25, 0))
    for y in range(32, 80, 11):
        it.paint(points(35, y - 12, 50, y, 65, y - 12), "#f4f0b8", line=0.7, alpha=0.45)
    it.part(curve(50, 12, 50, 70, 53, 97, closed=False), "#a9a552", line=1.5, puff=0.7)
    return it


def orange() -> Relief:
    it = Relief(size=84, lift=1.6)
    it.part(oval(50, 50, 46, 44), "#fb8c1a", puff=44, gloss=0.4)
    it.roughen(0.06, 0.7)
    it.part(polar(56, 40, np.tile([5.5, 2.8], 5), np.arange(10) * 36), "#5e7d2a")
    return it


def paper_clip() -> Relief:
    it = Relief(size=56, lift=0.3)
    turn = np.linspace(-90, 90, 20)
    bends = [polar(72, 48, 7, -turn), polar(18, 52, 11, 180 - turn), polar(82, 49, 14, -turn)]
    wire = np.vstack([points(35, 55), *bends, points(30, 35)])
    it.part(wire, STEEL, line=3.6, gloss=0.9)
    return it


def notebook() -> Relief:
    it = Relief(size=290, lift=0.22, turn=25)
    it.part(slab(16, 4, 86, 96, 2), "#33506e", puff=0.5, gloss=0)
    it.part(slab(16, 5, 84.5, 95, 1.5), "#f8f4e8", puff=0.3, gloss=0)
    for y in range(17, 92, 6):
        it.paint(points(23, y, 81, y), "#a8c0d8", line=0.3)
        it.part(points(13.5, y - 4, 19.5, y - 3.5), "#555b66", line=1.1, puff=0.6, gloss=0.8)
    it.paint(points(28, 6, 28, 94), "#e9a0a0", line=0.3)
    return it


def napkin() -> Relief:
    it = Relief(size=250, lift=0.15, turn=45)
    it.part(slab(8, 8, 92, 92, 1.5), "#efe9dd", puff=0.6, gloss=0)
    for x, width in ((17, 2.6), (21.5, 0.8), (78.5, 0.8), (83, 2.6)):
        it.paint(points(x, 6, x, 94), "#5479a6", line=width)
    it.roughen(0.05, 4)
    return it


def sticky_note() -> Relief:
    it = Relief(size=100, lift=0.25, turn=30)
    it.part(slab(8, 8, 92, 92, 1), "#fdea7a", puff=0.4, gloss=0)
    for y, end in ((32, 76), (50, 68), (68, 52)):
        x = np.linspace(20, end, 90)
        scrawl = np.column_stack([x + 2 * np.cos(x * 1.1), y + 3 * np.sin(x * 1.1) * np.sin(x / 4)])
        it.paint(scrawl, "#3c4a8a", line=1.1, alpha=0.8)
    return it


MATS: dict[str, Callable[[], Relief]] = {"notebook": notebook, "napkin": napkin}
"""Flat and large: other things lie on them."""

PROPS: dict[str, Callable[[], Relief]] = {
    "biscuit": biscuit,
    "button": button,
    "coin": coin,
    "greenLeaf": partial(leaf, "#4c9a4a"),
    "orange": orange,
    "paperClip": paper_clip,
    "stickyNote": sticky_note,
    "yellowLeaf": partial(leaf, "#e5b62e"),
}
