"""The detector's precision, from random samples that people review.

A draw splits the detections in two. Those already seen are counted exactly, however they were
chosen. The rest are sampled in strata of the queue's probability, which decides only how narrow
the interval is, never whether it holds.
"""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import TYPE_CHECKING

import msgspec
import numpy as np
import pandas as pd

from boxaudit.analysis import estimates
from boxaudit.analysis.estimates import Estimate
from boxaudit.analysis.pairs import stable_order
from boxaudit.boxes import Floats, Ints
from boxaudit.errors import InputError
from boxaudit.learning.queueing.queue import checked_count, detection_table, run_key
from boxaudit.review import edits, facts
from boxaudit.wording import count

if TYPE_CHECKING:
    from boxaudit.learning.queueing.queue import Queue
    from boxaudit.review.review import Review, Reviewer
    from boxaudit.review.state import State

KIND = "spot check"  # key: a random number; value: a `Draw`
_STRATA = 4
_LEAST_SPREAD = 0.1  # a stratum is sampled as if at least 1% of it would surprise the model


@dataclass(frozen=True)
class Precision(Estimate):
    """The share of detections that are real. With no checks: NaN, within what is certain."""

    checks: int  # reviewed detections of the random samples on which the estimate rests


class Draw(msgspec.Struct, frozen=True):
    """One sample, as it is stored."""

    run: int  # names the detections that it was drawn from
    seen: list[int]  # ids that had been looked at, and so could not be drawn
    sizes: dict[str, list[int]]  # class -> detections in each stratum
    chances: list[float]  # inclusion probability in each stratum
    ids: list[int]  # the sample, in random order
    strata: list[int]  # of each in the sample


class SpotCheck:
    """Draws samples into the review log, and estimates from those that it finds there."""

    def __init__(self, review: Review, queue: Queue) -> None:
        self._review = review
        self._queue = queue

    def draw(self, reviewer: Reviewer, n: int, seed: int | None = None) -> pd.DataFrame:
        """Draw n detections that nobody has looked at, or all if fewer are left."""
        if not checked_count(n):
            raise InputError("A spot check needs at least 1 detection.")
        try:
            random = np.random.default_rng(seed)
        except (TypeError, ValueError) as error:
            raise InputError("A seed is a whole number, 0 or more.") from error
        # Learning can take a while, so it is done before the log is locked.
        probabilities = self._queue.guesses()
        decision = self._review.decide(reviewer, lambda s: _plan(s, probabilities, n, random))
        state = self._review.state()
        made = [f for f in state.facts(KIND).values() if decision and f.decision == decision.number]
        ids = made[0].value["ids"] if made else []
        return detection_table(state, state.dataset.detections.rows_of(ids))

    def pending(self) -> Ints:
        """Rows that were drawn and that nobody has looked at, in the order to review them."""
        state = self._review.state()
        rows = state.dataset.detections.rows_of([id for draw in _draws(state) for id in draw.ids])
        return pd.unique(rows[state.evidence[rows] == 0])

    def precision(self, label: str | None = None) -> Precision:
        """The precision of all detections, or of one class's, with a 95% interval."""
        state = self._review.state()
        return state.memo(("precision", label), lambda: _precision(state, label))


def stratify(probabilities: Floats, n: int) -> tuple[Ints, Floats]:
    """Each detection's stratum, and each stratum's inclusion probability in a sample of n."""
    spread = np.hypot(np.sqrt(probabilities * (1 - probabilities)), _LEAST_SPREAD)
    order = np.argsort(probabilities)
    # Strata with equal sums of spread get equal shares of the sample under Neyman's allocation.
    before = np.cumsum(spread[order]) - spread[order]
    stratum = np.empty(len(order), np.int64)
    stratum[order] = before * (_STRATA / spread.sum())
    sizes = np.bincount(stratum, minlength=_STRATA)
    spreads = np.bincount(stratum, spread, _STRATA) / np.maximum(sizes, 1)
    return stratum, estimates.inclusion_probabilities(sizes, spreads, n)


def _plan(state: State, probabilities: Floats, n: int, random: np.random.Generator) -> edits.Edit:
    boxes, labels = state.dataset.detections, state.dataset.labels
    rows = random.permutation(np.flatnonzero(state.evidence == 0))
    if not (n := min(n, len(rows))):
        return edits.Edit(KIND, "", [])
    stratum, chances = stratify(probabilities[rows], n)
    cell = boxes.label[rows] * _STRATA + stratum
    # Listed by stratum and class, so that each class gets its share of each stratum's sample.
    listed = stable_order(stratum * len(labels) + boxes.label[rows])
    drawn = listed[estimates.systematic_sample(chances[stratum[listed]], n, random)]
    random.shuffle(drawn)
    sizes = np.bincount(cell, minlength=len(labels) * _STRATA).reshape(-1, _STRATA).tolist()
    draw = Draw(
        run_key(state.dataset),
        boxes.id[state.evidence != 0].tolist(),
        {label: size for label, size in zip(labels, sizes, strict=True) if any(size)},
        chances.tolist(),
        boxes.id[rows[drawn]].tolist(),
        stratum[drawn].tolist(),
    )
    summary = f"Drew {count(n, 'detection')} for a spot check"
    return edits.Edit(KIND, summary, [facts.change(KIND, edits.new_id(), draw)])


def _draws(state: State) -> list[Draw]:
    """The samples of this run, oldest first. One of another run says nothing about it."""

    def read() -> list[Draw]:
        stored = sorted(state.facts(KIND).values(), key=lambda fact: fact.decision)
        run = run_key(state.dataset)
        return [msgspec.convert(f.value, Draw) for f in stored if f.value["run"] == run]

    return state.memo(KIND, read)


@dataclass(frozen=True)
class _Tally:
    """What one draw says about one class or all. Tallies add up, each with a weight."""

    seen: Floats  # (3,) wrong, withdrawn and real among those seen before the draw
    sizes: Floats  # (strata,)
    answers: Floats  # (strata, 3) wrong, unanswered and real, each weighted by 1 / its chance
    squares: Floats  # (strata,) sum of squared weights, less the finite-population correction
    checks: int
    worth: float  # inverse of the variance to be expected of this draw, up to a factor


def _tally(state: State, draw: Draw, label: str | None) -> _Tally:
    boxes = state.dataset.detections
    seen, rows = boxes.rows_of(draw.seen), boxes.rows_of(draw.ids)
    used = estimates.usable_prefix(state.evidence[rows] != 0)
    rows, strata = rows[:used], np.array(draw.strata[:used], np.int64)
    chances = np.array(draw.chances) * max(used, 1) / len(draw.ids)
    sizes = np.sum(list(draw.sizes.values()), axis=0)
    weights = np.divide(1, chances, out=np.zeros(len(chances)), where=sizes > 0)
    worth = used / (sizes.sum() * (sizes.sum() - used) + 1)
    if label is not None:
        position = state.label_index(label)
        seen, own = seen[boxes.label[seen] == position], boxes.label[rows] == position
        rows, strata = rows[own], strata[own]
        sizes = np.array(draw.sizes.get(label, [0] * len(chances)))
    answers = np.zeros((len(chances), 3))
    np.add.at(answers, (strata, state.evidence[rows] + 1), 1)
    drawn = answers.sum(axis=1)
    return _Tally(
        np.bincount(state.evidence[seen] + 1, minlength=3).astype(float),
        sizes,
        answers * weights[:, None],
        drawn * weights**2 * (1 - drawn / np.maximum(sizes, 1)),
        int(np.count_nonzero(state.evidence[rows])),
        worth,
    )


def _precision(state: State, label: str | None) -> Precision:
    evidence = state.evidence
    if label is not None:
        evidence = evidence[state.dataset.detections.label == state.label_index(label)]
    if not (n := len(evidence)):
        return Precision(math.nan, 0.0, 1.0, 0)
    least, most = int(np.count_nonzero(evidence > 0)), int(np.count_nonzero(evidence >= 0))
    tallies = [_tally(state, draw, label) for draw in _draws(state)]
    checks = sum(tally.checks for tally in tallies)
    if not checks:
        return Precision(least / n if least == most else math.nan, least / n, most / n, 0)
    real = _total(tallies).within(least, most)
    return Precision(real.estimate / n, real.low / n, real.high / n, checks)


def _total(tallies: list[_Tally]) -> Estimate:
    """The number of real detections. Each draw estimates it without bias, so their mean does."""
    share = np.array([tally.worth for tally in tallies])
    share /= share.sum()
    seen = share @ [tally.seen for tally in tallies]
    sizes = share @ [tally.sizes for tally in tallies]
    answers = np.tensordot(share, [tally.answers for tally in tallies], 1)
    squares = share**2 @ [tally.squares for tally in tallies]
    weight = answers.sum(axis=1)
    sampled = weight > 0
    unsampled = sizes[~sampled].sum()
    sizes, answers, weight = sizes[sampled], answers[sampled], weight[sampled]
    with np.errstate(divide="ignore"):
        checks = weight**2 / squares[sampled]
    # What has no answer counts as wrong for the lower limit, and as real for the upper.
    low, high = (
        estimates.stratified_total(sizes, real / weight, checks)
        for real in (answers[:, 2], answers[:, 1:].sum(axis=1))
    )
    found = (low.estimate + high.estimate) / 2
    return Estimate(
        float(seen[2] + seen[1] / 2 + found * (1 + unsampled / sizes.sum())),
        float(seen[2] + low.low),
        float(seen[2] + seen[1] + high.high + unsampled),
    )
