"""Clues from the verdicts on other detections. A detection's own verdict is never among them.

The answer follows from the evidence alone. The last one is kept only to redo less of the work.
"""

import numpy as np

from boxaudit.analysis.pairs import spans, stable_order
from boxaudit.boxes import Boxes, Floats, Ints, Mask, intersection, iou
from boxaudit.dataset import Dataset
from boxaudit.learning.queueing.appearance import LENGTH
from boxaudit.learning.queueing.clues import Clues
from boxaudit.learning.queueing.layout import coincidence

_EXAMPLES = 1000  # of a class and verdict
_COMPARED_AT_ONCE = 2048  # detections; as floats, they stay in the processor's cache
_PHOTOS_AT_ONCE = 256
_OVERLAPS = ("on confirmed", "in confirmed", "on rejected", "on other class")


class History:
    """Not safe to share between threads."""

    def __init__(self, dataset: Dataset, sighting: Ints, vectors: Ints | None) -> None:
        self._boxes = boxes = dataset.detections
        self._sighting = sighting
        member = np.zeros(sighting.max(initial=-1) + 1, np.int64)
        member[sighting] = np.arange(len(boxes))
        owner = dataset.photo_owner[boxes.photo[member]]
        self._owned = owner >= 0
        holding = owner * len(dataset.labels) + boxes.label[member]
        self._holding = np.unique(holding, return_inverse=True)[1]
        self._evidence: Ints = np.zeros(len(boxes), np.int8)
        self._overlaps = {name: np.zeros(len(boxes), np.float32) for name in _OVERLAPS}
        self._nearest = [] if vectors is None else [_Nearest(boxes, vectors) for _ in range(2)]

    def clues(self, evidence: Ints) -> Clues:
        """(detections,) for each clue. Later calls leave these arrays as they are."""
        changed = np.unique(self._boxes.photo[evidence != self._evidence])
        overlaps = {name: column.copy() for name, column in self._overlaps.items()}
        for start in range(0, len(changed), _PHOTOS_AT_ONCE):
            self._redo_overlaps(overlaps, evidence, changed[start : start + _PHOTOS_AT_ONCE])
        self._evidence, self._overlaps = evidence, overlaps
        clues = dict(overlaps)
        for side, (verdict, sign) in enumerate({"confirmed": 1, "rejected": -1}.items()):
            given = evidence == sign
            in_photo = np.bincount(self._sighting[given], minlength=len(self._holding))
            if sign < 0:
                beside = in_photo.astype(np.float32).take(self._sighting) - given
                clues["rejected in photo"] = np.log1p(beside)
            if self._owned.any():
                shows = (in_photo > 0) & self._owned
                elsewhere = np.bincount(self._holding, shows).take(self._holding) - shows
                clues[f"{verdict} for owner"] = np.log1p(elsewhere, dtype="f4").take(self._sighting)
            if self._nearest:
                clues[f"like {verdict}"] = np.square(self._nearest[side].likeness(given))
        return clues

    def _redo_overlaps(self, clues: dict[str, Floats], evidence: Ints, photos: Ints) -> None:
        boxes, rows = self._boxes, self._boxes.in_photos(photos)
        for column in clues.values():
            column[rows] = 0
        judged, photo = rows[evidence[rows] != 0], boxes.photo[rows]
        ends = (photo.searchsorted(boxes.photo[judged], side) for side in ("left", "right"))
        for i, j in spans(*ends):
            own, other = rows[j], judged[i]
            shared = intersection(boxes.xywh[own], boxes.xywh[other])
            meet = (shared > 0) & (own != other)
            own, other, shared = own[meet], other[meet], shared[meet]
            a, b = boxes.xywh[own], boxes.xywh[other]
            overlap, smaller = iou(a, b), np.minimum(a[:, 2] * a[:, 3], b[:, 2] * b[:, 3])
            same, real = boxes.label[own] == boxes.label[other], evidence[other] > 0
            found = (
                (same & real) * coincidence(overlap),
                (same & real) * (1 - coincidence(overlap)) * shared / smaller,
                (same & ~real) * overlap,
                (~same & real) * overlap**2,
            )
            for column, values in zip(clues.values(), found, strict=True):
                np.maximum.at(column, own, values.astype(np.float32))


class _Nearest:
    """Each detection's likeness to the nearest example of its class in another photo."""

    def __init__(self, boxes: Boxes, vectors: Ints) -> None:
        self._boxes, self._vectors = boxes, vectors
        self._by_class = stable_order(boxes.label).astype(np.int32)
        self._starts = np.r_[0, np.bincount(boxes.label).cumsum()]
        self._examples = np.zeros(len(boxes), bool)
        self._product = np.zeros(len(boxes), np.float32)
        self._example = np.full(len(boxes), -1, np.int32)  # the nearest, if any is at all alike

    def likeness(self, given: Mask) -> Floats:
        """(detections,) a cosine, or 0 if that is more."""
        examples = self._capped(given)
        for label in np.unique(self._boxes.label[examples != self._examples]).tolist():
            rows = self._by_class[self._starts[label] : self._starts[label + 1]]
            now, nearest = examples[rows], self._example[rows]
            orphans = rows[(nearest >= 0) & ~examples[nearest]]
            self._product[orphans], self._example[orphans] = 0, -1
            self._compare(orphans, rows[now & self._examples[rows]])
            self._compare(rows, rows[now & ~self._examples[rows]])
        self._examples = examples
        return self._product / LENGTH**2

    def _capped(self, given: Mask) -> Mask:
        """Ids are hashes, so the lowest of a class are a random sample of it."""
        rows = np.flatnonzero(given)
        rows = rows[np.lexsort((self._boxes.id[rows], self._boxes.label[rows]))]
        label = self._boxes.label[rows]
        capped = given.copy()
        capped[rows[np.arange(len(rows)) - label.searchsorted(label) >= _EXAMPLES]] = False
        return capped

    def _compare(self, rows: Ints, examples: Ints) -> None:
        photo, against = self._boxes.photo, self._vectors[examples].astype(np.float32).T
        for start in range(0, len(rows) if len(examples) else 0, _COMPARED_AT_ONCE):
            block = rows[start : start + _COMPARED_AT_ONCE]
            products = self._vectors.take(block, axis=0).astype(np.float32) @ against
            products *= photo[block, None] != photo[examples]
            best = products.argmax(axis=1)
            product = products[np.arange(len(block)), best]
            nearer = product > self._product[block]
            self._product[block[nearer]] = product[nearer]
            self._example[block[nearer]] = examples[best[nearer]]
