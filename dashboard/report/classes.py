"""The worst classes, with examples: those most often false and, given truth, those of least AP."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from boxaudit.analysis.kinds import KIND_NAMES
from boxaudit.analysis.scorecard import Scorecard
from boxaudit.audit import Audit
from boxaudit.boxes import Boxes, Ints, Mask
from boxaudit.rows import spaced
from boxaudit.wording import count, percent
from dashboard import metric_findings as findings
from dashboard.report.album import Album
from dashboard.report.section import Section, section
from dashboard.tiles import Framing, Tile, box_tiles

_BARS, _SHOWN, _NAMED, _IN_A_ROW, _TABLED = 12, 4, 3, 6, 100


@dataclass(frozen=True)
class Case:
    label: str
    finding: str
    reference: str
    examples: list[Framing]


def worst_classes(audit: Audit, card: Scorecard | None, album: Album) -> Section | None:
    found = audit.false_positives()
    table, basis = found.table, found.basis
    if table.empty:
        return None
    label, state = audit.dataset.detections.label, audit.state()
    eliminated = np.bincount(label[state.eliminated], minlength=len(state.labels))
    table = table.assign(eliminated=eliminated[list(map(state.label_index, table["label"]))])
    keys = ["false_detections", "eliminated", "photos"]
    rows = list(table.sort_values(keys, ascending=False, kind="stable").itertuples())
    faulty = [row for row in rows[:_SHOWN] if row.false_detections != 0]

    def case(label: str, finding: str, tiles: list[Tile]) -> Case:
        reference = album.reference(label)
        return Case(label, finding, reference, album.show(tiles[: _IN_A_ROW - bool(reference)]))

    weakest = [] if card is None else list(card.classes().query("objects > 0").itertuples())
    return section(
        "classes",
        "The worst classes",
        [_leaders(faulty[:_NAMED], basis), *([findings.classes(card)] if card else [])],
        basis=basis,
        bars=rows[:_BARS],
        more=max(len(rows) - _BARS, 0),
        photos=len(audit.dataset.photos),
        faulty=[case(r.label, _falsity(r, basis), _false(audit, r.label, basis)) for r in faulty],
        weak=[
            case(row.label, _weakness(row), _mistakes(audit, card, row.Index))
            for row in weakest[:_SHOWN]
            if card and row.false + row.unfound
        ],
        table=weakest[:_TABLED],
        untabled=max(len(weakest) - _TABLED, 0),
        decimal=findings.decimal,
    )


def _leaders(rows: list[Any], basis: str) -> str:
    if not rows:
        return "No class has a false detection."
    if basis != "unknown":
        named = ", ".join(f"{row.label} ({row.false_detections:,.0f})" for row in rows)
        return f"The most false detections are {'expected ' * (basis == 'expected')}of {named}."
    if rejected := [f"{row.label} ({row.eliminated:,})" for row in rows if row.eliminated]:
        return f"Rejected most often so far: {', '.join(rejected)}."
    named = ", ".join(f"{row.label} ({row.photos:,})" for row in rows)
    return f"Predicted in the most photos, and so the first to review: {named}."


def _falsity(row: Any, basis: str) -> str:
    whole = f"{count(row.detections, 'detection')} in {count(row.photos, 'photo')}"
    rejected = f"Reviewers eliminated {row.eliminated:,}." if row.eliminated else ""
    if basis == "unknown":
        return f"{whole}. {rejected}"
    share = f"{row.false_detections:,.0f} ({percent(row.false_detections / row.detections)})"
    return f"{whole}; {share} {'expected to be ' * (basis == 'expected')}false. {rejected}"


def _weakness(row: Any) -> str:
    average = "" if np.isnan(row.ap) else f"AP {findings.decimal(row.ap)}. "
    found = f"{row.true:,} of {count(row.objects, 'object')} found"
    return f"{average}{found}, with {count(row.false, 'false detection')}."


def _false(audit: Audit, label: str, basis: str) -> list[Tile]:
    """The surest that are known to be false, then likely ones, or else an even sample."""
    state, boxes = audit.state(), audit.dataset.detections
    own = boxes.label == state.label_index(label)
    if basis == "measured":
        return _errors(audit, own & audit.parts.evaluation.matches().false_positive)
    waiting = own & state.waiting
    if basis == "expected":
        rest = _noted(
            audit, boxes[audit.parts.queue.rank(waiting, "wrong", _IN_A_ROW)], "likely false"
        )
    else:
        rest = _noted(audit, boxes[spaced(np.flatnonzero(waiting), _IN_A_ROW)], "unreviewed")
    return _noted(audit, boxes[_surest(audit, own & state.eliminated)], "eliminated") + rest


def _mistakes(audit: Audit, card: Scorecard, label: int) -> list[Tile]:
    """Objects that were not found and false detections, in turn."""
    truth, outcomes = card.scored.truth, card.outcomes
    rows = np.flatnonzero(outcomes.unfound & (truth.label == label))
    unfound = _noted(audit, truth[spaced(rows, _IN_A_ROW)], "not found")
    false = _errors(audit, outcomes.false & (card.scored.run.label == label))
    in_turn = sorted([*enumerate(unfound), *enumerate(false)], key=lambda pair: pair[0])
    return [tile for _, tile in in_turn]


def _errors(audit: Audit, false: Mask) -> list[Tile]:
    """Each with its kind: a loose box on the right object would look like no error."""
    rows = _surest(audit, false)
    kinds = [KIND_NAMES[kind] for kind in audit.parts.evaluation.matches().kind[rows]]
    return box_tiles(audit.state(), audit.dataset.detections[rows], kinds)


def _surest(audit: Audit, mask: Mask) -> Ints:
    rows = np.flatnonzero(mask)
    return rows[np.argsort(-audit.dataset.detections.score[rows], kind="stable")[:_IN_A_ROW]]


def _noted(audit: Audit, boxes: Boxes, note: str) -> list[Tile]:
    return box_tiles(audit.state(), boxes, [note] * len(boxes))
