"""Clues from the detector's output alone: scores, shapes and overlaps."""

import numpy as np

from boxaudit.analysis.pairs import joined, side_by_side
from boxaudit.boxes import Boxes, Floats, Ints, intersection, iou
from boxaudit.cache import Arrays
from boxaudit.dataset import Dataset

_SUREST = 0.999
_NOTABLE_SCORE = 0.2  # a box scored lower says little about its neighbours, and there are many
_FAINT_ODDS = -1.5  # below these log odds, a still lower score says less
_USUAL_SHARE = 0.05  # of a photo, that a box covers


def measure(dataset: Dataset) -> Arrays:
    """(detections,) for each clue, and `sighting`: one number for a class in a photo."""
    boxes = dataset.detections
    score = scores_of(boxes)
    odds = np.log(score / (1 - score))
    size = np.nan_to_num(np.log((dataset.detection_share / _USUAL_SHARE).clip(1e-4, 20)))
    width, height = np.log(boxes.xywh[:, 2:].clip(min=1e-3)).T
    sighting = np.unique(joined(boxes.photo, boxes.label), return_inverse=True)[1]
    clues = {
        "score": odds,
        "faint": (_FAINT_ODDS - odds).clip(min=0),
        "size": size / 1.5,
        "odd size": _oddness(size, boxes.label, score),
        "odd shape": _oddness(width - height, boxes.label, score),
        "crowd": np.log1p(np.bincount(sighting, score)[sighting] - score),
        **_overlaps(boxes, score, odds),
    }
    columns = {name: column.astype(np.float32) for name, column in clues.items()}
    return {**columns, "sighting": sighting.astype(np.int32)}


def scores_of(boxes: Boxes) -> Floats:
    """Scores short of 0 and 1. No score is a half."""
    return np.nan_to_num(boxes.score, nan=0.5).clip(1 - _SUREST, _SUREST)


def coincidence(overlap: Floats) -> Floats:
    """From 0 to 1: how surely two boxes with this IoU are on the same object."""
    return ((overlap - 0.35) / 0.3).clip(0, 1)


def _oddness(values: Floats, label: Ints, score: Floats) -> Floats:
    """Standard deviations from the class's confident boxes, less what is usual."""
    weight = score**2
    total = np.bincount(label, weight)[label]
    squares = np.square(values - np.bincount(label, weight * values)[label] / total)
    pooled = weight @ squares / max(weight.sum(), 1e-9)
    variance = (np.bincount(label, weight * squares)[label] + 2 * pooled) / (total + 2)
    return np.sqrt(squares / (variance + 0.01)).clip(max=3) - 0.8


def _overlaps(boxes: Boxes, score: Floats, odds: Floats) -> Arrays:
    """How each box lies to those that outscore it, and to other classes."""
    clues = {name: np.zeros(len(boxes)) for name in ("echo", "part", "whole", "rival", "within")}
    area = boxes.xywh[:, 2:].prod(axis=1).clip(min=1e-9)
    notable = np.flatnonzero(score >= _NOTABLE_SCORE)
    for own, at in side_by_side(boxes.photo, boxes.xywh, boxes.photo[notable], boxes.xywh[notable]):
        other = notable[at]
        shared = intersection(boxes.xywh[own], boxes.xywh[other])
        own, other, shared = own[shared > 0], other[shared > 0], shared[shared > 0]
        overlap = iou(boxes.xywh[own], boxes.xywh[other])
        same, better = boxes.label[own] == boxes.label[other], score[other] > score[own]
        twin = coincidence(overlap)
        found = {
            "echo": same * twin * (odds[other] - odds[own]) / 4,
            "part": (same & better) * (1 - twin) * shared / area[own],
            "whole": (same & better) * (1 - twin) * shared / area[other],
            "rival": (~same & better) * overlap**2,
            "within": ~same * (1 - overlap) * score[other] * shared / area[own],
        }
        for name, values in found.items():
            np.maximum.at(clues[name], own, values)
    return clues
