"""One ranking from all trees, each trusted as far as it explains the examples.

In a tree, two samples are as alike as the smallest node that holds both is small. That is a kernel,
so the trees' weighted sum is one too, and the ranking is a kernel regression on the examples.
"""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from boxaudit.boxes import Floats, Ints
from boxaudit.learning.browsing.trees import Tree

_PRIOR = {"backbone": 4.0}  # trust before any evidence, where each other tree has 1
_RIDGE = 0.3
_SHARPNESS = 2.0
_DOUBT = 0.05


@dataclass(frozen=True, eq=False)
class Matches:
    score: Floats  # (n,) higher is more like the positives
    trust: dict[str, float]  # by tree; they sum to 1


def match(trees: Mapping[str, Tree], positives: Ints, negatives: Ints) -> Matches:
    """Score every sample. There is one example at least."""
    examples = np.concatenate([positives, negatives])
    positive = np.arange(len(examples)) < len(positives)
    paths = {name: _Paths.of(tree, examples) for name, tree in trees.items()}
    kernels = {name: one.kernel() for name, one in paths.items()}
    merit = {
        name: _PRIOR.get(name, 1) * (_DOUBT + _fit(kernel, positive, paths[name])) ** _SHARPNESS
        for name, kernel in kernels.items()
    }
    trust = {name: value / sum(merit.values()) for name, value in merit.items()}
    kernel = sum(trust[name] * kernels[name] for name in trees) + _RIDGE * np.eye(len(examples))
    weights = np.linalg.solve(kernel, np.where(positive, 1, -0.2))
    score = sum(paths[name].spread(trust[name] * weights) for name in trees)
    return Matches(np.asarray(score), trust)


@dataclass(frozen=True, eq=False)
class _Paths:
    """The m nodes above k examples. The likeness of two samples is the gain of those they share."""

    tree: Tree
    nodes: Ints  # (m,)
    gain: Floats  # (m,) how much narrower than its parent; from the root to a leaf they sum to 1
    holds: Floats  # (m, k) 1 where the example is beneath the node

    @classmethod
    def of(cls, tree: Tree, examples: Ints) -> "_Paths":
        nodes = tree.above(examples)
        nodes = nodes[tree.parent[nodes] >= 0]
        gain = np.log(tree.size(tree.parent[nodes]) / tree.size(nodes))
        holds = tree.holds(nodes[:, None], examples)
        return cls(tree, nodes, gain / np.log(max(len(tree.order), 2)), holds.astype(np.float32))

    def kernel(self) -> Floats:
        """(k, k) the examples' likeness to each other."""
        return (self.holds.T * self.gain.astype(np.float32)) @ self.holds

    def spread(self, weights: Floats) -> Floats:
        """(n,) each sample's likeness to the examples, summed with these (k,) weights."""
        tree, n = self.tree, len(self.tree.order)
        amount = self.gain * (self.holds @ weights)
        edges = np.bincount(
            np.concatenate([tree.start[self.nodes], tree.stop[self.nodes]]),
            np.concatenate([amount, -amount]),
            n + 1,
        )
        return edges.cumsum()[tree.start[:n]]


def _fit(kernel, positive, paths):
    if positive.sum() < 2:
        return 0.0
    others = kernel[positive] - np.eye(len(kernel))[positive]
    near = others[:, positive].max(axis=1)
    return float(near.mean())
