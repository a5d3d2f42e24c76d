"""Small data sets, made in memory."""

from pathlib import Path

import numpy as np
import pandas as pd

from boxaudit.audit import Audit
from boxaudit.boxes import Boxes
from boxaudit.dataset import Dataset
from boxaudit.ids import content_ids
from boxaudit.parts import Parts
from boxaudit.review.review import Review, Reviewer
from boxaudit.workspace import Workspace


def make_dataset(detections=(), truth=None, *, images=(), labels=(), captions=None, **more):
    """From rows of (image, label, box, score) and of (image, label, box).

    Photos are 100 by 100, have no files, and belong to the owner that their folder names.
    """
    rows = [*detections, *(truth or ())]
    images = list(dict.fromkeys([*images, *(row[0] for row in rows)]))
    labels = tuple(dict.fromkeys([*labels, *(row[1] for row in rows)]))

    def boxes(role, rows):
        photo = np.array([images.index(row[0]) for row in rows], int)
        label = np.array([labels.index(row[1]) for row in rows], int)
        xywh = np.array([row[2] for row in rows], float).reshape(-1, 4)
        score = np.array([row[3] if len(row) > 3 else np.nan for row in rows], float)
        ids = content_ids(role, images, labels, photo, label, xywh, score)
        return Boxes.build(ids, photo, label, xywh, score=score)

    photos = pd.DataFrame(
        {
            "image": images,
            "owner": [image.rpartition("/")[0] for image in images],
            "width": 100,
            "height": 100,
            "file": "",
            "caption": [(captions or {}).get(image, "") for image in images],
        }
    )
    return Dataset(
        "made",
        Path("made"),
        photos,
        labels,
        {"predictions": boxes("detection", detections)},
        None if truth is None else boxes("truth", truth),
        **more,
    )


def audit_of(dataset, workspace, reviewer="first"):
    return Audit(Parts(Review(dataset, Workspace(Path(workspace)))), Reviewer(reviewer))
