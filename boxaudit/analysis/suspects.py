"""Likely mistakes in the truth: where a detector that is usually right confidently disagrees."""

from collections.abc import Iterable

import numpy as np
import pandas as pd

from boxaudit.analysis.diagnosis import Matches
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
from boxaudit.wording import count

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


def mend(state: State, scored: Scored, ids: Iterable[int]) -> Edit:
    """Make the truth agree with false positives: add their box, or relabel or move the true one.

    Of several on one object, the one with the highest score is followed.
    """
    run = scored.run
    rows = run.rows_of(list(ids))
    rows = np.unique(rows[rows >= 0])
    rows = rows[_disagrees(scored.matches)[rows]]
    if not len(rows):
        raise InputError(
            "Not saved: the truth has these objects already. "
            "Select false positives that the detector got right."
        )
    mistake, box, _ = _mistakes(scored, rows)
    best = _best_of_each_object(run[rows], box, np.nan_to_num(run.score[rows]))
    steps = [_mended(state, scored, *case) for case in np.c_[mistake, rows, box][best].tolist()]
    if len(steps) == 1:
        return steps[0]
    changes = [change for step in steps for change in step.changes]
    return Edit("mend", f"Mended {count(len(steps), 'true box')} as the detector has them", changes)


def _mended(state: State, scored: Scored, mistake: int, row: int, box: int) -> Edit:
    run = scored.run
    label = state.labels[run.label[row]]
    if MISTAKES[mistake] == NO_BOX:
        return edits.add(state, state.dataset.images[run.photo[row]], label, run.xywh[row])
    if MISTAKES[mistake] == SWAPPED:
        return edits.relabel(state, int(scored.truth.id[box]), label)
    return edits.move(state, int(scored.truth.id[box]), run.xywh[row])


def _disagrees(matches: Matches) -> Mask:
    return matches.false_positive & (matches.kind != Kind.DUPLICATE.value)


def _mistakes(scored: Scored, rows: Ints) -> tuple[Ints, Ints, Floats]:
    """If these false positives are right: the position in MISTAKES, and the true box at fault.

    Last comes the doubt, from 0 to 1, that the other boxes cast on each.
    """
    run, matches = scored.run, scored.matches
    kind, box, found_by = matches.kind[rows], matches.truth_row[rows], matches.found_by
    found = np.append(found_by >= 0, False)[box]
    # How sure the detector is of the true box as it stands.
    support = np.where(found, run.score[np.append(found_by, -1)[box]], 0)
    cases = [kind == Kind.WRONG_CLASS, (kind == Kind.MISPLACED) & ~found]
    mistake = np.select(cases, [MISTAKES.index(SWAPPED), MISTAKES.index(MISPLACED)], 0)
    # A detector that seldom finds a class is no witness against a label of that class.
    recall = np.append(scored.tally.recall[scored.truth.label, 0, 0], 0)[box]
    # A loose box beside a true one is more often a poor detection than another object.
    doubt = np.select(cases, [1 - recall * (1 - support), 0], matches.overlap[rows])
    return mistake, np.where(mistake > 0, box, -1), doubt


def _disagreements(scored: Scored) -> pd.DataFrame:
    run = scored.run
    row = np.flatnonzero(_disagrees(scored.matches) & (run.score >= _LEAST_SUSPICION))
    mistake, box, doubt = _mistakes(scored, row)
    score = run.score[row].clip(max=1)
    belief = score * scored.memo(score_table).trust(run.label[row], score)
    suspicion = belief * (1 - doubt)
    order = np.flatnonzero(suspicion >= _LEAST_SUSPICION)
    order = order[_best_of_each_object(run[row[order]], box[order], suspicion[order])]
    order = order[np.argsort(-suspicion[order], kind="stable")]
    return pd.DataFrame(
        {
            "mistake": pd.Categorical.from_codes(mistake[order], pd.Index(MISTAKES)),
            "row": row[order],
            "truth_row": box[order],
            "suspicion": suspicion[order],
        }
    )


def _best_of_each_object(detections: Boxes, box: Ints, merit: Floats) -> Mask:
    """One detection for each true box, and for each object that has none (box -1)."""
    best = np.zeros(len(box), bool)
    best[best_of_each(box, merit)] = True
    best[box < 0] = _strongest(detections[box < 0], merit[box < 0])
    return best


def _strongest(boxes: Boxes, merit: Floats) -> Mask:
    """The boxes that have no stronger one on the same object."""
    rank: Ints = np.argsort(np.argsort(-merit, kind="stable"))
    strongest = np.ones(len(boxes), bool)
    for a, b in side_by_side(boxes.photo, boxes.xywh, boxes.photo, boxes.xywh):
        same = iou(boxes.xywh[a], boxes.xywh[b]) >= _SAME_OBJECT_IOU
        strongest[a[same & (rank[b] < rank[a])]] = False
    return strongest
