"""Hierarchies over samples: grown from vectors by clustering, or from annotations by grouping."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from boxaudit.boxes import Floats, Ints, Mask
from boxaudit.learning.samples import Directions
from boxaudit.rows import blocks

EXACT_SAMPLES = 2500
"""Up to this many are clustered on all their distances. More are first split in two."""

_SPLIT_ROWS = 4000
_SPLIT_ROUNDS = 12


@dataclass(frozen=True, eq=False)
class Tree:
    """Nodes 0 to n - 1 are the n samples. The leaves of any node are one run of `order`."""

    order: Ints  # (n,) samples, so that neighbours are alike
    start: Ints  # (nodes,) where the node's run begins; for a leaf, its place in `order`
    stop: Ints  # (nodes,) where it ends
    parent: Ints  # (nodes,) -1 for the root

    def leaves(self, node: int) -> Ints:
        return self.order[self.start[node] : self.stop[node]]

    def size(self, nodes: Ints | int) -> Ints:
        return self.stop[nodes] - self.start[nodes]

    def children(self, node: int) -> Ints:
        by_parent, parents = self._by_parent
        first, last = np.searchsorted(parents, np.array([node, node + 1], parents.dtype))
        return by_parent[first:last]

    def count(self, nodes: Ints, samples: Ints) -> Ints:
        """(nodes,) how many of these samples lie beneath each node."""
        places = np.sort(self.start[samples])
        return np.searchsorted(places, self.stop[nodes]) - np.searchsorted(
            places, self.start[nodes]
        )

    def holds(self, nodes: Ints | int, samples: Ints) -> Mask:
        """Whether each sample lies beneath a node. The arguments broadcast."""
        places = self.start[samples]
        return (self.start[nodes] <= places) & (places < self.stop[nodes])

    def above(self, nodes: Ints) -> Ints:
        """These nodes and all their ancestors, each once."""
        seen = np.zeros(len(self.parent) + 1, bool)
        seen[-1] = True  # where the root's parent points
        while len(nodes):
            seen[nodes] = True
            nodes = self.parent[nodes]
            nodes = nodes[~seen[nodes]]
        return np.flatnonzero(seen[:-1])

    @cached_property
    def _by_parent(self) -> tuple[Ints, Ints]:
        nodes = np.argsort(self.parent).astype(np.int32)
        return nodes, self.parent[nodes]


def cluster(vectors: Floats | Directions, exact: int = EXACT_SAMPLES) -> Tree:
    """A binary tree over (n, d) vectors, n >= 1, in time and memory about linear in n."""
    n = len(vectors)
    order = np.arange(n, dtype=np.int32)
    start, stop, parent = (np.empty(2 * n - 1, np.int32) for _ in range(3))
    random = np.random.default_rng(0)
    pending, free = [(0, n, -1)], n
    while pending:
        low, high, above = pending.pop()
        rows = order[low:high].copy()
        if len(rows) > exact:
            far = _split(vectors, rows, random)
            order[low:high] = np.concatenate([rows[~far], rows[far]])
            start[free], stop[free], parent[free] = low, high, above
            middle = high - int(far.sum())
            pending += [(low, middle, free), (middle, high, free)]
            free += 1
        else:
            part = _agglomerate(vectors[rows], random)
            nodes = np.concatenate([rows, np.arange(free, free + len(rows) - 1)])
            order[low:high] = rows[part.order]
            start[nodes], stop[nodes] = part.start + low, part.stop + low
            parent[nodes] = np.append(nodes, above)[part.parent]
            free += len(rows) - 1
    return Tree(order, start, stop, parent)


def group(paths: Ints, within: Ints) -> Tree:
    """The tree of (n, depth) codes, n >= 1: samples that begin alike share a node.

    A path ends at its first -1. Inside a group, samples follow the (n,) ranks `within`.
    """
    n = len(paths)
    order = np.lexsort((within, *paths.T[::-1]))
    starts, stops, parents = [np.array([0])], [np.array([n])], [np.array([-1])]
    holder, free = np.full(n, n), n + 1  # by place: the deepest node so far
    edge, going = np.arange(n) == 0, np.ones(n, bool)
    for codes in paths[order].T:
        edge[1:] |= codes[1:] != codes[:-1]
        going &= codes >= 0
        first = np.flatnonzero(edge)
        kept = going[first]
        starts.append(first[kept])
        stops.append(np.append(first[1:], n)[kept])
        parents.append(holder[first[kept]])
        holder = np.where(going, free + (edge & going).cumsum() - 1, holder)
        free += int(kept.sum())
    place = np.argsort(order)
    columns = [order], [place, *starts], [place + 1, *stops], [holder[place], *parents]
    return Tree(*(np.concatenate(column).astype(np.int32) for column in columns))


def _agglomerate(vectors: Floats, random: np.random.Generator) -> Tree:
    from scipy.cluster.hierarchy import leaves_list, linkage
    from scipy.spatial.distance import squareform

    n = len(vectors)
    if n == 1:
        return Tree(*(np.array([value]) for value in (0, 0, 1, -1)))
    # A little noise parts equal samples, which would otherwise form one long chain.
    centred = vectors - vectors.mean(axis=0)
    centred += random.standard_normal(centred.shape, np.float32) * 1e-3 * (centred.std() or 1)
    exact = centred.astype(np.float64)
    squares = np.square(exact).sum(axis=1)
    apart = exact @ (-2 * exact.T)
    apart += squares
    apart += squares[:, None]
    apart = squareform(apart, checks=False)
    merges = linkage(np.sqrt(apart.clip(min=0, out=apart), out=apart), "ward")
    children, order = merges[:, :2].astype(int), leaves_list(merges)
    parent = np.full(2 * n - 1, -1)
    parent[children] = np.arange(n, 2 * n - 1)[:, None]
    leftmost = np.concatenate([np.arange(n), children[:, 0]])
    while (leftmost >= n).any():
        leftmost = leftmost[leftmost]
    start = np.argsort(order)[leftmost]
    return Tree(order, start, start + np.append(np.ones(n), merges[:, 3]).astype(int), parent)


def _split(vectors: Floats | Directions, rows: Ints, random: np.random.Generator) -> Mask:
    """(rows,) two-means, fitted on a sample. Neither side is empty."""
    sample = vectors[random.choice(rows, min(len(rows), _SPLIT_ROWS), replace=False)]
    mean = sample.mean(axis=0)
    sample = sample - mean
    direction, level = np.linalg.eigh(sample.T @ sample).eigenvectors[:, -1], 0.0
    for _ in range(_SPLIT_ROUNDS):
        far = sample @ direction > level
        if far.all() or not far.any():
            break
        near_centre, far_centre = sample[~far].mean(axis=0), sample[far].mean(axis=0)
        direction = far_centre - near_centre
        level = direction @ (far_centre + near_centre) / 2
    along = np.concatenate([vectors[rows[block]] @ direction for block in blocks(len(rows))])
    far = along > level + mean @ direction
    return far if 0 < far.sum() < len(rows) else np.arange(len(rows)) >= len(rows) // 2
