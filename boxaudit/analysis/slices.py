"""Where the detector is weakest: F1 by object size, by clutter and by owner, with intervals."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from boxaudit.analysis.clutter import clutter_of
from boxaudit.analysis.outcomes import Outcomes, rates, wilson
from boxaudit.analysis.ranking import AREAS
from boxaudit.analysis.scoring import Scored
from boxaudit.boxes import Floats, Ints, Mask

SIZES = tuple(AREAS)[1:]
CLUTTERS = ("lowest quarter", "second quarter", "third quarter", "highest quarter")


@dataclass(frozen=True, eq=False)
class Slicing:
    """The photos, split by clutter and by owner. A group of -1 is in no slice."""

    clutter: Ints  # (photos,) position in CLUTTERS
    owner: Ints  # (photos,) position in `owners`
    owners: tuple[str, ...]

    @classmethod
    def of(cls, scored: Scored, clutter: Floats) -> "Slicing":
        """`clutter` is (photos,), NaN where unknown. Its quarters are of the evaluated photos."""
        known = scored.scorer.photos & np.isfinite(clutter)
        quarter = np.full(len(clutter), -1)
        if known.any():
            edges = np.quantile(clutter[known], [0.25, 0.5, 0.75])
            quarter[known] = edges.searchsorted(clutter[known])
        dataset = scored.scorer.dataset
        return cls(quarter, dataset.photo_owner, dataset.owners)

    def table(self, outcomes: Outcomes) -> pd.DataFrame:
        """by, slice, photos, objects, precision, recall, f1, low, high; surely weakest first."""
        scored, photos = outcomes.scored, len(self.owner)
        of_run, of_truth = scored.memo(_sizes)
        cells = scored.run.photo * len(SIZES) + of_run, scored.truth.photo * len(SIZES) + of_truth
        counts = outcomes.tallied(*cells, photos * len(SIZES))
        by_photo = counts.reshape(3, photos, len(SIZES)).sum(axis=2)
        parts = [
            _rows("size", SIZES, np.tile(np.arange(len(SIZES)), photos), counts),
            _rows("clutter", CLUTTERS, self.clutter, by_photo),
            _rows("owner", self.owners, self.owner, by_photo),
        ]
        table = pd.DataFrame({name: np.concatenate([p[name] for p in parts]) for name in parts[0]})
        return table.sort_values(["high", "f1"], kind="stable", ignore_index=True)

    def members(self, scored: Scored, by: str, name: str) -> tuple[Mask, Mask]:
        """The detections and the true boxes in a slice. Both are empty if there is none such."""
        if by == "size":
            names, (of_run, of_truth) = SIZES, scored.memo(_sizes)
        else:
            names, group = (self.owners, self.owner) if by == "owner" else (CLUTTERS, self.clutter)
            of_run, of_truth = group[scored.run.photo], group[scored.truth.photo]
        position = names.index(name) if name in names else len(names)
        return of_run == position, of_truth == position


def slicing(scored: Scored) -> Slicing:
    """By the clutter of the true boxes: that of the detections would rise with their errors."""
    return Slicing.of(scored, clutter_of(scored.truth, scored.scorer.dataset.sizes))


def _sizes(scored: Scored) -> tuple[Ints, Ints]:
    """Each detection's and each true box's position in SIZES."""
    low, high = AREAS["medium"]
    detected = scored.run.xywh[:, 2] * scored.run.xywh[:, 3]
    of_run, of_truth = (
        (area >= low).astype(np.int8) + (area > high) for area in (detected, scored.truth.area)
    )
    return of_run, of_truth


def _rows(by: str, names: tuple[str, ...], group: Ints, counts: Ints) -> dict[str, np.ndarray]:
    """One kind of slice, from the (3, n) counts of n photos or parts of photos."""
    used = (group >= 0) & counts.any(axis=0)
    present, group = np.unique(group[used], return_inverse=True)
    counts = counts[:, used]

    def total(values: Ints | Floats) -> Floats:
        return np.bincount(group, values, len(present)).astype(float)

    true, false, unfound = map(total, counts)
    photos, cases = np.bincount(group), true + false + unfound
    # F1 is 2J / (1 + J), where J is the share of true positives among all cases. The cases of one
    # photo rise and fall together, so they count for as many as the spread between photos implies.
    share = true / cases
    spread = total((counts[0] - share[group] * counts.sum(axis=0)) ** 2)
    with np.errstate(divide="ignore", invalid="ignore"):
        effective = share * (1 - share) * cases**2 / spread * (photos - 1) / photos
    effective = np.where(spread > 1e-9, effective, photos).clip(photos, cases)
    low, high = (2 * end / (1 + end) for end in wilson(share, effective))
    columns = {
        "by": np.full(len(present), by),
        "slice": np.array(names, object)[present],
        "photos": photos,
        "objects": (true + unfound).astype(int),
        **rates(true, false, unfound)._asdict(),
        "low": low,
        "high": high,
    }
    # A slice that holds everything says nothing.
    return {name: column[: len(column) * (len(column) > 1)] for name, column in columns.items()}
