"""A run's detections in the order in which COCO counts them. No change to the truth alters it."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np

from boxaudit.analysis.pairs import joined, run_starts, stable_order
from boxaudit.boxes import Boxes, Floats, Ints, Mask
from boxaudit.dataset import SourceId

MOST_DETECTIONS = 100
"""Of one class in one photo. Those with lower scores are not evaluated."""

AREAS = {"all": (0, 1e10), "small": (0, 32**2), "medium": (32**2, 96**2), "large": (96**2, 1e10)}
"""COCO's ranges, in square pixels. Both ends belong to a range."""


@dataclass(frozen=True, eq=False)
class Ranking:
    """The n evaluated detections by class, then by falling score. A position here is a *place*."""

    row: Ints  # (n,) row in the run
    score: Floats  # (n,) with -inf for a detection that has none
    turn: Ints  # (n,) how many of its photo and class come before it
    starts: Ints  # (classes + 1,) the first place of each class
    sized: Ints  # (areas, n + 1) how many earlier places are in each range of area
    grouped: Ints  # (n,) places by photo, class and turn
    group: Ints  # (n,) `joined(photo, label)` of each of `grouped`

    @classmethod
    def of(cls, run: Boxes, photos: Mask, photo_ids: Sequence[SourceId]) -> Self:
        """Rank the detections in some photos. Equal scores go by photo id, then in file order."""
        row = np.flatnonzero(photos[run.photo])
        row = row[stable_order(_id_order(photo_ids, len(photos))[run.photo[row]])]
        row = row[stable_order(run.label[row])]
        label, photo, score = run.label[row], run.photo[row], np.fmax(run.score[row], -np.inf)
        area = (run.xywh[:, 2] * run.xywh[:, 3])[row]
        # One class at a time stays in the processor's cache.
        for low, high in pairwise([*np.flatnonzero(run_starts(label)).tolist(), len(row)]):
            order = stable_order(_levels(-score[low:high]))
            for column in (row, photo, score, area):
                column[low:high] = column[low:high][order]

        grouped = stable_order(photo)
        group = joined(photo, label)[grouped]
        position = np.arange(len(row), dtype=np.int32)
        turn = np.empty_like(position)
        turn[grouped] = position - np.maximum.accumulate(position * run_starts(group))
        if not (kept := turn < MOST_DETECTIONS).all():
            group, grouped = group[kept[grouped]], (kept.cumsum() - 1)[grouped[kept[grouped]]]
            row, label, turn = row[kept], label[kept], turn[kept]
            score, area = score[kept], area[kept]

        sized = np.zeros((len(AREAS), len(row) + 1), np.int32)
        sized[:, 1:] = in_ranges(area)
        sized.cumsum(axis=1, dtype=np.int32, out=sized)
        starts = label.searchsorted(np.arange(label.max(initial=0) + 2, dtype=label.dtype))
        row, grouped = row.astype(np.int32), grouped.astype(np.int32)
        return cls(row, score, turn.astype(np.int8), starts, sized, grouped, group)

    def start(self, labels: Ints) -> Ints:
        """The first place of each class, which is also where the one before it ends."""
        return self.starts.take(labels, mode="clip")

    def stop(self, labels: Ints, scores: Floats) -> Ints:
        """For each class and score, the place after its last detection with at least that score."""
        places = np.empty(len(labels), np.int64)
        order = stable_order(labels)
        for same in np.split(order, np.flatnonzero(run_starts(labels[order])))[1:]:
            low, high = self.start(labels[same[0]] + np.arange(2))
            places[same] = low + (-self.score[low:high]).searchsorted(-scores[same], "right")
        return places


def in_ranges(area: Floats) -> Mask:
    """(areas, n) whether each area is in each of `AREAS`."""
    return np.array([(area >= low) & (area <= high) for low, high in AREAS.values()])


def _id_order(ids: Sequence[SourceId], photos: int) -> Ints:
    """(photos,) each photo's position once they are sorted by id."""
    if not ids:
        return np.arange(photos)
    keys = [(id is None, isinstance(id, str), id) for id in ids]
    return np.argsort(sorted(range(photos), key=keys.__getitem__))


def _levels(values: Floats) -> Ints:
    """For each value, how many distinct ones are no greater."""
    order = np.argsort(values)
    levels = np.empty(len(values), np.int32)
    levels[order] = run_starts(values[order]).cumsum(dtype=np.int32)
    return levels
