"""Where to look next for the totem, and whether the answer is settled.

A hunt keeps nothing of its own: it is read off the review, so colleagues share it and undo works.
"""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from boxaudit.boxes import Ints, Mask
from boxaudit.people.coverage import TRIES, Coverage
from boxaudit.people.evidence import Evidence, Grade, of_label
from boxaudit.review.state import State
from boxaudit.wording import count

DEPTHS = np.array([120, 60, 24, 6])
"""Photos of non-owners to rule out in the first round, for a class 0, 1, 2 or more owners short."""

_SCALE = 8  # in a larger group, each eighth of it counts as one owner short
_THIN_HANDICAP = 2  # owners short that it counts as, to have an owner with no second photo


@dataclass(frozen=True, eq=False)
class Step:
    """Search these photos for this class, with new owners first."""

    label: str
    among: Mask  # (photos,)
    reason: str


@dataclass(frozen=True)
class Hunt:
    size: int
    step: Step | None  # None when no answer could change anything
    rounds: int  # those finished. Each goes twice as deep as the one before
    waiting: int  # classes that the present round has yet to finish with
    fits: tuple[str, ...]  # the classes that fit best by checked boxes, if any has `size` owners
    firm: bool  # each of their owners shows them in two photos
    unknown: tuple[str, ...]  # cannot be searched for, as nothing shows what they look like

    @property
    def paused(self) -> bool:
        """A round is finished, so the answer is worth reading."""
        return self.rounds > 0 or self.step is None

    @property
    def totem(self) -> str | None:
        """The answer, once it is settled."""
        enough = self.step is None or self.rounds >= (1 if self.firm else 2)
        return self.fits[0] if enough and len(self.fits) == 1 else None

    @property
    def verdict(self) -> str:
        owners = count(self.size, "owner")
        if not self.paused:
            return f"Not settled: {count(self.waiting, 'class')} to search."
        if self.totem:
            return f"Settled: {self.totem} has {owners}, and the search found no more."
        if len(self.fits) == 1:
            return f"Not settled: {self.fits[0]} has {owners}, but not all show it twice."
        if self.fits:
            first, second, *others = self.fits
            rest = count(len(others) + 1, "other class", "other classes") if others else second
            return f"Not settled: {first} and {rest} fit equally."
        return f"Not settled: no class has exactly {owners} by checked boxes."


def plan(state: State, evidence: Evidence, size: int) -> Hunt:
    """From the `evidence` of captions and reviewed boxes."""
    coverage, held, classes = Coverage.of(state), evidence.held, len(state.labels)
    label, owner, checked, named = (
        held[name].to_numpy() for name in ("label", "owner", "checked", "named")
    )

    def total(values: Ints | Mask) -> Ints:
        return np.bincount(label, values, classes).astype(np.int64)

    tries, left = coverage.ruled_out(label, owner), coverage.left(label, owner)
    has, everything = checked > 0, np.arange(classes)
    owners = total(has)
    misses = coverage.ruled_out(everything) - total(tries * has)
    unseen = coverage.left(everything) - total(left * has)
    spoken = ~has & (named > 0) & (left > 0)
    once = (checked == 1) & (tries < TRIES) & (left > 0)
    thin = total((checked == 1) & ~once) > 0

    exact = owners == size
    firm = exact & (total(checked == 1) == 0)
    fits = firm if firm.any() else exact
    short = np.ceil((size - owners) * _SCALE / max(size, _SCALE)).astype(np.int64)
    behind = short + _THIN_HANDICAP * thin
    depth = DEPTHS[np.where(fits, 0, behind).clip(0, len(DEPTHS) - 1)]
    rounds = np.floor(np.log2(np.maximum(misses / depth, 0.5))).astype(np.int64) + 1

    # Doubts about single owners take few tiles, so they go before a long search for others.
    by_words = (total(spoken) > 0) & (owners + total(spoken) >= size - 1)
    by_photos = (total(once) > 0) & (short <= 1) & (~thin | fits)
    doubted = by_words | by_photos
    rounds[doubted] = 0
    known = _has_examples(state, evidence)
    live = np.flatnonzero((owners <= size) & known & (doubted | (unseen > 0)))
    fresh = (owners == 0) & (misses < DEPTHS[-1])
    order = np.lexsort((-owners, behind, ~doubted, ~fresh, rounds))
    order = order[np.isin(order, live)]

    def step(at: int) -> Step:
        cells = of_label(held.assign(spoken=spoken, once=once), at)
        if doubted[at] and not fresh[at]:
            whose = cells["owner"][cells["spoken" if by_words[at] else "once"]]
            reason = _doubt(state, whose, by_words[at])
            return Step(state.labels[at], np.isin(state.dataset.photo_owner, whose), reason)
        others = ~np.isin(state.dataset.photo_owner, cells["owner"][cells["checked"] > 0])
        reason = _search(size, owners[at], misses[at], depth[at] * 2 ** rounds[at])
        return Step(state.labels[at], others & coverage.open, reason)

    finished = int(rounds[order[0]]) if len(order) else 0
    return Hunt(
        size,
        step(order[0]) if len(order) else None,
        finished,
        int((rounds[live] == finished).sum()),
        tuple(state.labels[at] for at in np.flatnonzero(fits)),
        bool(firm.any()),
        tuple(state.labels[at] for at in np.flatnonzero(~known)),
    )


def _has_examples(state: State, evidence: Evidence) -> Mask:
    """(labels,) the finder has something to start from."""
    dataset = state.dataset
    sightings = evidence.sightings
    seen = sightings["label"][(sightings["photo"] >= 0) & (sightings["grade"] >= Grade.NAMED)]
    labels = np.r_[seen, dataset.detections.label[state.evidence == 0]]
    shown = np.bincount(labels, minlength=len(state.labels)) > 0
    return shown | pd.Index(state.labels).isin(dataset.references["label"])


def _doubt(state: State, owners: pd.Series, by_words: bool) -> str:
    one = len(owners) == 1
    who = state.dataset.owners[owners.iloc[0]] if one else count(len(owners), "owner")
    if by_words:
        return f"Only words say that {who} {'has' if one else 'have'} it. Does a photo show it?"
    return f"{who} {'shows' if one else 'show'} it only once. Is there a second photo?"


def _search(size: int, owners: int, misses: int, depth: int) -> str:
    if not owners and not misses:
        return "Nobody has searched for it yet. Who has it?"
    question = "Does anybody else have it?" if owners else "Does anybody have it?"
    fit = "Exactly " if owners == size else ""
    return f"{fit}{count(owners, 'owner')} so far. {question} {misses:,} of {depth:,} ruled out."
