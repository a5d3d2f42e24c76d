"""What speaks for a photo besides its pixels: its caption, the detector, and its owner."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd

from boxaudit.boxes import Boxes, Floats, Ints, Mask, intersection
from boxaudit.review.state import State

# Each is in units of likeness, where a typical object of the class has about 3.
_NAMED, _HINTED = 1.5, 0.3
_DETECTED = 1.0
_OWNED, _OWNER_SAYS, _OWNER_MISSES = 1.2, 0.8, 0.3
_CROWD, _EXPLAINED = 0.2, 0.3
_ENOUGH_PHOTOS = 2  # of an owner, to be sure that they have the class


@dataclass(frozen=True, eq=False)
class Hints:
    """Arrays are parallel to the photos."""

    named: Mask  # the caption names the class
    detected: Floats  # the best score of its unreviewed detections clear of known boxes, or 0
    owner: Ints
    owner_has: Ints  # photos in which the owner is known to have the class
    of_photo: Floats  # added to a photo's likeness
    of_owner: Floats
    of_newcomer: Floats  # takes the place of `of_owner` in a search for new owners

    @classmethod
    def of(
        cls, state: State, mentions: pd.DataFrame, label: int, known: Boxes, absent: Ints
    ) -> Self:
        """From the `mentions` of this class, its `known` boxes, and the photos without it."""
        dataset, holding = state.dataset, np.unique(known.photo)
        photos, owner = len(dataset.photos), dataset.photo_owner
        photo, certain = mentions["photo"].to_numpy(), mentions["certain"].to_numpy()
        named, hinted = (np.isin(np.arange(photos), photo[rows]) for rows in (certain, ~certain))

        boxes = dataset.detections
        rows = np.flatnonzero(boxes.label == label)
        said = np.isin(np.arange(photos), boxes.photo[rows])
        right, wrong = said[holding].sum(), said[absent].sum()
        rows = rows[state.evidence[rows] == 0]
        at, beside = known.beside(boxes.photo[rows])
        rows = np.delete(rows, at[intersection(boxes.xywh[rows[at]], known.xywh[beside]) > 0])
        detected = np.zeros(photos)
        np.maximum.at(detected, boxes.photo[rows], np.nan_to_num(boxes.score[rows], nan=0.5))
        trust = (right + 1) / (right + wrong + 2)
        of_photo = _NAMED * named + _HINTED * hinted + _DETECTED * trust * detected.clip(0, 1)

        def by_owner(owners: Ints) -> Ints:
            counts = np.bincount(owners[owners >= 0], minlength=len(dataset.owners) + 1)
            return counts[owner]  # the last count, for no owner, is 0

        has = by_owner(owner[holding])
        standing = certain & ~np.isin(photo, absent)
        says = by_owner(mentions["owner"].to_numpy()[standing]) > 0
        doubt = _OWNER_MISSES * np.log1p(by_owner(owner[absent]))
        of_owner = np.where(has > 0, _OWNED, _OWNER_SAYS * says - doubt) * _clustering(
            owner, holding
        )
        # An owner of many photos is no likelier to have the class, but has more that look like it.
        crowd = _CROWD * np.log(by_owner(owner).clip(1))
        explained = _EXPLAINED * np.isin(np.arange(photos), state.reviewed.photo)
        of_newcomer = np.where(has > 0, 0, of_owner) - crowd - explained
        return cls(named, detected, owner, has, of_photo, of_owner, of_newcomer)

    def order(self, photos: Ints, likeness: Floats, new_owners: bool, spare: int = 1) -> Ints:
        """Positions in `photos`, best first.

        For `new_owners`, first come the photos whose caption alone says that their owner has the
        class, then the `spare` best of each owner not yet seen with it twice.
        """
        of_owner = (self.of_newcomer if new_owners else self.of_owner)[photos]
        order = np.argsort(-(likeness + self.of_photo[photos] + of_owner), kind="stable")
        if not new_owners:
            return order
        owner, has = self.owner[photos[order]], self.owner_has[photos[order]]
        place = pd.Series(owner).groupby(owner).cumcount().to_numpy()
        claimed = self.named[photos[order]] & (has == 0) & (place < spare * _ENOUGH_PHOTOS)
        turn = np.where(claimed, -1, place // spare)
        return order[np.lexsort((turn, owner < 0, has >= _ENOUGH_PHOTOS))]

    def reason(self, photo: int) -> str:
        reasons = {
            "caption names it": self.named[photo],
            f"detected at {self.detected[photo]:.2f}": self.detected[photo],
            "owner has it": self.owner_has[photo],
        }
        return ", ".join(text for text, holds in reasons.items() if holds) or "looks alike"


def _clustering(owner: Ints, holding: Ints) -> float:
    """0 where the class is spread over owners as by chance, and 1 where a single one has it."""
    found = owner[holding][owner[holding] >= 0]
    shares = np.bincount(owner[owner >= 0]) / max(int((owner >= 0).sum()), 1)
    by_chance = (1 - (1 - shares) ** len(found)).sum()
    fewer = by_chance - len(np.unique(found))
    # As if two owners had been seen before, with one of them spared.
    return float(np.clip((fewer + 1) / (max(by_chance - 1, 0) + 2), 0, 1))
