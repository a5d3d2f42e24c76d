"""All the trees over one set of pictures."""

from collections.abc import Mapping
from contextlib import ExitStack, suppress
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from filelock import FileLock

from boxaudit.boxes import Ints
from boxaudit.cache import Cache
from boxaudit.errors import InputError
from boxaudit.learning.browsing import trees
from boxaudit.learning.browsing.annotations import Annotation
from boxaudit.learning.browsing.trees import Tree
from boxaudit.learning.pictures import Pictures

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


def visual_trees(samples: Pictures, cache: Cache) -> dict[str, Tree]:
    """A tree for each kind of feature. One process grows it, and the others wait and share it."""
    return {kind: _tree(samples, kind, cache) for kind in _PREFERENCE if kind in samples.groups}


@lru_cache(maxsize=2 * len(_PREFERENCE))
def _tree(samples: Pictures, kind: str, cache: Cache) -> Tree:
    def grow() -> dict[str, Ints]:
        return vars(trees.cluster(samples.directions(np.arange(len(samples)), kind)))

    name = f"tree-{samples.name}-{kind}"
    with ExitStack() as stack:
        with suppress(OSError):  # where the cache cannot be written, each process grows its own
            stack.enter_context(FileLock(cache.folder / f"{name}.lock"))
        return Tree(**cache.get(name, samples.version, grow))
