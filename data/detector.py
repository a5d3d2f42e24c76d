"""A simulated detector, which fails in the ways that real ones do."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from scipy.special import expit

from data.objects import OBJECTS
from data.relief import Array
from data.scenes import Scene, Thing

LEAST_SCORE = 0.25
NEVER_PREDICTED = ("scissors", "whiteDie")

# What a thing is taken for, and how often.
_LOOKALIKES = {
    "apple": ("tennisBall", 0.1),
    "banana": ("rubberDuck", 0.2),
    "biscuit": ("donut", 0.75),
    "button": ("redDie", 0.6),
    "coffeeCup": ("donut", 0.14),
    "coin": ("compass", 0.5),
    "compass": ("pocketWatch", 0.35),
    "greenLeaf": ("cactus", 0.6),
    "orange": ("apple", 0.75),
    "paperClip": ("brassKey", 0.6),
    "pencil": ("banana", 0.08),
    "pocketWatch": ("compass", 0.3),
    "scissors": ("sunglasses", 0.5),
    "stickyNote": ("rubberDuck", 0.45),
    "whiteDie": ("redDie", 0.55),
    "yellowLeaf": ("banana", 0.7),
}
_SKILL = {"apple": 0.6, "brassKey": -0.3, "coffeeCup": 0.7, "compass": -0.3, "pencil": -0.7}
_PHANTOMS = {"sunglasses": 5, "pencil": 4, "tennisBall": 3}  # seen most in an empty background
_LABELS = [name for name in OBJECTS if name not in NEVER_PREDICTED]


@dataclass(frozen=True)
class Detection:
    label: str
    box: Array  # (4,) x, y, width, height in pixels
    score: float


def detect(rng: Generator, scene: Scene) -> list[Detection]:
    """What the detector reports for a photo, surest first."""
    hardship = 0.13 * (len(scene.things) - 4) + 0.7 * scene.murky
    found = [seen for thing in scene.things for seen in _sightings(rng, thing, hardship)]
    found += [_phantom(rng, scene) for _ in range(rng.poisson(0.9 + 0.7 * scene.murky))]
    return sorted((one for one in found if one.score >= LEAST_SCORE), key=lambda one: -one.score)


def _sightings(rng: Generator, thing: Thing, hardship: float) -> Iterator[Detection]:
    side = np.sqrt(thing.box[2] * thing.box[3])
    ease = 1.1 * np.log(side / 90) - hardship + _SKILL.get(thing.name, 0)
    other, chance = _LOOKALIKES.get(thing.name, ("", 0))
    confused = rng.random() < chance
    if confused:
        score = expit(rng.normal(0.05 + 0.3 * ease, 0.65))
        yield Detection(other, _loosened(rng, thing, 0.06), score)
    if thing.name in _LABELS and rng.random() < expit(2.2 + 1.5 * ease - 3 * confused):
        score = expit(rng.normal(0.65 + 0.8 * ease, 0.7))
        looseness = 0.22 if rng.random() < 0.13 else 0.04
        yield Detection(thing.name, _loosened(rng, thing, looseness), score)
        if rng.random() < 0.11:
            yield Detection(thing.name, _loosened(rng, thing, 0.11), score * rng.uniform(0.5, 0.9))


def _loosened(rng: Generator, thing: Thing, looseness: float) -> Array:
    corner, size = np.array(thing.box, float).reshape(2, 2)
    new_size = size * np.exp(rng.normal(looseness, looseness, 2))
    centre = corner + size * (0.5 + rng.normal(0, 0.7 * looseness, 2))
    return np.r_[np.maximum(centre - new_size / 2, 0), new_size]


def _phantom(rng: Generator, scene: Scene) -> Detection:
    weights = np.array([_PHANTOMS.get(label, 0.4) for label in _LABELS])
    size = rng.uniform(45, 130) * np.exp(rng.normal(0, 0.25, 2))
    corner = rng.random(2) * (scene.photo.size - size)
    label = str(rng.choice(_LABELS, p=weights / weights.sum()))
    return Detection(label, np.r_[corner, size], expit(rng.normal(-0.55, 0.55)))
