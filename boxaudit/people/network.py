"""The part of the evidence that fits on a screen, as a graph of owners and classes."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from boxaudit.boxes import Floats, Ints, Mask
from boxaudit.people.evidence import Evidence
from boxaudit.people.similarity import likeness_to

MOST_OWNERS, MOST_CLASSES = 50, 48


@dataclass(frozen=True, eq=False)
class Network:
    """`owners` and `labels` are ascending positions; `common` are the classes that were hidden."""

    evidence: Evidence
    owners: Ints
    labels: Ints
    common: Ints

    @property
    def owner_names(self) -> list[str]:
        return [self.evidence.owners[owner] for owner in self.owners]

    @property
    def label_names(self) -> list[str]:
        return [self.evidence.labels[label] for label in self.labels]

    @property
    def is_partial(self) -> bool:
        """Whether owners or classes were left out for want of room."""
        classes = int(np.count_nonzero(self.evidence.owner_counts)) - len(self.common)
        return len(self.owners) < len(self.evidence.owners) or len(self.labels) < classes

    def matrix(self, column: str) -> Floats:
        """(owners, labels) one column of the evidence's cells."""
        return self.evidence.matrix(column, self.owners)[:, self.labels]

    @cached_property
    def weight(self) -> Floats:
        """(owners, labels) how well each is evidenced; 0 where the owner lacks the class."""
        return self.matrix("weight")

    @cached_property
    def has(self) -> Mask:
        """(owners, labels)"""
        return self.weight > 0

    @cached_property
    def shared(self) -> Ints:
        """(owners, owners) how many of the classes two owners both have; 0 on the diagonal."""
        both = self.has.astype(np.int64) @ self.has.T
        np.fill_diagonal(both, 0)
        return both


def relevant_part(
    evidence: Evidence,
    ranked: Ints,
    *,
    common: float = 1,
    label: int | None = None,
    owners: Sequence[int] = (),
) -> Network:
    """Everything if it fits, else the best `ranked` classes and their owners.

    Classes that more than the share `common` of all owners have are hidden. A chosen `label` is
    always there, and so are chosen `owners`; if that changes the part, it is built around them.
    """
    hidden = (evidence.owner_counts[ranked] > common * len(evidence.owners)) & (ranked != label)
    labels, hidden_labels = ranked[~hidden], np.sort(ranked[hidden])
    usual = Network(evidence, *_fitting(evidence, labels, ()), hidden_labels)
    its_owners = evidence.owners_of(label) if label is not None else ()
    wanted = pd.unique(np.r_[owners, its_owners].astype(np.int64))[:MOST_OWNERS]
    if np.isin(wanted, usual.owners).all() and (label in usual.labels or label not in labels):
        return usual
    if label is None:
        alike = np.argsort(-likeness_to(evidence, owners[0]), kind="stable")
        wanted = np.r_[wanted, alike[: MOST_OWNERS // 3]]
    theirs = evidence.matrix("count", wanted[:1]).sum(axis=0) > 0
    labels = labels[np.lexsort((~theirs[labels], labels != label))]
    return Network(evidence, *_fitting(evidence, labels, wanted.tolist()), hidden_labels)


def _fitting(evidence: Evidence, labels: Ints, first: Sequence[int]) -> tuple[Ints, Ints]:
    """The `first` owners, then each class's in turn; and the first classes that they have."""
    owners = np.arange(len(evidence.owners))
    if len(owners) > MOST_OWNERS:
        holders = [evidence.owners_of(label)[:MOST_OWNERS] for label in labels[:MOST_CLASSES]]
        in_turn = np.concatenate([np.array(first, np.int64), *holders, owners])
        owners = np.sort(pd.unique(in_turn)[:MOST_OWNERS])
        labels = labels[evidence.matrix("count", owners)[:, labels].any(axis=0)]
    return owners, np.sort(labels[:MOST_CLASSES])
