"""Find missed: the photos most likely to hold a class unboxed, each with a proposed box.

It keeps nothing between calls. All that it has learnt is in the review: boxes and dismissals.
"""

import numbers
from dataclasses import dataclass

import numpy as np
import pandas as pd

from boxaudit.boxes import XYWH, Boxes, Floats, Ints, Mask, iou
from boxaudit.errors import InputError
from boxaudit.features.features import Features
from boxaudit.features.index import Index
from boxaudit.learning.finding.boxes import box_around, relative
from boxaudit.learning.finding.examples import absent_photos, gather
from boxaudit.learning.finding.hints import Hints
from boxaudit.learning.finding.model import Likeness, peak
from boxaudit.people.people import People
from boxaudit.review.review import Review
from boxaudit.review.state import State

_SHORTLIST = 100  # photos beyond those asked for that get the closer look
_CLOSER_WEIGHT = 3
_SAME_OBJECT_IOU = 0.5
_SPILL_PATCHES = 1


@dataclass(frozen=True, eq=False)
class Proposal:
    photo: int
    box: tuple[float, float, float, float]
    heat: Floats  # (rows, columns) from 0 to 1, over the whole photo
    reason: str


@dataclass(frozen=True, eq=False)
class Search:
    proposals: list[Proposal]  # best first
    sources: dict[str, int]  # see `Examples`
    left: int  # photos that were ranked


@dataclass(frozen=True)
class Tally:
    boxed: int  # photos with a reviewed box of the class
    owners: int  # of those photos
    absent: int  # photos in which it was dismissed, or that are done without it


class Finder:
    def __init__(self, review: Review, index: Index, people: People) -> None:
        self.review = review
        self.index = index
        self.people = people

    def find(
        self, label: str, n: int, new_owners: bool = False, beyond_truth: bool = False
    ) -> pd.DataFrame:
        """image, x, y, width, height of what `search` proposes."""
        proposals = self.search(label, n, new_owners, beyond_truth).proposals
        table = pd.DataFrame([found.box for found in proposals], columns=XYWH, dtype=float)
        images = [self.review.dataset.images[found.photo] for found in proposals]
        table.insert(0, "image", pd.array(images, "str"))
        return table

    def search(
        self,
        label: str,
        n: int,
        new_owners: bool = False,
        beyond_truth: bool = False,
        among: Mask | bool = True,
    ) -> Search:
        """Rank the photos that are not done, and where the class is neither boxed nor dismissed.

        The truth is read only for `beyond_truth`: then its boxes are examples, and are not
        proposed again.
        """
        if not isinstance(n, numbers.Integral) or n < 0:
            raise InputError(f"The number of photos is a whole number from 0 up, not {n!r}.")
        state = self.review.state()
        position, features = state.label_index(label), self.index.require()
        reviewed = state.reviewed
        truth = state.truth if beyond_truth and state.truth is not None else reviewed[:0]
        known = reviewed[state.reviewed_looked]
        known = Boxes.join(known, truth[~np.isin(truth.id, known.id)])
        own = known[known.label == position]
        holding = np.unique(own.photo)
        absent = absent_photos(state, position, holding)
        mentions = self.people.mentions(state)
        hints = Hints.of(state, mentions[mentions["label"] == position], position, own, absent)
        examples = gather(state, features, position, known, np.flatnonzero(hints.named), absent)
        if not examples.objects:
            raise InputError(
                f"Nothing shows what {label} looks like. Draw one box around one, "
                "or give a photo of one with --references."
            )
        likeness = Likeness.fit(features.patches, examples)

        unsettled = features.indexed & ~state.done & among
        unsettled[_boxed(state, position)] = False
        unsettled[state.dismissed[state.dismissed[:, 1] == position, 0]] = False
        photos = np.flatnonzero(unsettled)
        heat = likeness.heat(photos)
        _cool(heat, photos, features, truth[truth.label == position])
        rough = peak(heat)
        short = hints.order(photos, rough, new_owners, spare=4)[: n + _SHORTLIST]
        closer, slots = likeness.closer(photos[short], heat[short])
        best = hints.order(photos[short], rough[short] + _CLOSER_WEIGHT * closer, new_owners)[:n]
        proposals = [
            _propose(state, features, hints, position, int(photos[at]), heat[at], int(slot))
            for at, slot in zip(short[best], slots[best], strict=True)
        ]
        return Search(proposals, examples.sources, len(photos))

    def tally(self, label: str) -> Tally:
        """How far the search for a class has come."""
        state = self.review.state()
        position = state.label_index(label)
        boxed = _boxed(state, position)
        owners = np.count_nonzero(np.unique(state.dataset.photo_owner[boxed]) >= 0)
        return Tally(len(boxed), int(owners), len(absent_photos(state, position, boxed)))


def _boxed(state: State, label: int) -> Ints:
    return np.unique(state.reviewed.photo[state.reviewed.label == label])


def _cool(heat: Floats, photos: Ints, features: Features, boxes: Boxes) -> None:
    """Take the heat out of these boxes, and out of the patches around them that it spills into."""
    boxes = boxes[np.isin(boxes.photo, photos)]
    margin = _SPILL_PATCHES / features.patches.shape[boxes.photo][:, ::-1]
    spans = features.spans(boxes.photo, boxes.xywh) + np.hstack([-margin, margin])
    box, slot = np.nonzero(features.patches.cover(boxes.photo, spans))
    heat[photos.searchsorted(boxes.photo)[box], slot] = 0


def _propose(
    state: State, features: Features, hints: Hints, label: int, photo: int, heat: Floats, slot: int
) -> Proposal:
    used = features.patches.used[photo]
    slot = slot if slot < used else int(heat[:used].argmax())
    grid = relative(heat[:used].reshape(features.patches.shape[photo]), slot)
    box = (box_around(grid, slot) * np.tile(state.dataset.sizes[photo], 2)).round(2)
    # A detection's edges are finer than patches, and confirming it leaves no second box.
    detections = state.dataset.detections
    rows = detections.in_photos(photo)
    rows = rows[(detections.label[rows] == label) & state.waiting[rows]]
    rows = rows[iou(detections.xywh[rows], box) >= _SAME_OBJECT_IOU]
    if len(rows):
        box = detections.xywh[rows[np.nan_to_num(detections.score[rows]).argmax()]]
    return Proposal(photo, tuple(box.tolist()), grid, hints.reason(photo))
