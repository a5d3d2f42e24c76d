"""How alike samples are to a search's examples, from 0 to 1: by a tree, or by its features."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from boxaudit.boxes import Floats, Ints
from boxaudit.learning.browsing.trees import Tree
from boxaudit.learning.samples import Samples, spaced

_NEAR = 0.02  # the share of pairs whose likeness is 1/e or more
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

    def summed(self, rows: Ints, weights: Floats) -> Floats:
        """(rows,) the likeness to each example times its (k,) weight."""
        return self._of(rows) @ weights.astype(np.float32)

    def _of(self, rows: Ints) -> Floats:
        apart = _apart(self.samples, self.kind, rows, self.examples)
        return np.exp(apart * np.float32(-1 / _near(self.samples, self.kind)))


def _apart(samples: Samples, kind: str, rows: Ints, others: Ints) -> Floats:
    return (1 - samples.directions(rows, kind) @ samples.directions(others, kind).T).clip(min=0)


@lru_cache(maxsize=8)
def _near(samples: Samples, kind: str) -> float:
    rows = spaced(np.arange(len(samples)), _PAIRED_ROWS)
    apart = _apart(samples, kind, rows, rows)
    distinct = apart[apart > 1e-4]  # copies of one picture say nothing about the scale
    return float(np.quantile(distinct, _NEAR)) if len(distinct) else 1.0
