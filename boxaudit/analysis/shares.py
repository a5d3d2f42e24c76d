"""The false-positive bars: for each class, the photos that it is predicted in, split by verdict."""

from functools import cached_property
from itertools import pairwise

import numpy as np
import pandas as pd

from boxaudit.boxes import Floats, Ints, Mask
from boxaudit.cache import Arrays, Cache
from boxaudit.dataset import Dataset
from boxaudit.review.state import State


class Shares:
    """A photo is *confirmed* for a class once one detection is, and *rejected* once all are."""

    def __init__(self, dataset: Dataset, cache: Cache) -> None:
        self._dataset, self._cache = dataset, cache

    def by_class(
        self, state: State, mask: Mask, wrong: Floats | Mask | None = None
    ) -> pd.DataFrame:
        """Of the detections of a mask, the class in most photos first.

        `photos` is the sum of `confirmed`, `rejected` and `unreviewed`. Given each detection's
        chance of being `wrong`, `false_photos` is how many of the unreviewed photos are expected
        to hold only wrong ones, and `false_detections` how many of all `detections` are wrong.
        """
        pair, label = self._pairs["pair"], self._pairs["label"]
        labels, boxes = self._dataset.labels, self._dataset.detections
        starts = label.searchsorted(np.arange(len(labels) + 1))

        def holding(which: Mask) -> Mask:
            found = np.zeros(len(label), bool)
            found[pair.compress(which)] = True
            return found

        def total(pairs: Mask) -> Ints:
            return np.array([np.count_nonzero(pairs[a:b]) for a, b in pairwise(starts)], int)

        waiting = mask & state.waiting
        undecided, decided = holding(waiting), mask & ~waiting
        present, confirmed = undecided | holding(decided), holding(decided & ~state.eliminated)
        unreviewed = undecided & ~confirmed
        own = boxes.label[mask].astype(np.intp)
        table = pd.DataFrame(
            {
                "label": pd.Index(labels, dtype="str"),
                "photos": total(present),
                "confirmed": total(confirmed),
                "rejected": total(present & ~confirmed & ~unreviewed),
                "unreviewed": total(unreviewed),
                "detections": np.bincount(own, minlength=len(labels)),
                "false_photos": np.nan,
                "false_detections": np.nan,
            }
        )
        if wrong is not None:
            all_wrong = np.ones(len(label))
            np.multiply.at(all_wrong, pair, np.where(waiting, wrong, 1.0))
            table["false_photos"] = np.bincount(label, all_wrong * unreviewed, len(labels))
            table["false_detections"] = np.bincount(own, wrong[mask], len(labels))
        table = table[table["photos"] > 0]
        return table.sort_values("photos", ascending=False, kind="stable", ignore_index=True)

    @cached_property
    def _pairs(self) -> Arrays:
        """Each detection's photo-class pair, and each pair's class."""

        def compute() -> Arrays:
            boxes, n = self._dataset.detections, max(len(self._dataset.photos), 1)
            pairs, pair = np.unique(boxes.label.astype(np.int64) * n + boxes.photo, False, True)
            return {"pair": pair, "label": pairs // n}

        return self._cache.get("photo-class-pairs", self._dataset.signature, compute)
