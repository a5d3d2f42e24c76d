"""A meeting's agenda: what reviewers flagged, and the boxes that they disagree about."""

import re
import secrets
from typing import Any
from urllib.parse import parse_qsl, quote, urlencode

import pandas as pd

from boxaudit import limits
from boxaudit.errors import InputError, StaleEditError
from boxaudit.review import edits, facts
from boxaudit.review.edits import Edit, checked_text
from boxaudit.review.facts import change
from boxaudit.review.log import Change
from boxaudit.review.state import State

FLAG = "flag"
OUTCOME = "outcome"  # key: the item's key; value: what the meeting concluded

COLUMNS = ["key", "kind", "who", "at", "note", "image", "box", "view"]
COLUMNS += ["outcome", "resolved_by", "resolved_at"]
_OPPOSITE = {"confirmed": "rejected", "rejected": "confirmed"}
_OPEN = facts.Fact("", 0, "", "")
_VIEW = re.compile(r"(?:\.?/)?(?P<page>[\w-]*)(?:\?(?P<query>.*))?", re.ASCII | re.DOTALL)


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
        view, what = _checked_view(view), "a view"
    else:
        raise InputError("Say what to flag: a box's id, an image or a view.")
    note = checked_text(note, "note", limits.NOTE_CHARACTERS)
    item = {"note": note, "image": image, "box": id, "view": view}
    return Edit("flag", f"Flagged {what}", [change(FLAG, secrets.token_hex(8), item)])


def disputes_raised(state: State, who: str, edit: Edit) -> list[Change]:
    """A dispute for each verdict of an edit that is the opposite of one that a colleague gave."""
    if edit.action == "resolve":
        return []
    disputes, raised = state.facts(facts.DISPUTE), []
    waiting = {f.value["box"] for key, f in disputes.items() if key not in state.facts(OUTCOME)}
    verdicts = {int(c.key): c.value for c in edit.changes if c.kind == facts.BOX and c.value}
    rows = state.dataset.detections.rows_of(list(verdicts)).tolist()
    for (id, value), row in zip(verdicts.items(), rows, strict=True):
        theirs = state.box_fact(id, row)
        if not theirs or theirs.who == who or not theirs.value.looked or id in waiting:
            continue
        ours, key = facts.decode(facts.BOX, value), f"{id}-{theirs.decision}"
        if _OPPOSITE.get(ours.verdict) == theirs.value.verdict and key not in disputes:
            first = f"{theirs.who} {theirs.value.verdict} this {theirs.value.final_label}"
            note = f"{first}; {who} {ours.verdict} it."
            item = {"note": note, "image": ours.image, "box": id, "view": None}
            raised.append(change(facts.DISPUTE, key, item))
    return raised


def resolve(state: State, key: str, outcome: str = "", verdict: str | None = None) -> Edit:
    """Close an item with what was concluded, and for a box perhaps with its final verdict."""
    item = _item(state, key)
    if earlier := state.facts(OUTCOME).get(key):
        raise StaleEditError(
            f"Not saved: {earlier.who} has resolved this already. Reopen it first."
        )
    outcome = outcome.strip() and checked_text(outcome, "outcome", limits.NOTE_CHARACTERS)
    changes: list[Change] = []
    if verdict is not None:
        if verdict not in _OPPOSITE or item["box"] is None:
            raise InputError("Only an item about a box takes a verdict: confirmed or rejected.")
        changes += edits.judge(state, item["box"], verdict).changes
        outcome = f"{verdict.capitalize()}. {outcome}".strip()
    outcome = outcome or "Discussed."
    changes.append(change(OUTCOME, key, outcome))
    return Edit("resolve", f"Resolved an agenda item: {outcome[:80]}", changes)


def reopen(state: State, key: str) -> Edit:
    """Take an item's outcome away. A verdict that came with it stays."""
    summary = f"Reopened an agenda item: {_item(state, key)['note'][:80]}"
    return Edit("reopen", summary, [change(OUTCOME, key, None)] * (key in state.facts(OUTCOME)))


def items(state: State) -> pd.DataFrame:
    """Flags and disputes, oldest first. `outcome` is "" while an item is open."""
    rows: list[dict[str, Any]] = []
    for kind in (FLAG, facts.DISPUTE):
        for key, fact in state.facts(kind).items():
            outcome = state.facts(OUTCOME).get(key, _OPEN)
            rows.append(
                {"key": key, "kind": kind, "who": fact.who, "at": fact.at, "order": fact.decision}
                | fact.value
                | {"outcome": outcome.value, "resolved_by": outcome.who, "resolved_at": outcome.at}
            )
    rows.sort(key=lambda row: (row["order"], row["key"]))
    return pd.DataFrame(rows, columns=COLUMNS, dtype=object)


def page_of(view: str) -> str | None:
    """The page that a view names. None if it leads anywhere else, as a stranger's log might."""
    found = _VIEW.fullmatch(view)
    return found["page"] if found else None


def _checked_view(view: str) -> str:
    """As `./page?query`, less any token: the audience reads the agenda too."""
    if not (found := _VIEW.fullmatch(checked_text(view, "view", limits.NOTE_CHARACTERS))):
        raise InputError("A view is a page and its query, such as people?size=8.")
    kept = [pair for pair in parse_qsl(found["query"] or "") if pair[0] != "token"]
    return f"./{found['page']}?{urlencode(kept, quote_via=quote, safe=',/')}".removesuffix("?")


def _item(state: State, key: str) -> dict[str, Any]:
    if not (item := state.facts(FLAG).get(key) or state.facts(facts.DISPUTE).get(key)):
        raise InputError("That item is not on the agenda.")
    return item.value
