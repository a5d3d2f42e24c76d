"""One run scored against a truth that reviewers keep correcting.

Each result is made from the last: only the photos whose true boxes differ are matched again, and
only their classes are counted again. The difference is found by content, so it is right whatever
led to it. The first result, against the truth as its files have it, is kept in the cache.
"""

import threading
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
import pandas as pd

from boxaudit.analysis.coco import Metrics, Tally
from boxaudit.analysis.diagnosis import Matches
from boxaudit.analysis.matcher import Hits, match
from boxaudit.analysis.pairs import joined
from boxaudit.analysis.ranking import Ranking
from boxaudit.boxes import Boxes, Floats, Ints, Mask
from boxaudit.cache import Arrays, Cache
from boxaudit.dataset import Dataset
from boxaudit.errors import InputError
from boxaudit.ids import Words

T = TypeVar("T")
_VERSION = 1  # of what is cached


@dataclass(frozen=True, eq=False)
class Scored:
    """A run against one truth, in some photos: what every figure of the Metrics page is made of."""

    scorer: "Scorer"
    labels: tuple[str, ...]
    truth: Boxes
    marks: Words  # (truth,) a hash of each true box
    hits: Hits
    tally: Tally
    _memos: dict[Hashable, Any] = field(default_factory=dict)
    _lock: threading.RLock = field(default_factory=threading.RLock)

    @property
    def run(self) -> Boxes:
        return self.scorer.run

    @property
    def ranking(self) -> Ranking:
        return self.scorer.ranking

    @cached_property
    def matches(self) -> Matches:
        return self.scorer.diagnose(self)

    @cached_property
    def positives(self) -> Ints:
        """(classes,) true boxes, crowds apart."""
        return np.bincount(self.truth.label[~self.truth.crowd], minlength=len(self.labels))

    def metrics(self, label: int | None = None) -> Metrics:
        """The 12 COCO numbers, over all classes or of one."""
        if not self.scorer.has_scores:
            raise InputError(
                "The detections have no scores, and AP ranks by score. "
                "Save them with scores (in Ultralytics, save_conf=True)."
            )
        return self.tally.metrics(label)

    def class_ap(self) -> Floats:
        """(2, classes) AP and AP50; NaN without true boxes, or without scores."""
        ap = self.tally.ap[:, 0]
        return np.where(self.scorer.has_scores, [ap.mean(axis=1), ap[:, 0]], np.nan)

    def memo(self, compute: Callable[..., T], *args: Hashable) -> T:
        """`compute(self, *args)`, remembered until the truth changes or other `args` are given."""
        with self._lock:  # a page's panels all ask at once
            known = self._memos.get(compute)
            if known is None or known[0] != args:
                known = self._memos[compute] = args, compute(self, *args)
            return known[1]


class Scorer:
    """Scores one run in a fixed set of photos. Safe to share between threads."""

    def __init__(self, dataset: Dataset, name: str, photos: Mask, cache: Cache | None) -> None:
        """With a `cache`, the photos are all of them and the data set has truth."""
        self.dataset, self.name, self.photos = dataset, name, photos
        self.run = dataset.runs[name]
        self._cache = cache if dataset.signature else None
        self._lock = threading.RLock()
        self._diagnosed: tuple[Scored, Matches] | None = None
        self._first = self._last = self._start()
        self._asked: Boxes | None = self._first.truth  # has the content of `_last.truth`

    @cached_property
    def ranking(self) -> Ranking:
        def rank() -> Arrays:
            return vars(Ranking.of(self.run, self.photos, self.dataset.photo_ids))

        return Ranking(**self._stored("ranking", rank))

    @cached_property
    def by_score(self) -> Ints:
        """The rows of the evaluated detections, highest score first."""

        def sort() -> Arrays:
            return {"row": self.ranking.row[np.argsort(-self.ranking.score, kind="stable")]}

        return self._stored("order", sort)["row"]

    @cached_property
    def has_scores(self) -> bool:
        return not (len(self.run) and np.isnan(self.run.score).all())

    def score(self, truth: Boxes, labels: tuple[str, ...]) -> Scored:
        """The run against these true boxes, which all lie in its photos."""
        with self._lock:
            if truth is not self._asked or labels != self._last.labels:
                self._keep(self._rescored(self._last, truth, labels))
                self._asked = truth
            return self._last

    def release(self) -> None:
        """Let go of the latest results. The scorer still works."""
        with self._lock:
            self._keep(self._first)
            self._asked = self._diagnosed = None

    def diagnose(self, scored: Scored) -> Matches:
        with self._lock:
            earlier, matches = self._diagnosed or (self._first, self._first_matches())
            if earlier is not scored:
                stale = _differ(earlier, scored.truth, scored.marks, "photo", len(self.photos))
                matches = matches.revised(stale, self.run, self.ranking, scored.hits, scored.truth)
            self._diagnosed = scored, matches
            return matches

    def _keep(self, scored: Scored) -> None:
        # Memos refer back to their result, so they would stay until a full garbage collection.
        if scored is not self._last:
            self._last._memos.clear()
        self._last = scored

    def _start(self) -> Scored:
        labels, truth = self.dataset.labels, self.dataset.truth
        if self._cache is None or truth is None:
            empty = Boxes.build()
            return Scored(self, labels, empty, _marks(empty), Hits.none(), Tally.blank(len(labels)))
        hits = Hits(**self._stored("hits", lambda: vars(match(self.run, self.ranking, truth))))

        def count() -> Arrays:
            every = np.ones(len(labels), bool)
            return vars(Tally.blank(0).recounted(every, self.ranking, hits, truth))

        tally = Tally(**self._stored("tally", count))
        return Scored(self, labels, truth, _marks(truth), hits, tally)

    def _first_matches(self) -> Matches:
        first = self._first

        def diagnose() -> Arrays:
            stale = np.bincount(first.truth.photo, minlength=len(self.photos)) > 0
            blank = Matches.without_truth(self.run, self.ranking)
            found = blank.revised(stale, self.run, self.ranking, first.hits, first.truth)
            return {"kind": found.kind, "truth_row": found.truth_row, "overlap": found.overlap}

        return Matches(first.truth, **self._stored("matches", diagnose))

    def _rescored(self, last: Scored, truth: Boxes, labels: tuple[str, ...]) -> Scored:
        marks = _marks(truth)
        photos = _differ(last, truth, marks, "photo", len(self.photos))
        if not photos.any() and labels == last.labels:
            return last
        classes = _differ(last, truth, marks, "label", max(len(labels), len(last.labels)))
        fresh = match(self.run, self.ranking, truth[np.flatnonzero(photos[truth.photo])])
        hits = last.hits.replaced(photos[self.run.photo[self.ranking.row[last.hits.place]]], fresh)
        tally = last.tally.recounted(classes[: len(labels)], self.ranking, hits, truth)
        return Scored(self, labels, truth, marks, hits, tally)

    def _stored(self, part: str, compute: Callable[[], Arrays]) -> Arrays:
        if self._cache is None:
            return compute()
        entry = f"run{list(self.dataset.runs).index(self.name)}-{part}"
        return self._cache.get(entry, f"{_VERSION}:{self.dataset.signature}", compute)


def _marks(truth: Boxes) -> Words:
    word = (truth.id * 2 + truth.crowd).view(np.uint64)
    for column in (joined(truth.photo, truth.label), *truth.xywh.T, truth.area):
        word = pd.util.hash_array(word) ^ column.view(np.uint64)
    return pd.util.hash_array(word)


def _differ(old: Scored, truth: Boxes, marks: Words, column: str, size: int) -> Mask:
    """(size,) the photos, or the classes, whose true boxes are not those of `old`."""
    balance = np.zeros(size, np.uint64)
    np.add.at(balance, getattr(truth, column), marks)
    np.subtract.at(balance, getattr(old.truth, column), old.marks)
    return balance != 0
