"""Who decided how much, and how the review stood at an earlier moment."""

from collections import Counter
from datetime import UTC, datetime

import pandas as pd

from boxaudit.errors import InputError
from boxaudit.review import agenda, facts
from boxaudit.review.facts import BoxRecord
from boxaudit.review.log import Log
from boxaudit.review.state import State

BOX_WORK = ("confirmed", "corrected", "added", "rejected", "unseen")
_OTHER_WORK = {
    facts.DONE: "done",
    facts.DISMISSED: "dismissed",
    agenda.FLAG: "flagged",
    agenda.OUTCOME: "resolved",
}
WORK = (*BOX_WORK, *_OTHER_WORK.values())


def work(state: State) -> pd.DataFrame:
    """who, what (one of `WORK`), label, n: all that stands, by the person who chose it.

    What was undone or overruled is not counted. `label` is "" for all but boxes.
    """
    return state.memo("work", lambda: _work(state))


def reviewers(state: State, log: Log) -> pd.DataFrame:
    """who, decisions, last (ISO 8601) and a count for each of `WORK`. Most boxes first."""
    made = log.history().groupby("who").agg(decisions=("number", "size"), last=("at", "first"))
    table = made.join(totals(state, "who").reindex(made.index, fill_value=0))
    table = table.assign(boxes=table[list(BOX_WORK)].sum(axis=1)).reset_index()
    return table.sort_values(["boxes", "decisions"], ascending=False, ignore_index=True)


def totals(state: State, by: str) -> pd.DataFrame:
    """`work` with a row for each "who" or "label", and a column for each of `WORK`."""
    table = work(state).pivot_table("n", by, "what", "sum", fill_value=0)
    return table.reindex(columns=WORK, fill_value=0).astype("int64")


def moment(text: str) -> datetime:
    """An ISO 8601 date or time. Without a zone it is local."""
    try:
        given = datetime.fromisoformat(text.strip())
        given.astimezone(UTC)
        return given if given.tzinfo else given.astimezone()
    except (ValueError, OverflowError, OSError) as error:
        raise InputError(
            f"{text[:40]!r} is not a date. Write it as 2026-03-31 or 2026-03-31T14:00."
        ) from error


def before(state: State, log: Log, when: datetime) -> State:
    """The review as it stood just before a moment."""
    history = log.history()
    later = history["number"][history["at"] >= when.astimezone(UTC).isoformat(timespec="seconds")]
    revision = min([state.revision, *(later - 1).tolist()])
    changes = [change for change in log.changes_since(0)[1] if change.decision <= revision]
    return State.unreviewed(state.dataset).after(revision, changes)


def _work(state: State) -> pd.DataFrame:
    done = Counter(
        (fact.who, _what(fact.value), fact.value.final_label)
        for fact in state.facts(facts.BOX).values()
        if fact.value.verdict != "unreviewed"
    )
    for kind, what in _OTHER_WORK.items():
        done.update((fact.who, what, "") for fact in state.facts(kind).values())
    rows = [(*key, n) for key, n in done.items()]
    return pd.DataFrame(rows, columns=["who", "what", "label", "n"])


def _what(record: BoxRecord) -> str:
    if record.verdict == "rejected":
        return "rejected" if record.looked else "unseen"
    if record.origin == "added":
        return "added"
    return "corrected" if record.new_box or record.final_label != record.label else "confirmed"
