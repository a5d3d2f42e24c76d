"""The engine behind the People page and `Audit.totems`."""

import threading
from collections.abc import Iterable, Sequence
from functools import lru_cache

import numpy as np
import pandas as pd

from boxaudit import limits
from boxaudit.errors import InputError
from boxaudit.people import evidence, mentions, network, totems
from boxaudit.people.evidence import Evidence
from boxaudit.people.hunt import Hunt, plan
from boxaudit.people.mentions import Reading
from boxaudit.people.missed import Missed, missed
from boxaudit.people.network import Network
from boxaudit.people.similarity import cosine
from boxaudit.people.synonyms import synonyms
from boxaudit.review.filter import Filter
from boxaudit.review.review import Review
from boxaudit.review.state import State

Source = str | Iterable[str]


class People:
    """Answers about owners, at the latest revision. A source is one or more of `SOURCES`."""

    def __init__(self, review: Review) -> None:
        self.review = review
        # Verdicts do not change what the texts say, so a reading outlives revisions.
        self._read = lru_cache(maxsize=2)(
            lambda labels, words: mentions.read(
                review.dataset, labels, words, review.workspace.cache
            )
        )
        self._reading = threading.Lock()
        self._rank = lru_cache(maxsize=2)(totems.rank)

    def reading(self, state: State | None = None) -> Reading:
        """What the captions and free texts say, with the synonyms in force."""
        state = state or self.review.state()
        with self._reading:  # a page's panels all ask at once, and one reading does for them
            return self._read(state.labels, synonyms(state))

    def mentions(self, state: State | None = None) -> pd.DataFrame:
        """photo, text, owner, label, certain, start, end: see `Reading`. Do not write to it."""
        return self.reading(state).mentions

    def evidence(self, source: Source = "reviewed", score: float = 0) -> Evidence:
        """Who has what. `score` is the least score of a detection."""
        return self._evidence(self.review.state(), evidence.checked_sources(source), score)

    def _evidence(self, state: State, sources: tuple[str, ...], score: float) -> Evidence:
        def gather(sources: tuple[str, ...], score: float) -> Evidence:
            said = self.mentions(state) if "captions" in sources else None
            return evidence.gather(state, said, sources, score)

        # Only the last few: each can take tens of megabytes, and a slider asks for many.
        recent = state.memo("evidence", lambda: lru_cache(maxsize=3)(gather))
        return recent(sources, score if "detections" in sources else 0)

    def totems(self, size: int = 8, source: Source = "reviewed", score: float = 0) -> pd.DataFrame:
        """Classes by how well they fit "shared by `size` owners": see `totems.rank`."""
        return self._rank(self.evidence(source, score), totems.checked_size(size)).copy()

    def hunt(self, size: int = 8) -> Hunt:
        """The next step of a search for the totem, and whether its answer is settled."""
        state = self.review.state()
        found = self._evidence(state, ("captions", "reviewed"), 0)
        return plan(state, found, totems.checked_size(size))

    def network(
        self,
        size: int = 8,
        source: Source = "reviewed",
        score: float = 0,
        *,
        common: float = 1,
        label: str | None = None,
        owners: Sequence[str] = (),
    ) -> Network:
        """Who has what, as far as it fits on a screen: see `network.relevant_part`."""
        found = self.evidence(source, score)
        ranking = self._rank(found, totems.checked_size(size))
        return network.relevant_part(
            found,
            pd.Index(found.labels).get_indexer(pd.Index(ranking["label"])),
            common=common,
            label=None if label is None else self.review.state().label_index(label),
            owners=found.positions(owners).tolist(),
        )

    def similarity(self, source: Source = "reviewed", score: float = 0) -> pd.DataFrame:
        """The cosine similarity of every two owners' counts of each class."""
        found = self.evidence(source, score)
        if len(found.owners) > limits.PAIRED_OWNERS:
            raise InputError(
                f"A table of every two owners is made for {limits.PAIRED_OWNERS:,} owners at most, "
                f"and there are {len(found.owners):,}. Use the table of evidence instead."
            )
        counts = found.matrix("count", np.arange(len(found.owners)))
        return pd.DataFrame(cosine(counts), pd.Index(found.owners, name="owner"), found.owners)

    def missed(self, filter: Filter | None = None) -> Missed:
        """Photos whose caption names a class that no box shows."""
        state = self.review.state()
        return missed(state, self.mentions(state), filter or Filter())
