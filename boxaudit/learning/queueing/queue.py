"""The review queue: which detections to look at next, why, and how many real ones are left."""

from __future__ import annotations

import threading
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from boxaudit.analysis.estimates import Estimate
from boxaudit.boxes import Floats, Ints, Mask
from boxaudit.errors import InputError
from boxaudit.learning.queueing import alike, appearance, captions, layout
from boxaudit.learning.queueing.alike import Alike
from boxaudit.learning.queueing.learner import Learner
from boxaudit.learning.queueing.model import Model
from boxaudit.learning.queueing.templates import Sight
from boxaudit.review import edits
from boxaudit.review.facts import VERDICT_NAMES
from boxaudit.wording import percent

if TYPE_CHECKING:
    from boxaudit.dataset import Dataset
    from boxaudit.features.features import Features
    from boxaudit.features.index import Index
    from boxaudit.people.mentions import Reading
    from boxaudit.people.people import People
    from boxaudit.review.review import Review
    from boxaudit.review.state import State

ORDERS = ("real", "wrong", "unsure")
LEAST_VERDICTS = 48
"""Before so many, the model rests on its prior weights, and nothing is counted from it."""

_RULES = 3  # raise it when a cached clue changes


@dataclass(frozen=True, eq=False)
class _Lesson:
    """A model, and all that it was made from."""

    features: Features | None
    reading: Reading
    evidence: Ints
    learner: Learner
    model: Model
    probabilities: Floats


class Queue:
    """Every answer follows from the review's state and the index, so all workers agree."""

    def __init__(self, review: Review, index: Index, people: People) -> None:
        self.review = review
        self.index = index
        self._people = people
        self._learning = threading.RLock()
        self._last: _Lesson | None = None

    def next(self, n: int, mask: Mask, order: str = "real") -> pd.DataFrame:
        """The first n unreviewed detections of the mask, with `probability` and `reason`."""
        state, lesson = self._now()
        rows = _rank(lesson, mask & state.waiting, order, n)
        reasons = pd.array(_reasons(lesson, rows, order), "str")
        table = detection_table(state, rows)
        return table.assign(probability=lesson.probabilities[rows], reason=reasons)

    def rank(self, mask: Mask, order: str, n: int) -> Ints:
        """The first n rows of the mask, whatever their verdicts."""
        return _rank(self._now()[1], mask, order, n)

    def reasons(self, rows: Ints, order: str | None = None) -> list[str]:
        """A few words on why each detection stands early in an order, or else where it does."""
        return _reasons(self._now()[1], rows, order)

    def probabilities(self) -> Floats:
        """(detections,) the chance of being real: exactly 0 or 1 for those that were looked at."""
        return self._now()[1].probabilities

    def guesses(self) -> Floats:
        """(detections,) chances by the likeliest weights alone, for when a miss costs little."""
        return self._now()[1].model.probabilities(cautious=False)

    def real_left(self, mask: Mask) -> Estimate | None:
        """Real detections among the mask's unreviewed ones. None while too little is known."""
        if np.count_nonzero(self.review.state().evidence) < LEAST_VERDICTS:
            return None
        state, lesson = self._now()
        waiting = mask & state.waiting
        return lesson.model.total(lesson.probabilities, waiting)

    def like(self, ids: edits.Ids, mask: Mask) -> Alike:
        """The mask's unreviewed detections that resemble these and are probably wrong too."""
        with self._learning:
            state, lesson = self._now()
            boxes = state.dataset.detections
            given = boxes.rows_of(list(edits.records_of(state, ids)))
            given, supposed = given[given >= 0], state.evidence.copy()
            supposed[given] = -1
            chance = lesson.learner.fit(supposed).probabilities()
        waiting = mask & state.waiting
        return alike.find(boxes, lesson.learner.vectors, given, waiting, chance)

    def prepare(self) -> None:
        """Put the clues into the cache, so that no reviewer waits for them."""
        self._learner(self.index.features(), self._people.reading())

    def _now(self) -> tuple[State, _Lesson]:
        """Threads that ask after one decision wait for the first of them, and share its answer."""
        with self._learning:
            state, features, last = self.review.state(), self.index.features(), self._last
            reading = self._people.reading(state)
            if last and last.features is features and last.reading is reading:
                if last.evidence is state.evidence or np.array_equal(last.evidence, state.evidence):
                    return state, last
                learner = last.learner
            else:
                learner = self._learner(features, reading)
            model = learner.fit(state.evidence)
            chance = np.where(state.evidence != 0, state.evidence > 0, model.probabilities())
            chance.flags.writeable = False
            self._last = _Lesson(features, reading, state.evidence, learner, model, chance)
            return state, self._last

    def _learner(self, features: Features | None, reading: Reading) -> Learner:
        dataset, cache = self.review.dataset, self.review.workspace.cache
        key = f"{_RULES}-{dataset.signature}-{run_key(dataset)}"
        measured = {
            **cache.get("queue-layout", key, lambda: layout.measure(dataset)),
            **captions.measure(dataset, reading.mentions),
        }
        if features:
            # Its many small products take ten times as long on BLAS threads when a core is busy.
            with threadpool_limits(1):
                measured |= cache.get(
                    "queue-appearance",
                    f"{key}-{features.key}",
                    lambda: appearance.measure(dataset, Sight.of(features)),
                )
        return Learner(dataset, measured)


def _rank(lesson: _Lesson, mask: Mask, order: str, n: int) -> Ints:
    if order not in ORDERS:
        raise InputError(f"An order is one of: {', '.join(ORDERS)}.")
    rows = np.flatnonzero(mask)
    chance = lesson.probabilities[rows]
    key = -chance if order == "real" else chance if order == "wrong" else abs(chance - 0.5)
    return rows[smallest(key, checked_count(n))]


def _reasons(lesson: _Lesson, rows: Ints, order: str | None) -> list[str]:
    chance = lesson.probabilities[rows]
    if order == "unsure":
        return [f"{percent(share)} likely real" for share in chance.tolist()]
    against = np.full(len(rows), order == "wrong") if order else chance < 0.5
    return lesson.model.reasons(rows, against)


def smallest(keys: Floats | Ints, n: int) -> Ints:
    """Positions of the n smallest keys. Ties keep their order, so that pages do not overlap."""
    keys = np.where(np.isnan(keys), np.inf, keys)
    bound = np.partition(keys, n - 1)[n - 1] if 0 < n < len(keys) else np.inf
    near = np.flatnonzero(keys <= bound)
    return near[np.argsort(keys[near], kind="stable")[:n]]


def run_key(dataset: Dataset) -> int:
    """Names the detections under review."""
    return int(np.bitwise_xor.reduce(dataset.detections.id))


def checked_count(n: int) -> int:
    if not isinstance(n, int | np.integer) or n < 0:
        raise InputError(f"The number of detections must be a whole number, 0 or more, not {n!r}.")
    return int(n)


def detection_table(state: State, rows: Ints) -> pd.DataFrame:
    """These rows of `Audit.detections`."""
    dataset = state.dataset
    table = dataset.detections[rows].frame(dataset.photos["image"], dataset.labels)
    return table.assign(verdict=pd.Index(VERDICT_NAMES).take(state.verdict[rows]))
