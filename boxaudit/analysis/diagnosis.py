"""Each detection's match at IoU 0.5 and, where it has none, TIDE's reason why."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from boxaudit.analysis.kinds import Kind
from boxaudit.analysis.matcher import THRESHOLDS, Hits, overlap_with_truth
from boxaudit.analysis.pairs import by_photo, side_by_side
from boxaudit.analysis.ranking import Ranking
from boxaudit.boxes import Boxes, Floats, Ints, Mask, iou

FOREGROUND_IOU = THRESHOLDS[0]
BACKGROUND_IOU = 0.1


@dataclass(frozen=True, eq=False)
class Matches:
    """Arrays parallel to a run's detections."""

    truth: Boxes  # what they were matched against
    kind: Ints  # (detections,) int8 Kind
    truth_row: Ints  # (detections,) the true box that it matched, or that explains its error; or -1
    overlap: Floats  # (detections,) float32 IoU with that box, or 0

    @classmethod
    def without_truth(cls, run: Boxes, ranking: Ranking) -> Self:
        kind = np.zeros(len(run), np.int8)
        kind[ranking.row] = Kind.BACKGROUND
        nothing = np.full(len(run), -1, np.int32)
        return cls(Boxes.build(), kind, nothing, np.zeros(len(run), np.float32))

    @cached_property
    def true_positive(self) -> Mask:
        return self.kind == Kind.TRUE_POSITIVE.value

    @cached_property
    def false_positive(self) -> Mask:
        return self.kind > Kind.IGNORED.value

    @cached_property
    def found_by(self) -> Ints:
        """(truth,) the row of the true positive on each true box, or -1."""
        rows = np.flatnonzero(self.true_positive)
        found = np.full(len(self.truth), -1)
        found[self.truth_row[rows]] = rows
        return found

    @cached_property
    def nearly(self) -> Mask:
        """Misplaced or of the wrong class: one mend away from finding its true box."""
        return (self.kind == Kind.WRONG_CLASS.value) | (self.kind == Kind.MISPLACED.value)

    def precision(self, mask: Mask) -> float:
        """Of a mask's detections, less those that COCO's rules ignore."""
        right, wrong = (
            np.count_nonzero(mask & m) for m in (self.true_positive, self.false_positive)
        )
        return float(right / (right + wrong)) if right + wrong else np.nan

    def revised(self, stale: Mask, run: Boxes, ranking: Ranking, hits: Hits, truth: Boxes) -> Self:
        """The matches against another truth, which differs only in the stale photos."""
        kind, overlap = self.kind.copy(), self.overlap.copy()
        moved = np.full(len(self.truth) + 1, -1, np.int32)
        moved[:-1][~stale[self.truth.photo]] = np.flatnonzero(~stale[truth.photo])
        truth_row = moved.take(self.truth_row)

        redo = stale.take(run.photo) & (kind != Kind.NOT_EVALUATED.value)
        matched = np.flatnonzero(redo[ranking.row[hits.place]] & (hits.truth_id >= 0))
        rows, box = ranking.row[hits.place[matched]], truth.rows_of(hits.truth_id[matched])
        kind[rows] = np.where(hits.true[matched] & 1, Kind.TRUE_POSITIVE, Kind.IGNORED)
        truth_row[rows] = box
        overlap[rows] = overlap_with_truth(run.xywh[rows], truth.xywh[box], truth.crowd[box])

        redo[rows] = False
        rows, boxes = np.flatnonzero(redo), np.flatnonzero(stale[truth.photo] & ~truth.crowd)
        for i, j in by_photo(run.photo[rows], truth.photo[boxes]):
            some, near = rows[i], boxes[j]
            kind[some], box, overlap[some] = _errors(run, some, truth[near])
            truth_row[some] = np.append(near, -1)[box]
        return type(self)(truth, kind, truth_row, overlap)


def _errors(run: Boxes, rows: Ints, truth: Boxes) -> tuple[Ints, Ints, Floats]:
    """Kind, true box and overlap of false positives."""
    (own, other), (own_box, other_box) = _closest(run, rows, truth)
    tests = {  # the first that holds decides
        Kind.MISPLACED: (own >= BACKGROUND_IOU) & (own <= FOREGROUND_IOU),
        Kind.WRONG_CLASS: other >= FOREGROUND_IOU,
        Kind.DUPLICATE: own >= FOREGROUND_IOU,
        Kind.WRONG_AND_MISPLACED: other > BACKGROUND_IOU,
    }
    kind = np.select(list(tests.values()), [*map(np.int8, tests)], np.int8(Kind.BACKGROUND))
    of_own = (kind == Kind.MISPLACED.value) | (kind == Kind.DUPLICATE.value)
    explained = kind != Kind.BACKGROUND.value
    box = np.where(explained, np.where(of_own, own_box, other_box), -1)
    return kind, box, np.where(of_own, own, other) * explained


def _closest(run: Boxes, rows: Ints, truth: Boxes) -> tuple[Floats, Ints]:
    """(2, rows) overlap with, and row of, the closest true box of its own class and of another."""
    n, xywh, label = len(rows), run.xywh.take(rows, axis=0), run.label[rows]
    best, closest = np.zeros(2 * n), np.full(2 * n, len(truth), np.int32)
    for i, box in side_by_side(run.photo[rows], xywh, truth.photo, truth.xywh):
        overlap = iou(xywh.take(i, axis=0), truth.xywh.take(box, axis=0))
        near = np.flatnonzero(overlap >= BACKGROUND_IOU)
        i, box, overlap = i[near], box[near].astype(np.int32), overlap[near]
        slot = i + n * (label[i] != truth.label[box])
        closest[slot[overlap > best[slot]]] = len(truth)
        np.maximum.at(best, slot, overlap)
        winners = overlap == best[slot]
        np.minimum.at(closest, slot[winners], box[winners])
    return best.reshape(2, n), closest.reshape(2, n)
