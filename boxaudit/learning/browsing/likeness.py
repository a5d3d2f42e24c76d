"""How alike samples are to a search's examples, from 0 to 1: by a tree, or by its features."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from boxaudit.boxes import Floats, Ints
from boxaudit.learning.browsing.trees import Tree
from boxaudit.learning.samples import Samples
from boxaudit.rows import spaced

_NEAR = 0.02  # the share of pairs whose likeness is 1/e or more
_SAME = 1e-4  # a distance that is only rounding
_PAIRED_ROWS = 400


@dataclass(frozen=True, eq=False)
class TreeLikeness:
    """Two samples are as alike as the smallest node that holds both is small."""

    tree: Tree
    nodes: Ints  # (m,) all above the k examples
    gain: Floats  # (m,) how much narrower than its parent; from the root to a leaf they sum to 1
    holds: Floats  # (m, k) 1 where the example is beneath the node

    @classmethod
    def of(cls, tree: Tree, examples: Ints) -> "TreeLikeness":
        nodes = tree.above(examples)
        nodes = nodes[tree.parent[nodes] >= 0]
        gain = np.log(tree.size(tree.parent[nodes]) / tree.size(nodes))
        holds = tree.holds(nodes[:, None], examples).astype(np.float32)
        return cls(tree, nodes, gain / np.log(max(len(tree.order), 2)), holds)

    def between_examples(self) -> Floats:
        """(k, k)."""
        return (self.holds.T * self.gain.astype(np.float32)) @ self.holds

    def chance(self) -> Floats:
        """(k, k) the share of all samples that are as alike as each pair of examples."""
        return float(len(self.tree.order)) ** -self.between_examples()

    def summed(self, rows: Ints, weights: Floats) -> Floats:
        """(rows,) the likeness to each example times its (k,) weight. Quick for any number."""
        tree, amount = self.tree, self.gain * (self.holds @ weights)
        edges = np.concatenate([tree.start[self.nodes], tree.stop[self.nodes]])
        steps = np.bincount(edges, np.concatenate([amount, -amount]), len(tree.order) + 1)
        return steps.cumsum()[tree.start[rows]]


@dataclass(frozen=True, eq=False)
class FeatureLikeness:
    """It falls with the cosine distance in one kind of feature, on a scale that suits all kinds."""

    samples: Samples
    kind: str
    examples: Ints

    def between_examples(self) -> Floats:
        """(k, k)."""
        return self._of(self.examples)

    def chance(self) -> Floats:
        """(k, k) the share of all pairs that are as alike as each pair of examples."""
        usual = _usual(self.samples, self.kind)
        apart = _apart(self.samples, self.kind, self.examples, self.examples)
        return np.searchsorted(usual, apart + _SAME) / len(usual)

    def summed(self, rows: Ints, weights: Floats) -> Floats:
        """(rows,) the likeness to each example times its (k,) weight."""
        return self._of(rows) @ weights.astype(np.float32)

    def _of(self, rows: Ints) -> Floats:
        usual = _usual(self.samples, self.kind)
        usual = usual[usual > _SAME]  # copies of one picture say nothing about the scale
        near = usual[int(_NEAR * len(usual))] if len(usual) else 1
        return np.exp(-_apart(self.samples, self.kind, rows, self.examples) / near)


def _apart(samples: Samples, kind: str, rows: Ints, others: Ints) -> Floats:
    return (1 - samples.directions(rows, kind) @ samples.directions(others, kind).T).clip(min=0)


@lru_cache(maxsize=8)
def _usual(samples: Samples, kind: str) -> Floats:
    """The distances of many pairs, in order."""
    rows = spaced(np.arange(len(samples)), _PAIRED_ROWS)
    return np.sort(_apart(samples, kind, rows[::2], rows[::-1][::2]), axis=None)
