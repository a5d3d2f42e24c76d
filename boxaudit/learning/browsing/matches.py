"""One ranking from all trees, each trusted as far as it explains the examples.

It is a kernel regression on the examples, with the trees' likenesses summed by their trust.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from boxaudit.boxes import Floats, Ints, Mask
from boxaudit.learning.browsing.forest import Forest
from boxaudit.learning.browsing.likeness import FeatureLikeness, TreeLikeness
from boxaudit.rows import least

_SHORTLIST = 3000  # only this many samples are compared with each example
_PRIOR = {"backbone": 6.0}  # trust before any evidence, where each other tree has 1
_DOUBT = 1.3  # added to each tree's evidence, so that a few examples rule none out
_LEAST_CHANCE = 1e-3  # two boxes on one object must not outweigh all other examples
_NEGATIVE = 0.5  # how much a negative example counts, where a positive counts 1
_RIDGE = 0.3

_Likenesses = Mapping[str, TreeLikeness | FeatureLikeness]


@dataclass(frozen=True, eq=False)
class Matches:
    rows: Ints  # the shortlist, best first
    trust: dict[str, float]  # by tree; they sum to 1


def match(
    forest: Forest, positives: Ints, negatives: Ints, rows: Ints, shortlist: int = _SHORTLIST
) -> Matches:
    """Rank the best of `rows`. There is one positive at least."""
    samples, examples = forest.samples, np.concatenate([positives, negatives])
    positive = np.arange(len(examples)) < len(positives)
    coarse = {name: TreeLikeness.of(tree, examples) for name, tree in forest.trees.items()}
    fine: _Likenesses = {
        name: FeatureLikeness(samples, name, examples) if name in samples.groups else likeness
        for name, likeness in coarse.items()
    }
    merit = {
        name: _PRIOR.get(name, 1) * _evidence(likeness.chance(), len(positives)) ** 2
        for name, likeness in fine.items()
    }
    trust = {name: value / sum(merit.values()) for name, value in merit.items()}
    if len(rows) > shortlist:
        # Neighbours can fall on two sides of a high split, so half are found without the trees.
        along = samples.project(samples.vectors(positives).mean(axis=0))[rows]
        scores = along, _regress(coarse, trust, positive, rows)
        rows = rows[np.union1d(*(least(-score, shortlist // 2) for score in scores))]
    return Matches(rows[np.argsort(-_regress(fine, trust, positive, rows), kind="stable")], trust)


def _evidence(chance: Floats, n: int) -> float:
    """How surprisingly alike the n positives are, less how alike they are to the negatives."""
    surprise = -np.log(chance.clip(min=_LEAST_CHANCE)) - 1  # of a random pair, 0 on average
    together = surprise[:n, :n][~np.eye(n, dtype=bool)].mean() if n > 1 else 0
    confused = surprise[:n, n:].mean() if 1 < n < len(chance) else 0
    return _DOUBT / n**0.5 + max(0, float(together - _NEGATIVE * confused))


def _regress(
    likenesses: _Likenesses, trust: dict[str, float], positive: Mask, rows: Ints
) -> Floats:
    kernel = sum(trust[name] * one.between_examples() for name, one in likenesses.items())
    targets = np.where(positive, 1, -_NEGATIVE)
    weights = np.linalg.solve(kernel + _RIDGE * np.eye(len(positive)), targets)
    return np.sum([one.summed(rows, trust[name] * weights) for name, one in likenesses.items()], 0)
