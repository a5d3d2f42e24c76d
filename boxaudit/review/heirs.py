"""Which detections of a new run take over the verdicts given on an earlier one."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from boxaudit.boxes import iou
from boxaudit.dataset import Dataset
from boxaudit.review.facts import Fact

COINCIDE_IOU = 0.85
"""Boxes this close are the same claim about the same object."""


def find_heirs(dataset: Dataset, earlier: Mapping[int, Fact]) -> dict[int, int]:
    """Detection row -> id of the earlier detection, of its photo and class, that it coincides with.

    Each is the other's closest, so a duplicate never inherits a confirmation. Where the earlier
    boxes that coincide with a detection disagree, it inherits nothing.
    """
    records = [fact.value for fact in earlier.values()]
    detections = dataset.detections
    labels = pd.Index(dataset.labels).get_indexer(pd.Index([r.label for r in records]))
    old, row = detections.beside(dataset.photo_rows(r.image for r in records))
    same_class = detections.label[row] == labels[old]
    old, row = old[same_class], row[same_class]
    boxes = np.array([record.box for record in records]).reshape(-1, 4)
    pairs = pd.DataFrame(
        {
            "row": row,
            "id": np.array(list(earlier), np.int64)[old],
            "verdict": np.array([record.verdict for record in records], str)[old],
            "overlap": iou(boxes[old], detections.xywh[row]),
        }
    )
    pairs = pairs[pairs["overlap"] >= COINCIDE_IOU]
    pairs = pairs[pairs.groupby("row")["verdict"].transform("nunique") == 1]
    pairs = pairs.sort_values("overlap", ascending=False, kind="stable")
    pairs = pairs[~pairs["id"].duplicated() & ~pairs["row"].duplicated()]
    return dict(zip(pairs["row"].tolist(), pairs["id"].tolist(), strict=True))
