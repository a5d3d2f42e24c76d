"""Projected confidence: the mean score of the detections that remain after each elimination."""

from dataclasses import dataclass

import numpy as np

from boxaudit.boxes import Floats, Ints, Mask
from boxaudit.review.state import State


@dataclass(frozen=True)
class Projection:
    """One step for each decision that eliminated something, after a first for the start."""

    decision: Ints  # its number in the log; 0 for the start
    eliminated: Ints  # so far
    score: Floats  # mean of those that remain; NaN when none does
    confirmed: int  # seen to be real
    seen: int  # given a verdict by somebody who looked

    @property
    def confirmed_share(self) -> float:
        return self.confirmed / self.seen if self.seen else np.nan


def project(state: State, mask: Mask) -> Projection:
    """For the detections of a mask. An elimination that was undone leaves no step."""
    score = state.dataset.detections.score
    scored = mask & np.isfinite(score)
    gone = np.flatnonzero(scored & state.eliminated)
    decisions, step = np.unique(state.decided[gone], return_inverse=True)
    eliminated = np.r_[0, np.bincount(step).cumsum()]
    left = np.count_nonzero(scored) - eliminated
    total = score.sum(where=scored) - np.r_[0, np.bincount(step, score[gone]).cumsum()]
    return Projection(
        np.r_[0, decisions],
        eliminated,
        total / np.where(left > 0, left, np.nan),
        int(np.count_nonzero(mask & (state.evidence > 0))),
        int(np.count_nonzero(mask & (state.evidence != 0))),
    )
