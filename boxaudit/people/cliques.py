"""Groups in which every two owners share something."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import combinations, islice

import numpy as np
import pandas as pd

from boxaudit.people.network import Network

BOUND = 2_000
"""Groups looked at before a search stops. A dense graph has millions."""


@dataclass(frozen=True, eq=False)
class Cliques:
    """`table` has `owners` and `shared` (lists of names), and `ties`, best first.

    `shared` are the classes that every member has; `ties` is the mean number that two members do.
    """

    table: pd.DataFrame
    found: int
    complete: bool  # false if the search stopped at its bound


def find(network: Network, size: int, *, least: int = 1, best: int = BOUND) -> Cliques:
    """Groups of `size` in which every two owners share `least` classes or more.

    Those that share most come first; among equals, those that share the rarest class. But a group
    that shares just what a better one does waits its turn, or one class would fill the list.
    """
    steps = list(islice(_search(network, size, least), BOUND + 1))
    unique = list(dict.fromkeys(group for group in steps[:BOUND] if group))
    groups = np.array(unique, np.int64).reshape(-1, size)
    shared = network.has[groups].sum(axis=1) == size
    holders = network.evidence.owner_counts[network.labels]
    rarest = np.where(shared, holders, np.inf).min(axis=1, initial=np.inf)
    pairs = network.shared[groups[:, :, None], groups[:, None, :]]
    ties = pairs.sum(axis=(1, 2)) / max(size * (size - 1), 1)
    order = np.lexsort((-ties, rarest, -shared.sum(axis=1)))
    kinds = pd.Series([row.tobytes() for row in shared[order]], dtype=object)
    order = order[np.argsort(kinds.groupby(kinds).cumcount().to_numpy(), kind="stable")][:best]
    owners, labels = np.array(network.owner_names, object), np.array(network.label_names, object)
    table = pd.DataFrame(
        {
            "owners": pd.Series([owners[group].tolist() for group in groups[order]], dtype=object),
            "shared": pd.Series([labels[row].tolist() for row in shared[order]], dtype=object),
            "ties": ties[order],
        }
    )
    return Cliques(table, len(groups), len(steps) <= BOUND)


def _search(network: Network, size: int, least: int) -> Iterator[tuple[int, ...]]:
    """One group a step, or () for a step that found none.

    It starts among the owners of each class, rarest first, so that the groups which share one
    thing are found before the bound.
    """
    import networkx as nx

    graph = nx.from_numpy_array(network.shared >= least)
    circles = sorted((np.flatnonzero(column).tolist() for column in network.has.T), key=len)
    for circle in [*circles, list(graph)]:
        if len(circle) < size:
            continue
        for clique in nx.find_cliques(graph.subgraph(circle).copy()):
            if len(clique) < size:
                yield ()
            yield from combinations(sorted(clique), size)
