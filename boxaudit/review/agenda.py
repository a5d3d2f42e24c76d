"""A meeting's agenda: what reviewers flagged, and the boxes that they disagree about."""

import secrets
from typing import Any

import pandas as pd

from boxaudit import limits
from boxaudit.errors import InputError
from boxaudit.review import edits, facts
from boxaudit.review.edits import Edit, checked_text
from boxaudit.review.facts import change
from boxaudit.review.log import Change
from boxaudit.review.state import State

FLAG = "flag"
OUTCOME = "outcome"  # key: the item's key; value: what the meeting concluded

COLUMNS = ["key", "kind", "who", "at", "note", "image", "box", "view", "outcome", "resolved_by"]
_OPPOSITE = {"confirmed": "rejected", "rejected": "confirmed"}


def flag(
    state: State,
    note: str,
    *,
    id: int | None = None,
    image: str | None = None,
    view: str | None = None,
) -> Edit:
    """Put a box, a photo or a view (a page and its query) on the agenda."""
    if id is not None:
        ((id, record),) = edits.records_of(state, id).items()
        image, what = record.image, f"{record.final_label} in {record.image}"
    elif image is not None:
        what = state.dataset.images[state.dataset.photo_row(image)]
    elif view is not None:
        view, what = checked_text(view, "view", limits.NOTE_CHARACTERS), "a view"
    else:
        raise InputError("Say what to flag: a box's id, an image or a view.")
    note = checked_text(note, "note", limits.NOTE_CHARACTERS)
    item = {"note": note, "image": image, "box": id, "view": view}
    return Edit("flag", f"Flagged {what}", [change(FLAG, secrets.token_hex(8), item)])


def disputes_raised(state: State, who: str, edit: Edit) -> list[Change]:
    """A dispute for each verdict of an edit that is the opposite of one that a colleague gave."""
    if edit.action == "resolve":
        return []
    raised = []
    for kind, key, value, _ in edit.changes:
        theirs = state.facts(kind).get(key)
        if kind != facts.BOX or not value or not theirs or theirs.who == who:
            continue
        ours = facts.decode(kind, value)
        if not theirs.value.looked or _OPPOSITE.get(ours.verdict) != theirs.value.verdict:
            continue
        # One dispute for each verdict that is opposed, however often the edit is sent.
        dispute = f"{key}-{theirs.decision}"
        if dispute not in state.facts(facts.DISPUTE):
            note = (
                f"{theirs.who} {theirs.value.verdict} this {ours.label}; {who} {ours.verdict} it."
            )
            item = {"note": note, "image": ours.image, "box": int(key), "view": None}
            raised.append(change(facts.DISPUTE, dispute, item))
    return raised


def resolve(state: State, key: str, outcome: str = "", verdict: str | None = None) -> Edit:
    """Close an item with what was concluded, and for a box perhaps with its final verdict."""
    item = state.facts(FLAG).get(key) or state.facts(facts.DISPUTE).get(key)
    if item is None:
        raise InputError("That item is not on the agenda.")
    changes: list[Change] = []
    if verdict is not None:
        if verdict not in _OPPOSITE or item.value["box"] is None:
            raise InputError("Only an item about a box takes a verdict: confirmed or rejected.")
        changes += edits.judge(state, item.value["box"], verdict).changes
        outcome = f"{verdict.capitalize()}. {outcome}"
    outcome = checked_text(outcome.strip() or "Discussed.", "outcome", limits.NOTE_CHARACTERS)
    changes.append(change(OUTCOME, key, outcome))
    return Edit("resolve", f"Resolved an agenda item: {outcome[:80]}", changes)


def items(state: State) -> pd.DataFrame:
    """Flags and disputes, oldest first. `outcome` is "" while an item is open."""
    rows: list[dict[str, Any]] = []
    for kind in (FLAG, facts.DISPUTE):
        for key, fact in state.facts(kind).items():
            outcome = state.facts(OUTCOME).get(key)
            rows.append(
                {"key": key, "kind": kind, "who": fact.who, "at": fact.at, "order": fact.decision}
                | fact.value
                | {"outcome": outcome.value if outcome else ""}
                | {"resolved_by": outcome.who if outcome else ""}
            )
    rows.sort(key=lambda row: (row["order"], row["key"]))
    return pd.DataFrame(rows, columns=COLUMNS, dtype=object)
