"""One search by example: its covers, the levels around each, and the best matches of all trees."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from boxaudit.boxes import Ints, Mask
from boxaudit.learning.browsing.covers import Cover, find_covers
from boxaudit.learning.browsing.forest import Forest
from boxaudit.learning.browsing.matches import Matches, match

_WIDENING = 2  # a level holds at least this many times the leaves of the one below it


@dataclass(frozen=True, eq=False)
class Level:
    """A node, less the level below it."""

    node: int
    size: int  # all the node's leaves
    negatives: int  # beneath the node
    shown: Ints  # typical unlabelled ones of those it adds, after positives in the first level
    branch: int | None  # the largest node among them, to move down into


@dataclass(frozen=True, eq=False)
class Search:
    """Examples are distinct rows of the forest's samples."""

    forest: Forest
    positives: Ints
    negatives: Ints
    among: Mask  # (n,) the samples that may be shown

    @cached_property
    def covers(self) -> list[Cover]:
        return find_covers(self.forest.trees, self.positives, self.negatives)

    @cached_property
    def matches(self) -> Matches:
        return match(self.forest, self.positives, self.negatives, np.flatnonzero(self._open))

    def results(self, n: int) -> Ints:
        """The n unlabelled samples most like the positives and unlike the negatives, best first."""
        return self.matches.rows[:n] if len(self.positives) else self.positives

    def varied(self, n: int, seed: int = 0) -> Ints:
        """Unlabelled samples to start from."""
        return self.forest.samples.varied(np.flatnonzero(self._open), n, seed)

    def levels(self, name: str, node: int, depth: int, width: int) -> list[Level]:
        """The node, then up to `depth - 1` ever wider ones, each with up to `width` to show."""
        tree, levels = self.forest.trees[name], list[Level]()
        low = high = int(tree.start[node])
        below, wider = -1, node
        while True:
            start, stop = int(tree.start[wider]), int(tree.stop[wider])
            rows = np.concatenate([tree.order[start:low], tree.order[high:stop]])
            rows, above = rows[self._open[rows]], self.up(name, wider, width)
            # A wider level that marks or the filter have left nearly empty joins the next.
            if not levels or len(rows) >= (1 if above is None else width / 2):
                examples = self.positives[tree.holds(node, self.positives) & (not levels)]
                examples = examples[: max(width // 2, width - len(rows))]
                typical = self.forest.representatives(name, rows, width - len(examples))
                negatives = int(tree.holds(wider, self.negatives).sum())
                shown, branch = np.append(examples, typical), self._branch(name, wider, below)
                levels.append(Level(wider, stop - start, negatives, shown, branch))
                below, low, high = wider, start, stop
            if above is None or len(levels) == depth:
                return levels
            wider = above

    def up(self, name: str, node: int, least: int) -> int | None:
        """The nearest ancestor that is much wider, and by `least` leaves; None at the root."""
        tree, above = self.forest.trees[name], node
        wanted = max(tree.size(node) * _WIDENING, tree.size(node) + least)
        while tree.size(above) < wanted and tree.parent[above] >= 0:
            above = int(tree.parent[above])
        return None if tree.size(above) == tree.size(node) else above

    def down(self, name: str, node: int) -> int | None:
        """A much narrower descendant, by way of the most positives or leaves; None at a leaf."""
        tree, below = self.forest.trees[name], node
        while tree.size(below) * _WIDENING > tree.size(node) and tree.size(below) > 1:
            children = tree.children(below)
            rank = np.lexsort((tree.size(children), tree.count(children, self.positives)))
            below = int(children[rank[-1]])
        return None if below == node else below

    def _branch(self, name: str, node: int, below: int) -> int | None:
        """The largest subtree that hangs off the path from `below` up to `node`."""
        if below < 0:
            return None
        tree, path = self.forest.trees[name], [below]
        while path[-1] != node:
            path.append(int(tree.parent[path[-1]]))
        aside = np.setdiff1d(np.concatenate([tree.children(step) for step in path[1:]]), path)
        largest = int(aside[tree.size(aside).argmax()])
        return largest if tree.size(largest) > 1 else None

    @cached_property
    def _open(self) -> Mask:
        open = self.among.copy()
        open[self.positives] = open[self.negatives] = False
        return open
