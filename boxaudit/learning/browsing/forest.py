"""All the trees over one set of pictures."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from boxaudit.boxes import Ints
from boxaudit.cache import Cache
from boxaudit.errors import InputError
from boxaudit.learning.browsing import trees
from boxaudit.learning.browsing.annotations import Annotation
from boxaudit.learning.browsing.trees import Tree
from boxaudit.learning.pictures import Pictures
from boxaudit.learning.samples import Directions

_PREFERENCE = ("backbone", "colour", "texture", "components")


@dataclass(frozen=True, eq=False)
class Forest:
    samples: Pictures
    trees: Mapping[str, Tree]  # by kind of feature, the most telling first; then by annotation
    annotations: Mapping[str, Annotation]

    @classmethod
    def of(
        cls, samples: Pictures, visual: Mapping[str, Tree], annotations: Mapping[str, Annotation]
    ) -> "Forest":
        """The visual trees, joined by one for each annotation, whose groups are sorted by looks."""
        ranks = next(iter(visual.values())).start[: len(samples)]
        grouped = {name: trees.group(one.paths, ranks) for name, one in annotations.items()}
        return cls(samples, {**visual, **grouped}, annotations)

    def locate(self, address: str) -> tuple[str, int]:
        """The tree and node of an address such as "colour:4410"."""
        name, _, node = address.partition(":")
        known = name in self.trees and node.isdecimal() and len(node) < 12
        if not known or int(node) >= len(self.trees[name].parent):
            raise InputError("That part of a tree is gone. Search again on the Browse page.")
        return name, int(node)

    def terms(self, name: str, node: int) -> list[str]:
        """What the samples of an annotation's node have in common. Other nodes have no terms."""
        if name not in self.annotations:
            return []
        annotation, leaves = self.annotations[name], self.trees[name].leaves(node)
        first, last = annotation.paths[leaves[[0, -1]]]
        shared = np.logical_and.accumulate((first == last) & (first >= 0))
        return annotation.terms[first[shared]].tolist()

    def representatives(self, name: str, rows: Ints, n: int) -> Ints:
        """n typical samples, one from each stretch of rows that are in the tree's order."""
        return self.samples.typical(rows, n, name if name in self.samples.groups else None)


@lru_cache(maxsize=2)
def visual_trees(samples: Pictures, cache: Cache) -> dict[str, Tree]:
    """A tree for each kind of feature."""
    return {kind: load_tree(samples, kind, cache) for kind in _PREFERENCE if kind in samples.groups}


def load_tree(samples: Pictures, kind: str, cache: Cache) -> Tree:
    """The tree of one kind of feature. If the cache lacks it, it is grown and stored."""

    def grow() -> dict[str, Ints]:
        return vars(trees.cluster(Directions(samples, kind)))

    return Tree(**cache.get(f"tree-{samples.name}-{kind}", samples.version, grow))
