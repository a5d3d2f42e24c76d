"""Likely mistakes in the truth: where a detector that is usually right confidently disagrees."""

import numpy as np
import pandas as pd

from boxaudit.analysis.kinds import Kind
from boxaudit.analysis.pairs import best_of_each, side_by_side
from boxaudit.analysis.scores import score_table
from boxaudit.analysis.scoring import Scored
from boxaudit.boxes import Boxes, Floats, Ints, Mask, iou
from boxaudit.errors import InputError
from boxaudit.review import edits
from boxaudit.review.edits import Edit
from boxaudit.review.facts import Verdict
from boxaudit.review.state import State

NO_BOX, SWAPPED, MISPLACED = MISTAKES = ("missing box", "swapped label", "misplaced box")

_LEAST_SUSPICION = 0.25
_SAME_OBJECT_IOU = 0.5


def suspects(state: State, scored: Scored) -> pd.DataFrame:
    """mistake, row, truth_row, suspicion; likeliest first, and each object once.

    `row` is the detection that disagrees. `truth_row` is -1 for a missing box. Rejecting the
    detection, or confirming the true box, settles the matter in favour of the truth.
    """
    found = scored.memo(_disagreements)
    row, truth_row = found["row"].to_numpy(), found["truth_row"].to_numpy()
    vouched = np.zeros(len(scored.truth) + 1, bool)
    doubted = truth_row[truth_row >= 0]
    facts = map(state.box_fact, scored.truth.id[doubted].tolist())
    vouched[doubted] = [fact is not None and fact.value.verdict == "confirmed" for fact in facts]
    return found[(state.verdict[row] != Verdict.REJECTED) & ~vouched[truth_row]]


def mend(state: State, scored: Scored, id: int) -> Edit:
    """Make the truth agree with the detection that has this id."""
    found, run = suspects(state, scored), scored.run
    found = found[run.id[found["row"]] == id]
    if found.empty:
        raise InputError("Not saved: this has been settled in the meantime.")
    mistake, row, truth_row = found.iloc[0][["mistake", "row", "truth_row"]]
    label = state.labels[run.label[row]]
    if mistake == NO_BOX:
        return edits.add(state, state.dataset.images[run.photo[row]], label, run.xywh[row])
    true_id = int(scored.truth.id[truth_row])
    if mistake == SWAPPED:
        return edits.relabel(state, true_id, label)
    return edits.move(state, true_id, run.xywh[row])


def _disagreements(scored: Scored) -> pd.DataFrame:
    run, matches = scored.run, scored.matches
    likely = matches.false_positive & (run.score >= _LEAST_SUSPICION)
    row = np.flatnonzero(likely & (matches.kind != Kind.DUPLICATE.value))
    kind, box, score = matches.kind[row], matches.truth_row[row], run.score[row].clip(max=1)
    belief = np.sqrt(score * scored.memo(score_table).trust(run.label[row], score))
    # How sure the detector is of the true box as it stands.
    support = np.append(np.where(matches.found_by < 0, 0, run.score[matches.found_by]), 0)[box]
    swapped = kind == Kind.WRONG_CLASS
    misplaced = (kind == Kind.MISPLACED) & (support == 0)
    # A loose box beside a true one is more often a poor detection than another object.
    doubt = np.select([swapped, misplaced], [support, 0], matches.overlap[row])
    suspicion = belief * (1 - doubt)
    mistake = np.select([swapped, misplaced], [1, 2], 0)
    box = np.where(mistake > 0, box, -1)

    keep = suspicion >= _LEAST_SUSPICION
    best = np.zeros(len(row), bool)
    best[best_of_each(box, suspicion)] = True
    unboxed = np.flatnonzero(keep & (box < 0))
    best[unboxed] = _strongest(run[row[unboxed]], suspicion[unboxed])
    order = np.flatnonzero(keep & best)
    order = order[np.argsort(-suspicion[order], kind="stable")]
    return pd.DataFrame(
        {
            "mistake": pd.Categorical.from_codes(mistake[order], pd.Index(MISTAKES)),
            "row": row[order],
            "truth_row": box[order],
            "suspicion": suspicion[order],
        }
    )


def _strongest(boxes: Boxes, suspicion: Floats) -> Mask:
    """The boxes that have no stronger one on the same object."""
    rank: Ints = np.argsort(np.argsort(-suspicion, kind="stable"))
    strongest = np.ones(len(boxes), bool)
    for a, b in side_by_side(boxes.photo, boxes.xywh, boxes.photo, boxes.xywh):
        same = iou(boxes.xywh[a], boxes.xywh[b]) >= _SAME_OBJECT_IOU
        strongest[a[same & (rank[b] < rank[a])]] = False
    return strongest
