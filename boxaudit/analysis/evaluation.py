"""The detector against the truth, as the review now has it.

The truth is the supplied one with its corrections. Where none was supplied, it is the reviewed
boxes of the photos marked done, and only those photos are evaluated.
"""

import threading
from functools import partial

import numpy as np

from boxaudit.analysis.coco import Metrics
from boxaudit.analysis.diagnosis import Matches
from boxaudit.analysis.outcomes import Outcomes
from boxaudit.analysis.scorecard import Scorecard
from boxaudit.analysis.scoring import Scored, Scorer
from boxaudit.boxes import Mask
from boxaudit.errors import InputError
from boxaudit.review.review import Review

__all__ = ["Evaluation", "Metrics"]

_SUBSETS = 4  # sets of photos whose results are kept


class Evaluation:
    """Safe to share between threads."""

    def __init__(self, review: Review) -> None:
        self.review = review
        self._lock = threading.Lock()
        self._scorers: dict[tuple[str, bytes | None], Scorer] = {}  # the last used comes last

    def available(self) -> bool:
        """Whether there are predictions, and truth or a done photo to match them against."""
        dataset = self.review.dataset
        return bool(dataset.runs and (dataset.truth is not None or self.review.state().done.any()))

    def metrics(self) -> Metrics:
        """The 12 COCO numbers."""
        return self.scored().metrics()

    def matches(self) -> Matches:
        """Each detection's match and error kind, at IoU 0.5."""
        return self.scored().matches

    def scorecard(
        self, score: float = 0.0, label: str | None = None, photos: Mask | None = None
    ) -> Scorecard:
        """All the tables, at a least score, for all classes or one, in all photos or some."""
        state, scored = self.review.state(), self.scored(photos)
        position = None if label is None else state.label_index(label)
        return Scorecard(
            state, scored.memo(Outcomes, score, position), partial(self.scored, photos)
        )

    def scored(self, photos: Mask | None = None, run: str | None = None) -> Scored:
        """A run, by default the one under review, scored in all photos or in some."""
        dataset, state = self.review.dataset, self.review.state()
        if not dataset.runs:
            raise InputError("There are no predictions to evaluate. Pass --predictions.")
        if run is not None and run not in dataset.runs:
            raise InputError(f"There is no run {run!r}. The runs are: {', '.join(dataset.runs)}.")
        if dataset.truth is None:
            if not state.done.any():
                raise InputError(
                    "There is no truth to evaluate against. Pass --truth, or mark photos done."
                )
            photos = state.done if photos is None else photos & state.done
        elif photos is not None and photos.all():
            photos = None
        name = next(iter(dataset.runs)) if run is None else run
        subset = None if photos is None else photos.tobytes()
        truth = state.reviewed if state.truth is None else state.truth
        if photos is not None:
            truth = truth[photos[truth.photo]]
        return self._scorer(name, subset).score(truth, state.labels)

    def _scorer(self, run: str, subset: bytes | None) -> Scorer:
        with self._lock:
            scorer = self._scorers.pop((run, subset), None) or self._new_scorer(run, subset)
            self._scorers[run, subset] = scorer
            for key in [key for key in self._scorers if key[1] is not None][:-_SUBSETS]:
                self._scorers.pop(key).release()
            return scorer

    def _new_scorer(self, run: str, subset: bytes | None) -> Scorer:
        dataset = self.review.dataset
        if subset is None:
            every = np.ones(len(dataset.photos), bool)
            return Scorer(dataset, run, every, self.review.workspace.cache)
        return Scorer(dataset, run, np.frombuffer(subset, bool), None)
