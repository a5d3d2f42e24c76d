"""Covers: the nodes, of any tree, that hold positive examples and no negative one."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from boxaudit.boxes import Ints
from boxaudit.learning.browsing.trees import Tree


@dataclass(frozen=True)
class Offer:
    """The best node that one tree had for the positives still to be covered."""

    tree: str
    node: int
    positives: int  # newly covered
    unlabelled: int


@dataclass(frozen=True)
class Cover:
    """One choice of the learner."""

    offers: tuple[Offer, ...]  # one a tree, best first

    @property
    def best(self) -> Offer:
        return self.offers[0]


def find_covers(trees: Mapping[str, Tree], positives: Ints, negatives: Ints) -> list[Cover]:
    """Cover every positive: each time the most that are left, then the fewest unlabelled leaves.

    Examples are distinct rows. A tie goes to the earlier tree.
    """
    clean = {}
    for name, tree in trees.items():
        nodes = tree.above(positives)
        nodes = nodes[tree.count(nodes, negatives) == 0]
        clean[name] = nodes, tree.size(nodes) - tree.count(nodes, positives)
    covers, left = [], positives
    while len(left):
        offers = []
        for name, (nodes, unlabelled) in clean.items():
            gain = trees[name].count(nodes, left)
            tied = np.flatnonzero(gain == gain.max())
            at = tied[unlabelled[tied].argmin()]
            offers.append(Offer(name, int(nodes[at]), int(gain[at]), int(unlabelled[at])))
        offers.sort(key=lambda offer: (-offer.positives, offer.unlabelled))
        covers.append(Cover(tuple(offers)))
        left = left[~trees[offers[0].tree].holds(offers[0].node, left)]
    return covers
