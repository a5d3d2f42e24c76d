"""The one matcher: COCO's greedy matching, for all photos, thresholds and areas at once.

COCO matches 40 times over, at 10 IoU thresholds in each of 4 ranges of area. Here each of those
is a *lane*: one bit of a 64-bit word, so one pass of bitwise operations does them all.
"""

from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np

from boxaudit.analysis.pairs import joined, run_starts, spans
from boxaudit.analysis.ranking import AREAS, Ranking, in_ranges
from boxaudit.boxes import Boxes, Floats, Ints, Mask, intersection

THRESHOLDS = np.linspace(0.5, 0.95, 10)
LANES_PER_AREA = 16

_AREA_BITS = 1 << LANES_PER_AREA * np.arange(len(AREAS))
_EVERY_THRESHOLD = (1 << len(THRESHOLDS)) - 1


@dataclass(frozen=True, eq=False)
class Hits:
    """The detections that match a true box in some lane, by place. All others match in none."""

    place: Ints  # (hits,) in the ranking, rising
    true: Ints  # (hits,) lanes in which it is a true positive
    ignored: Ints  # (hits,) lanes in which its match is a crowd, or of another size
    truth_id: Ints  # (hits,) its match in the first lane (IoU 0.5, all areas), or -1

    @classmethod
    def none(cls) -> Self:
        return cls(*np.zeros((4, 0), np.int64))

    def replaced(self, stale: Mask, fresh: "Hits") -> Self:
        """These hits with the fresh ones in place of the stale."""
        both = zip(vars(self).values(), vars(fresh).values(), strict=True)
        columns = [np.concatenate([old[~stale], new]) for old, new in both]
        order = np.argsort(columns[0], kind="stable")
        return type(self)(*(column[order] for column in columns))


def match(run: Boxes, ranking: Ranking, truth: Boxes) -> Hits:
    """Best score first, each detection takes the free true box of its class that it overlaps most.

    It takes a crowd, or a box outside the range of area, only if there is no other.
    """
    place, box, overlap = _candidates(run, ranking, truth)
    # Of equal overlaps, pycocotools takes the last true box.
    order = np.lexsort((-box, -overlap, joined(ranking.turn[place], place)))
    place, box, overlap = place[order], box[order], overlap[order]
    reached = ((1 << THRESHOLDS.searchsorted(overlap, "right")) - 1) * _AREA_BITS.sum()
    counted = (_AREA_BITS @ (in_ranges(truth.area) & ~truth.crowd)) * _EVERY_THRESHOLD

    true, ignored = np.zeros((2, len(place)), np.int64)
    taken = np.zeros(len(truth), np.int64)
    # Detections of one turn are all in different photos or classes, so they never compete.
    turns = [*np.flatnonzero(run_starts(ranking.turn[place])).tolist(), len(place)]
    for low, high in pairwise(turns):
        now, boxes = place[low:high], box[low:high]
        free = reached[low:high] & ~taken[boxes]
        true[low:high], served = _first_choices(now, free & counted[boxes])
        ignored[low:high], _ = _first_choices(now, free & ~served)
        taken[boxes] |= (true[low:high] | ignored[low:high]) * ~truth.crowd[boxes]

    first = np.flatnonzero(run_starts(place))
    truth_id = np.where((true | ignored) & 1, truth.id[box], -1)
    hits = np.array(
        [
            place[first],
            np.bitwise_or.reduceat(true, first),
            np.bitwise_or.reduceat(ignored, first),
            np.maximum.reduceat(truth_id, first),
        ]
    )
    matched = np.flatnonzero(hits[1] | hits[2])
    return Hits(*hits.take(matched[np.argsort(hits[0, matched])], axis=1))


def overlap_with_truth(detected: Floats, true: Floats, crowd: Mask) -> Floats:
    """IoU of xywh boxes, pair by pair; with a crowd, the share of the detection that it covers."""
    shared, own = intersection(detected, true), detected[:, 2] * detected[:, 3]
    whole = np.where(crowd, own, own + true[:, 2] * true[:, 3] - shared)
    return shared / np.where(whole > 0, whole, 1)


def _candidates(run: Boxes, ranking: Ranking, truth: Boxes) -> tuple[Ints, Ints, Floats]:
    """Place, true box and overlap of the pairs of one photo and class that reach IoU 0.5."""
    group = joined(truth.photo, truth.label)
    first, stop = ranking.group.searchsorted(group), ranking.group.searchsorted(group, "right")
    found: list[tuple[Ints, Ints, Floats]] = [(first[:0], first[:0], np.zeros(0))]
    for box, position in spans(first, stop):
        place = ranking.grouped[position]
        detected = run.xywh.take(ranking.row[place], axis=0)
        overlap = overlap_with_truth(detected, truth.xywh.take(box, axis=0), truth.crowd[box])
        near = np.flatnonzero(overlap >= THRESHOLDS[0])
        found.append((place[near], box[near], overlap[near]))
    place, box, overlap = map(np.concatenate, zip(*found, strict=True))
    return place, box, overlap


def _first_choices(place: Ints, lanes: Ints) -> tuple[Ints, Ints]:
    """For each pair, the lanes in which it is its detection's first; and all lanes of the latter.

    A detection's pairs are next to each other, in order of preference.
    """
    earlier, so_far, step = np.zeros_like(lanes), lanes.copy(), 1
    while (same := place[step:] == place[:-step]).any():
        earlier[step:] |= so_far[:-step] * same
        so_far |= earlier
        step *= 2
    starts = run_starts(place)
    whole = np.bitwise_or.reduceat(lanes, np.flatnonzero(starts))
    return lanes & ~earlier, whole[starts.cumsum() - 1]
