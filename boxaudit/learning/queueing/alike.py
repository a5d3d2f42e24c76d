"""What "reject all like these" would reject."""

from dataclasses import dataclass

import numpy as np

from boxaudit.boxes import Boxes, Floats, Ints, Mask, iou
from boxaudit.learning.queueing.appearance import LENGTH
from boxaudit.rows import blocks

DOUBTFUL = 0.1
"""Nothing with a higher chance of being real is rejected unseen."""

_LEAST_COSINE = 0.3
_LEAST_IOU = 0.5  # with no pixels to go by: of two boxes put at one place
_MOST = 5000


@dataclass(frozen=True)
class Alike:
    ids: Ints  # most alike first
    expected_real: float  # how many of them the model expects to be real after all


def find(boxes: Boxes, vectors: Ints | None, given: Ints, waiting: Mask, chance: Floats) -> Alike:
    """Waiting rows that are probably wrong, and like a given one of their class."""
    likeness = np.zeros(len(boxes))
    candidates = waiting & (chance < DOUBTFUL)
    candidates[given] = False
    for label in np.unique(boxes.label[given]):
        rows = np.flatnonzero(candidates & (boxes.label == label))
        examples = given[boxes.label[given] == label]
        for block in (rows[part] for part in blocks(len(rows))):
            likeness[block] = _likeness(boxes, vectors, block, examples).max(axis=1)
    rows = np.flatnonzero(likeness >= (_LEAST_IOU if vectors is None else _LEAST_COSINE))
    rows = rows[np.argsort(-likeness[rows], kind="stable")[:_MOST]]
    return Alike(boxes.id[rows], float(chance[rows].sum()))


def _likeness(boxes: Boxes, vectors: Ints | None, rows: Ints, examples: Ints) -> Floats:
    if vectors is not None:
        return vectors[rows].astype(np.float32) @ vectors[examples].T / LENGTH**2
    shapes = [boxes.xywh[chosen] * [0, 0, 1, 1] for chosen in (rows, examples)]
    return iou(shapes[0][:, None], shapes[1])
