"""How like a class a patch is: a linear score for all patches, and a closer look at the best."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from boxaudit.boxes import Floats, Ints
from boxaudit.features.patches import Patches, unit
from boxaudit.learning.finding.examples import Example, Examples

_RIVALS_WEIGHT = 0.1
_MISTAKES_WEIGHT = 0.05
_MISTAKES_A_PHOTO = 6
_FEW_PHOTOS = 20  # this many dismissals have half of that weight
_BEST_OF_EXAMPLE = 3  # patches
_WORST_OF_PHOTO = 3
_BEST_OF_PHOTO = 6
_SHARPNESS = 4
_RIDGE = 0.5


@dataclass(frozen=True, eq=False)
class Likeness:
    patches: Patches
    scale: Floats  # (d,) half-way to whitening: the last axes are mostly noise
    weights: Floats  # (d,) for unscaled patches. The mean patch scores 0, and the class's mean 1
    landmarks: Floats  # (n, d) scaled patches of unit length
    pull: Floats  # (n,) their coefficients in a kernel ridge regression

    @classmethod
    def fit(cls, patches: Patches, examples: Examples) -> Self:
        scale = 1 / np.sqrt(patches.spread * patches.spread.mean())
        objects = [Example(e.patches * scale, e.weights) for e in examples.objects]
        rivals = examples.rivals * scale
        scatter = np.eye(len(scale), dtype=np.float32)
        scatter += _RIVALS_WEIGHT * rivals.T @ rivals / max(len(rivals), 1)

        # A box holds background too, so its patches are weighed again by a first fit.
        direction = _discriminant(scatter, np.array([_mean(e, e.weights) for e in objects]))
        heats = [e.patches @ direction for e in objects]
        focus = [
            e.weights * (heat / max(heat.max(), 1e-3)).clip(0.02, 1) ** 2
            for e, heat in zip(objects, heats, strict=True)
        ]
        means = np.array([_mean(e, weights) for e, weights in zip(objects, focus, strict=True)])

        absent = examples.absent
        hottest = _hottest(patches.scores(absent, direction * scale), _MISTAKES_A_PHOTO)
        mistakes = patches.picked(absent[:, None], hottest) * scale
        flat = mistakes.reshape(-1, len(scale))
        scatter += _MISTAKES_WEIGHT * flat.T @ flat / (len(flat) + _FEW_PHOTOS * _MISTAKES_A_PHOTO)
        direction = _discriminant(scatter, means)

        best = [
            e.patches[np.argsort(-weights)[:_BEST_OF_EXAMPLE]]
            for e, weights in zip(objects, focus, strict=True)
        ]
        like = np.concatenate([*best, means])
        unlike = np.concatenate([*mistakes[:, :_WORST_OF_PHOTO], rivals])
        landmarks = unit(np.concatenate([like, unlike]))
        gram = _kernel(landmarks, landmarks) + _RIDGE * np.eye(len(landmarks), dtype=np.float32)
        pull = np.linalg.solve(gram, (np.arange(len(landmarks)) < len(like)).astype(np.float32))
        return cls(patches, scale, direction * scale, landmarks, pull)

    def heat(self, photos: Ints) -> Floats:
        """(n, SLOTS) the linear score of each patch."""
        return self.patches.scores(photos, self.weights)

    def closer(self, photos: Ints, heat: Floats) -> tuple[Floats, Ints]:
        """Among each photo's hottest patches, the best kernel score (about 0 to 1) and its slot."""
        slots = _hottest(heat, _BEST_OF_PHOTO)
        vectors = unit(self.patches.picked(photos[:, None], slots) * self.scale)
        flat = vectors.reshape(-1, len(self.scale))
        scores = (_kernel(flat, self.landmarks) @ self.pull).reshape(slots.shape)
        return scores.max(axis=1), slots[np.arange(len(slots)), scores.argmax(axis=1)]


def peak(heat: Floats) -> Floats:
    """(n,) a photo's linear score: mostly its best patch, as many objects are no larger."""
    best = np.sort(heat, axis=1)[:, -3:]
    return (best[:, -1] + best.mean(axis=1)) / 2


def _mean(example: Example, weights: Floats) -> Floats:
    return weights @ example.patches / weights.sum()


def _discriminant(scatter: Floats, means: Floats) -> Floats:
    mean = means.mean(axis=0)
    direction = np.linalg.solve(scatter, mean)
    return direction / max(direction @ mean, 1e-9)


def _hottest(heat: Floats, n: int) -> Ints:
    slots = np.argpartition(-heat, n, axis=1)[:, :n]
    return np.take_along_axis(slots, np.argsort(-np.take_along_axis(heat, slots, 1), axis=1), 1)


def _kernel(a: Floats, b: Floats) -> Floats:
    return np.exp(_SHARPNESS * (a @ b.T - 1))
