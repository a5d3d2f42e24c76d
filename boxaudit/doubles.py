"""Which detections show an object that the truth already has, so that none is exported twice."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from boxaudit.boxes import Boxes, Floats, Ints, Mask, intersection, iou

MATCH_IOU = 0.5
"""From this overlap with a true box of its class, a detection is that object."""

LOOSE_IOU = 0.1
"""From here to `MATCH_IOU` it is that object boxed loosely, or else its neighbour."""

_NESTED_SHARE = 0.8
_BOXES_AT_ONCE = 1 << 14  # their pairs then stay in the processor's cache


def overlapping(boxes: Boxes, truth: Boxes, least: float, *, any_class: bool = False) -> Mask:
    """(boxes,) those that reach an IoU with a true box of their class, or of any."""
    found = np.zeros(len(boxes), bool)
    for row, _, overlap in _pairs(boxes, truth, any_class=any_class):
        found[row[overlap >= least]] = True
    return found


def loosely_boxed(boxes: Boxes, truth: Boxes, detections: Boxes) -> Mask:
    """(boxes,) those that are a loose box of a true object, and not of its neighbour.

    Overlap alone cannot tell the two apart. But if one of `detections` matches the true box, the
    detector saw two objects, unless one box lies within the other: then it saw a part and a whole.
    """
    matched = overlapping(truth, detections[np.isin(detections.photo, boxes.photo)], MATCH_IOU)
    found = np.zeros(len(boxes), bool)
    for row, true, overlap in _pairs(boxes, truth):
        ours, theirs = boxes.xywh[row], truth.xywh[true]
        smaller = np.minimum(ours[:, 2:].prod(axis=1), theirs[:, 2:].prod(axis=1))
        nested = intersection(ours, theirs) >= _NESTED_SHARE * smaller
        found[row[(overlap >= LOOSE_IOU) & ~truth.crowd[true] & (nested | ~matched[true])]] = True
    return found


def closest_matches(boxes: Boxes, truth: Boxes) -> tuple[Ints, Ints]:
    """Rows of boxes and of true boxes that match, and are each other's closest."""
    if not (batches := list(_pairs(boxes, truth))):
        return np.zeros(0, int), np.zeros(0, int)
    row, true, overlap = map(np.concatenate, zip(*batches, strict=True))
    order = np.argsort(-overlap, kind="stable")
    order = order[overlap[order] >= MATCH_IOU]
    order = order[~pd.Index(row[order]).duplicated() & ~pd.Index(true[order]).duplicated()]
    return row[order], true[order]


def _pairs(
    boxes: Boxes, truth: Boxes, *, any_class: bool = False
) -> Iterator[tuple[Ints, Ints, Floats]]:
    """Batches of a box's row, the row of a true box of its photo and class, and their IoU."""

    def group(of: Boxes) -> Ints:
        return of.photo if any_class else of.photo.astype(np.int64) << 32 | of.label

    groups, grouped = group(boxes), replace(truth, photo=group(truth))
    for start in range(0, len(boxes), _BOXES_AT_ONCE):
        row, true = grouped.beside(groups[start : start + _BOXES_AT_ONCE])
        row += start
        yield row, true, iou(boxes.xywh.take(row, axis=0), truth.xywh.take(true, axis=0))
