"""Who has which class, on the word of the chosen sources.

The unit is a *sighting*: one class in one photo or free text, however many boxes or words show it.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import cached_property

import numpy as np
import pandas as pd

from boxaudit.boxes import Floats, Ints, Mask
from boxaudit.errors import InputError
from boxaudit.people.coverage import Coverage
from boxaudit.people.mentions import text_owners
from boxaudit.review.filter import Filter
from boxaudit.review.state import State

SOURCES = ("captions", "detections", "reviewed", "truth")
_DOUBT_AFTER_WORDS, _DOUBT_AFTER_DETECTION = 0.5, 0.75


class Grade(IntEnum):
    """The best that can be said for a sighting."""

    CANDIDATE = 0  # a word that may mean this class, and makes nobody an owner
    UNREVIEWED = 1  # a detection that nobody has looked at
    NAMED = 2  # words that name this class alone
    CHECKED = 3  # a true box, or one that a reviewer has seen


@dataclass(frozen=True, eq=False)
class Evidence:
    """`sightings` has `photo` (row, or -1 for a free text), `owner`, `label`, `grade`, `count`.

    `cells` sums them for each `owner` and `label`: `count`, the sightings of each grade as
    `checked`, `named`, `unreviewed` and `candidate`, and their `weight`. Both are sorted by class,
    then owner, as positions in `labels` and `owners`. A count is of boxes, or 1 for words alone.
    """

    sources: tuple[str, ...]
    owners: tuple[str, ...]
    labels: tuple[str, ...]
    sightings: pd.DataFrame
    cells: pd.DataFrame

    @cached_property
    def held(self) -> pd.DataFrame:
        """The cells that rest on more than candidates: this owner has this class."""
        has = self.cells["count"].to_numpy() > 0
        return self.cells if has.all() else self.cells[has]

    @cached_property
    def owner_counts(self) -> Ints:
        """(labels,) how many owners have each class."""
        return np.bincount(self.held["label"], minlength=len(self.labels))

    def owners_of(self, label: int) -> Ints:
        """Who has a class."""
        return of_label(self.held, label)["owner"].to_numpy()

    def positions(self, owners: Sequence[str]) -> Ints:
        """Where each of these owners, who must exist, stands in `owners`."""
        if unknown := set(owners).difference(self.owners):
            raise InputError(f"There is no owner {unknown.pop()!r}.")
        return np.array([self.owners.index(owner) for owner in owners], np.int64)

    def shared_by(self, owners: Ints) -> Ints:
        """The classes that all of these owners have, rarest first."""
        labels = np.flatnonzero(self.matrix("count", owners).all(axis=0))
        return labels[np.argsort(self.owner_counts[labels], kind="stable")]

    def matrix(self, column: str, owners: Ints) -> Floats:
        """(len(owners), labels) one column of `cells`, with 0 where there is no cell."""
        place = np.full(len(self.owners), -1)
        place[owners] = np.arange(len(owners))
        row = place[self.cells["owner"].to_numpy()]
        at = np.flatnonzero(row >= 0)
        table = np.zeros((len(owners), len(self.labels)))
        table[row[at], self.cells["label"].to_numpy()[at]] = self.cells[column].to_numpy()[at]
        return table

    def table(self) -> pd.DataFrame:
        """`cells` with names in place of positions."""
        return self.cells.assign(
            owner=pd.Index(self.owners, dtype="str").take(self.cells["owner"]),
            label=pd.Index(self.labels, dtype="str").take(self.cells["label"]),
        )


def of_label(table: pd.DataFrame, label: int) -> pd.DataFrame:
    """One class's rows of `sightings`, `cells` or `held`."""
    start, stop = np.searchsorted(table["label"].to_numpy(), [label, label + 1])
    return table.iloc[start:stop]


def checked_sources(source: str | Iterable[str]) -> tuple[str, ...]:
    """One source or several, in the order of `SOURCES`."""
    chosen = {source} if isinstance(source, str) else set(source)
    if unknown := chosen - set(SOURCES):
        raise InputError(f"There is no source {unknown.pop()!r}. Choose from {', '.join(SOURCES)}.")
    return tuple(name for name in SOURCES if name in chosen)


def gather(
    state: State, mentions: pd.DataFrame | None, sources: tuple[str, ...], score: float
) -> Evidence:
    """The evidence of these sources, less what reviewers have rejected or ruled out.

    `mentions` is needed for captions. `score` is the least score of a detection.
    """
    keys = Keys(state)
    reviewed = keys.of(state.reviewed.photo, state.reviewed.label)
    ruled_out = keys.of(*state.dismissed.T)
    parts: list[tuple[Ints, Grade]] = []
    if "detections" in sources:
        boxes = state.dataset.detections
        stands = Filter(score=score).detections(state) & ~state.eliminated
        found = keys.of(boxes.photo[stands], boxes.label[stands])
        parts.append((found[~np.isin(found, np.setdiff1d(ruled_out, reviewed))], Grade.UNREVIEWED))
    if "reviewed" in sources:
        parts.append((reviewed, Grade.UNREVIEWED))  # those that were looked at are raised below
    if "truth" in sources:
        if state.truth is None:
            raise InputError("There is no truth to take as evidence. Pass --truth.")
        parts.append((keys.of(state.truth.photo, state.truth.label), Grade.CHECKED))
    if mentions is not None:
        said = keys.of_mentions(mentions)
        stands = np.isin(said, reviewed) | ~closed(state, mentions)
        certain = mentions["certain"].to_numpy() & ~_unfounded(state, mentions)
        parts += [(said[stands & certain], Grade.NAMED), (said[stands & ~certain], Grade.CANDIDATE)]

    key, grade, count = _merged(parts)
    seen = _rows_among(key, reviewed[state.reviewed_looked])
    grade[seen], count[seen] = Grade.CHECKED, np.maximum(count[seen], 1)
    photo, owner, label = keys.split(key)
    columns = {"photo": photo, "owner": owner, "label": label, "grade": grade, "count": count}
    if (owner < 0).any():
        columns = {name: column[owner >= 0] for name, column in columns.items()}
    sightings = pd.DataFrame(columns, copy=False)
    return Evidence(sources, state.dataset.owners, state.labels, sightings, _cells(sightings))


def closed(state: State, mentions: pd.DataFrame) -> Mask:
    """(mentions,) a reviewer has dismissed the class in the photo, or marked the photo done."""
    keys = Keys(state)
    dismissed = np.isin(keys.of_mentions(mentions), keys.of(*state.dismissed.T))
    return dismissed | np.append(state.done, False)[mentions["photo"].to_numpy()]


def _unfounded(state: State, mentions: pd.DataFrame) -> Mask:
    """(mentions,) in a free text, which cannot be dismissed, of an owner searched in vain."""
    photo, label, owner = (mentions[name].to_numpy() for name in ("photo", "label", "owner"))
    free = (photo < 0) & (owner >= 0)
    free[free] = Coverage.of(state).in_vain(label[free], owner[free])
    return free


class Keys:
    """One whole number for a class in a photo or free text. They sort by class, then by owner."""

    def __init__(self, state: State) -> None:
        dataset = state.dataset
        owner = np.r_[dataset.photo_owner, text_owners(dataset)]
        self._photos = len(dataset.photos)
        self._bits = len(owner).bit_length()
        order = np.argsort(owner, kind="stable")
        self._photo, self._owner = np.where(order < self._photos, order, -1), owner[order]
        self._rank = np.empty_like(order)
        self._rank[order] = np.arange(len(order))

    def of(self, photo: Ints, label: Ints) -> Ints:
        return label.astype(np.int64) << self._bits | self._rank[photo]

    def of_mentions(self, mentions: pd.DataFrame) -> Ints:
        row = np.where(mentions["photo"] >= 0, mentions["photo"], self._photos + mentions["text"])
        return self.of(row, mentions["label"].to_numpy())

    def split(self, keys: Ints) -> tuple[Ints, Ints, Ints]:
        """Photo, owner and label."""
        rank = keys & (1 << self._bits) - 1
        return self._photo[rank], self._owner[rank], keys >> self._bits


def _merged(parts: list[tuple[Ints, Grade]]) -> tuple[Ints, Ints, Ints]:
    """Each key once, with its best grade and the most boxes that any one source gives it."""
    unique = [np.unique(keys, return_counts=True) for keys, _ in parts]
    key = np.concatenate([np.empty(0, np.int64), *(keys for keys, _ in unique)])
    key.sort(kind="stable")
    key = key[_starts(key)]
    grade, count = np.zeros(len(key), np.int8), np.zeros(len(key), np.int64)
    for (keys, boxes), (_, worth) in zip(unique, parts, strict=True):
        rows = np.s_[:] if len(keys) == len(key) else np.searchsorted(key, keys)
        grade[rows] = np.maximum(grade[rows], worth.value)
        count[rows] = np.maximum(count[rows], boxes * (worth != Grade.CANDIDATE))
    return key, grade, count


def _cells(sightings: pd.DataFrame) -> pd.DataFrame:
    owner, label, grade, count = (
        sightings[name].to_numpy() for name in ("owner", "label", "grade", "count")
    )
    first = _starts(owner) | _starts(label)
    cell, n = first.cumsum() - 1, int(first.sum())
    graded = np.bincount(grade * np.int64(n) + cell, minlength=len(Grade) * n)
    candidate, unreviewed, named, checked = graded.reshape(len(Grade), n)
    # However much there is of it, what nobody has checked weighs less than one checked photo.
    doubt = np.exp(named * np.log(_DOUBT_AFTER_WORDS) + unreviewed * np.log(_DOUBT_AFTER_DETECTION))
    columns = {
        "owner": owner[first],
        "label": label[first],
        "count": np.bincount(cell, count, n).astype(np.int64),
        "checked": checked,
        "named": named,
        "unreviewed": unreviewed,
        "candidate": candidate,
        "weight": checked + np.minimum(1 - doubt, 0.99),
    }
    return pd.DataFrame(columns, copy=False)


def _starts(values: Ints) -> Mask:
    """Where each run of equal values begins."""
    starts = np.ones(len(values), bool)
    starts[1:] = values[1:] != values[:-1]
    return starts


def _rows_among(ascending: Ints, wanted: Ints) -> Ints:
    """The rows of those wanted values that are there."""
    rows = np.searchsorted(ascending, wanted)
    return rows[rows < np.searchsorted(ascending, wanted, side="right")]
