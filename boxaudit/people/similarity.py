"""How alike owners are, by their counts of each class."""

import numpy as np

from boxaudit.boxes import Floats, Ints
from boxaudit.people.evidence import Evidence


def cosine(counts: Floats) -> Floats:
    """(n, n) similarity of the rows of (n, classes). An empty row is like nothing: 0."""
    length = np.linalg.norm(counts, axis=1, keepdims=True)
    unit = counts / np.where(length > 0, length, 1)
    return np.minimum(unit @ unit.T, 1)


def likeness_to(evidence: Evidence, owner: int) -> Floats:
    """(owners,) cosine similarity to one owner, without a table of all pairs."""
    (own,) = evidence.matrix("count", np.array([owner]))
    who, label, count = (evidence.held[name].to_numpy() for name in ("owner", "label", "count"))
    n = len(evidence.owners)
    lengths = np.sqrt(np.bincount(who, count**2, n)) * np.linalg.norm(own)
    return np.bincount(who, count * own[label], n) / np.where(lengths > 0, lengths, 1)


def block_order(counts: Floats) -> Ints:
    """The rows in an order that puts like beside like, by average linkage. Empty rows go last."""
    from scipy.cluster import hierarchy

    filled = counts.any(axis=1)
    rows = np.flatnonzero(filled)
    if len(rows) > 2:
        tree = hierarchy.linkage(counts[rows], "average", "cosine", optimal_ordering=True)
        rows = rows[hierarchy.leaves_list(tree)]
    return np.r_[rows, np.flatnonzero(~filled)]
