"""Clues from what captions and free texts say."""

import numpy as np
import pandas as pd

from boxaudit.analysis.pairs import joined
from boxaudit.boxes import Floats, Ints
from boxaudit.dataset import Dataset
from boxaudit.learning.queueing.clues import Clues


def measure(dataset: Dataset, mentions: pd.DataFrame) -> Clues:
    if mentions.empty:
        return {}
    boxes = dataset.detections

    def named(column: str, places: Ints) -> Floats:
        """1 where the texts of a detection's place name its class, and a half where they may."""
        said = mentions[mentions[column] >= 0]
        keys = joined(said[column].to_numpy(), said["label"].to_numpy())
        own = joined(places, boxes.label)
        perhaps, surely = np.isin(own, keys), np.isin(own, keys[said["certain"].to_numpy()])
        return (perhaps.astype(np.float32) + surely) / 2

    caption = named("photo", boxes.photo)
    other = np.isin(boxes.photo, mentions["photo"]) & (caption == 0)
    return {
        "caption": caption,
        "other caption": other.astype(np.float32),
        "owner's words": named("owner", dataset.photo_owner[boxes.photo]),
    }
