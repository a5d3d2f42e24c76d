"""The boxes behind each number and mark. A tile says what the matcher made of its box."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from boxaudit.analysis.confusion import BACKGROUND
from boxaudit.analysis.kinds import ERROR_NAMES, KIND_NAMES, MISSED, Kind
from boxaudit.analysis.scorecard import Scorecard
from boxaudit.analysis.scores import BIN_STARTS, score_bin
from boxaudit.analysis.scoring import Scored
from boxaudit.analysis.shortfall import RULES, false_under, unfound_under
from boxaudit.analysis.suspects import MISTAKES
from boxaudit.audit import Audit
from boxaudit.boxes import Boxes, Ints, Mask
from boxaudit.errors import InputError
from boxaudit.review.facts import Box
from dashboard.figures.confusion import cell_title
from dashboard.metric_findings import COCO_NAMES, slice_name
from dashboard.selection import Picked
from dashboard.site import Site
from dashboard.tiles import Tile
from dashboard.view import View

_OUTCOMES = {
    "false": "False positives",
    "true": "True positives",
    "unfound": "Objects not found",
    "errors": "False positives, then objects not found",
    "objects": "True boxes",
}
_NONE = "There are none. Click another number, or change the filter."


def wire(site: Site) -> None:
    for name, resolve in _PICKS.items():
        site.pick(name)(partial(_resolved, resolve))


def _resolved(resolve: Callable[[Scorecard, View], Picked], audit: Audit, view: View) -> Picked:
    return resolve(audit.scorecard(view.filter), view)


def _outcome(card: Scorecard, view: View) -> Picked:
    outcomes, of = card.outcomes, view.choice("of", [*_OUTCOMES, *ERROR_NAMES])
    title = _OUTCOMES.get(of, of.capitalize())
    if of in ("objects", MISSED):
        return _picked(card, title, objects=getattr(outcomes, of))
    if of in ("true", *ERROR_NAMES):
        return _picked(card, title, outcomes.true if of == "true" else outcomes.of_kind(of))
    return _errors(card, title, of)


def _coco(card: Scorecard, view: View) -> Picked:
    name = view.choice("of", RULES)
    rules, short = RULES[name], COCO_NAMES[name][0]
    unfound = unfound_under(card.outcomes, rules)
    if name.startswith("ar"):
        return _picked(card, f"Objects that {short} misses", objects=unfound)
    false = false_under(card.outcomes, rules)
    return _picked(card, f"Errors behind {short}, at IoU {rules.iou}", false, unfound)


def _confused(card: Scorecard, view: View) -> Picked:
    cell = [int(n) for n in view.numbers("of") if BACKGROUND <= n < len(card.scored.labels)]
    if len(cell) != 2 or max(cell) == BACKGROUND:
        raise InputError("This link names a cell that the confusion matrix does not have.")
    true, detected = cell
    picked = replace(_picked(card, ""), title=cell_title(card, true, detected))
    if detected == BACKGROUND:
        return replace(
            picked, boxes=_largest_first(card.scored.truth[card.confusion.objects(true)])
        )
    rows = card.confusion.detections(true, detected)
    return replace(picked, detections=rows[np.argsort(-card.scored.run.score[rows], kind="stable")])


def _scores(card: Scorecard, view: View) -> Picked:
    outcomes, tenth = card.outcomes, score_bin(np.array(view.number("of")))
    inside = score_bin(card.scored.run.score) == tenth
    start = BIN_STARTS[tenth]
    picked = _picked(card, f"Scores {start:.1f} to {start + 0.1:.1f}, wrong ones first")
    rows = [outcomes.surest(inside & mask) for mask in (outcomes.false, outcomes.true)]
    return replace(picked, detections=np.concatenate(rows))


def _slice(card: Scorecard, view: View) -> Picked:
    """`of` is an outcome, a way to slice and a slice's name, with colons between."""
    of, by, name = [*view.get("of").split(":", 2), "", ""][:3]
    of = of if of in _OUTCOMES else "errors"
    detections, objects = card.slicing.members(card.scored, by, name)
    title = f"{_OUTCOMES[of]}: {slice_name(by, name)}"
    if of == "objects":
        return _picked(card, title, objects=card.outcomes.objects & objects)
    return _errors(card, title, of, detections, objects)


def _mistake(card: Scorecard, view: View) -> Picked:
    found, of = card.suspects, view.choice("of", ["", *MISTAKES])
    found = found[found["mistake"] == of] if of else found
    scored, mistakes = card.scored, found.set_index("row")

    def annotate(tile: Tile) -> Tile:
        mistake, box, _ = mistakes.loc[int(scored.run.rows_of(tile.id or 0))]
        if box < 0:
            return replace(tile, note=f"{mistake}?")
        true = scored.labels[scored.truth.label[box]]
        note = f"{mistake}?" if true == tile.label else f"truth: {true}"
        return replace(tile, note=note, other_box=_box(scored.truth, box))

    return Picked(
        f"Likely mistakes in the truth{f': {of}' if of else ''}",
        found["row"].to_numpy(),
        ranked=True,
        annotate=annotate,
        empty="No confident detection disputes the truth.",
    )


def _compared(card: Scorecard, view: View) -> Picked:
    """`of` is gained, lost or false, then a colon and the other run's name."""
    of, _, run = view.get("of").partition(":")
    compared = card.compared(run or None)
    other = compared.second.scored
    if of == "false":
        boxes = other.run[compared.second.surest(compared.second.false)]
        explain = partial(_other_detection, other)
        title = f"False positives of {other.scorer.name}"
        return Picked(title, boxes=boxes, annotate=explain, empty=_NONE)
    of = "lost" if of == "lost" else "gained"
    picked = _picked(card, f"Objects {of} by {other.scorer.name}", objects=getattr(compared, of))
    return replace(picked, annotate=partial(_explained, other if of == "lost" else card.scored))


def _errors(
    card: Scorecard,
    title: str,
    of: str,
    detections: Mask | bool = True,
    objects: Mask | bool = True,
) -> Picked:
    false = None if of == "unfound" else card.outcomes.false & detections
    unfound = None if of == "false" else card.outcomes.unfound & objects
    return _picked(card, title, false, unfound)


def _picked(
    card: Scorecard, title: str, detections: Mask | None = None, objects: Mask | None = None
) -> Picked:
    """Detections by falling score, then true boxes by falling size."""
    truth = card.scored.truth
    return Picked(
        f"{card.label} · {title}" if card.label else title,
        np.zeros(0, int) if detections is None else card.outcomes.surest(detections),
        truth[:0] if objects is None else _largest_first(truth[objects]),
        ranked=True,
        annotate=partial(_explained, card.scored),
        empty=_NONE,
    )


def _largest_first(boxes: Boxes) -> Boxes:
    return boxes[np.argsort(-boxes.area, kind="stable")]


def _explained(scored: Scored, tile: Tile) -> Tile:
    """With a note, and the box on the other side of its match drawn dashed."""
    # Without truth, a confirmed detection is a true box too, and has the same id.
    box, row = (int(boxes.rows_of(tile.id or 0)) for boxes in (scored.truth, scored.run))
    if row >= 0 and (box < 0 or scored.matches.truth_row[row] == box):
        return _detection(scored, row, tile)
    if box < 0:
        return tile
    run, matches = scored.run, scored.matches
    rows: Ints = run.in_photos(tile.photo)
    rows = rows[(matches.truth_row[rows] == box) & (matches.kind[rows] != Kind.WRONG_AND_MISPLACED)]
    if not len(rows):
        return replace(tile, note="no detection")
    row = rows[np.lexsort((-run.score[rows], ~matches.true_positive[rows]))[0]]
    if matches.true_positive[row]:
        note = "found" if np.isnan(run.score[row]) else f"at score {run.score[row]:.2f}"
    elif run.label[row] == scored.truth.label[box]:
        note = f"loose box, IoU {matches.overlap[row]:.2f}"
    else:
        note = f"taken for {scored.labels[run.label[row]]}"
    return replace(tile, note=note, other_box=_box(run, row))


def _detection(scored: Scored, row: int, tile: Tile) -> Tile:
    matches = scored.matches
    kind, box = matches.kind[row], matches.truth_row[row]
    if box < 0:
        return replace(tile, note=KIND_NAMES[kind])
    true = scored.labels[scored.truth.label[box]]
    note = {
        Kind.TRUE_POSITIVE: f"IoU {matches.overlap[row]:.2f}",
        Kind.MISPLACED: f"misplaced, {matches.overlap[row]:.2f}",
        Kind.WRONG_CLASS: f"truth: {true}",
        Kind.WRONG_AND_MISPLACED: f"near {true}",
    }.get(kind, KIND_NAMES[kind])
    return replace(tile, note=note, other_box=_box(scored.truth, box))


def _other_detection(scored: Scored, tile: Tile) -> Tile:
    """It is not under review, so it takes no verdict."""
    row = int(scored.run.rows_of(tile.id or 0))
    return replace(_detection(scored, row, tile), id=None, status="")


def _box(boxes: Boxes, row: int) -> Box:
    x, y, width, height = boxes.xywh[row].tolist()
    return x, y, width, height


_PICKS = {
    "outcome": _outcome,
    "coco": _coco,
    "confused": _confused,
    "scores": _scores,
    "slice": _slice,
    "mistake": _mistake,
    "compared": _compared,
}
