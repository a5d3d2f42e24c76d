"""The engine behind the People page and `Audit.totems`."""

from collections.abc import Iterable
from functools import lru_cache

import pandas as pd

from boxaudit.people import evidence, mentions, totems
from boxaudit.people.evidence import Evidence
from boxaudit.people.mentions import Reading
from boxaudit.people.synonyms import synonyms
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

    def reading(self, state: State | None = None) -> Reading:
        """What the captions and free texts say, with the synonyms in force."""
        state = state or self.review.state()
        return self._read(state.labels, synonyms(state))

    def mentions(self, state: State | None = None) -> pd.DataFrame:
        """photo, text, owner, label, certain, start, end: see `Reading`. Do not write to it."""
        return self.reading(state).mentions

    def evidence(self, source: Source = "reviewed", score: float = 0) -> Evidence:
        """Who has what. `score` is the least score of a detection."""
        state, sources = self.review.state(), evidence.checked_sources(source)
        score = score if "detections" in sources else 0

        def gather() -> Evidence:
            said = self.mentions(state) if "captions" in sources else None
            return evidence.gather(state, said, sources, score)

        return state.memo(("evidence", sources, score), gather)

    def totems(self, size: int = 8, source: Source = "reviewed", score: float = 0) -> pd.DataFrame:
        """Classes by how well they fit "shared by `size` owners": see `totems.rank`."""
        return totems.rank(self.evidence(source, score), totems.checked_size(size))
