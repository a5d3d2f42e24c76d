"""The false positives of each class: measured against truth, or expected by the queue."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

import numpy as np
import pandas as pd

if TYPE_CHECKING:
    from boxaudit.analysis.evaluation import Evaluation
    from boxaudit.analysis.shares import Shares
    from boxaudit.boxes import Mask
    from boxaudit.learning.queueing.queue import Queue
    from boxaudit.review.state import State


@dataclass(frozen=True)
class FalsePositives:
    table: pd.DataFrame  # see `Shares.by_class`
    basis: Literal["measured", "expected", "unknown"]  # of its two `false_` columns


def false_positives(
    state: State, mask: Mask, shares: Shares, evaluation: Evaluation, queue: Queue
) -> FalsePositives:
    """Measured where there is truth, else expected by the queue once it has learnt enough."""
    if state.dataset.truth is not None and evaluation.available():
        wrong = evaluation.matches().false_positive
        key = "false positives", np.packbits(mask).tobytes()
        table = state.memo(key, lambda: shares.by_class(state, mask, wrong))
        return FalsePositives(table.copy(), "measured")
    if queue.real_left(mask) is None:
        return FalsePositives(shares.by_class(state, mask), "unknown")
    return FalsePositives(shares.by_class(state, mask, 1 - queue.probabilities()), "expected")
