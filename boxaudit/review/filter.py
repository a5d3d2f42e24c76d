"""The one filter that all views share."""

from dataclasses import dataclass

import numpy as np

from boxaudit.boxes import Mask
from boxaudit.errors import InputError
from boxaudit.review.facts import VERDICT_NAMES
from boxaudit.review.state import State


@dataclass(frozen=True, kw_only=True)
class Filter:
    """Which detections to look at. What is left out lets everything through."""

    score: float = 0.0  # the least score; a detection with none always passes
    label: str | None = None
    owner: str | None = None
    verdict: str | None = None
    concept: str | None = None  # the name of a saved concept; `Audit.select` applies it

    def photos(self, state: State) -> Mask:
        """(photos,) those of the owner."""
        dataset = state.dataset
        if self.owner is None:
            return np.ones(len(dataset.photos), bool)
        if self.owner not in dataset.owners:
            raise InputError(f"There is no owner {self.owner!r}.")
        return dataset.photo_owner == dataset.owners.index(self.owner)

    def detections(self, state: State) -> Mask:
        """(detections,) those of the score, class, owner and verdict."""
        boxes = state.dataset.detections
        keep = ~(boxes.score < self.score) if self.score else np.ones(len(boxes), bool)
        if self.label is not None:
            keep &= boxes.label == state.label_index(self.label)
        if self.owner is not None:
            keep &= self.photos(state)[boxes.photo]
        if self.verdict is not None:
            if self.verdict not in VERDICT_NAMES:
                raise InputError(f"A verdict is one of: {', '.join(VERDICT_NAMES)}.")
            keep &= state.verdict == VERDICT_NAMES.index(self.verdict)
        return keep
