"""What the people did: the agenda with its outcomes, each one's share, and what has changed."""

from collections.abc import Callable
from datetime import datetime

import numpy as np

from boxaudit.audit import Audit
from boxaudit.review import activity
from boxaudit.review.state import State
from boxaudit.wording import count, percent
from dashboard.report.album import Album
from dashboard.report.section import Section, section
from dashboard.subjects import subject_of

Clock = Callable[[str], str]
"""Writes a time of the log for the reader."""

_ITEMS, _PICTURED, _PEOPLE, _CLASSES, _DECISIONS = 1_000, 80, 100, 10, 12
_CHANGES = {
    "confirmed": "Boxes confirmed",
    "corrected": "Boxes redrawn or relabelled",
    "added": "Boxes added",
    "rejected": "Boxes rejected",
    "unseen": "Boxes rejected unseen",
    "done": "Photos marked done",
    "dismissed": "Classes ruled out of a photo",
    "flagged": "Flags",
    "resolved": "Agenda items resolved",
}


def agenda(audit: Audit, album: Album, clock: Clock) -> Section | None:
    table, state = audit.agenda, audit.state()
    if table.empty:
        return None
    items = list(table[:_ITEMS].itertuples())
    subjects = [subject_of(state, item) for item in items]
    tiles = {at: subject.tile for at, subject in enumerate(subjects[:_PICTURED]) if subject.tile}
    kinds = " and ".join(count(n, str(kind)) for kind, n in table["kind"].value_counts().items())
    waiting = int((table["outcome"] == "").sum())
    finding = f"{kinds}: {len(table) - waiting:,} resolved, {waiting:,} still open."
    return section(
        "agenda",
        "The agenda",
        [finding],
        finding=finding,
        items=list(zip(items, subjects, strict=True)),
        pictures=dict(zip(tiles, album.show(list(tiles.values())), strict=True)),
        more=len(table) - len(items),
        clock=clock,
    )


def reviewers(audit: Audit, clock: Clock) -> Section:
    state = audit.state()
    people = activity.reviewers(state, audit.parts.review.log)
    finding = "Nothing has been decided yet."
    if state.revision:
        finding = f"{count(len(people), 'reviewer')} made {count(state.revision, 'decision')}."
    if judged := int(np.count_nonzero(state.verdict)):
        share = percent(judged / len(state.verdict))
        finding += f" Verdicts cover {count(judged, 'detection')}, {share} of all."
    return section(
        "reviewers",
        "Who decided how much",
        [finding],
        finding=finding,
        people=people[:_PEOPLE].to_dict("records"),
        more=max(len(people) - _PEOPLE, 0),
        work=[what for what in activity.WORK if people[what].any()],
        clock=clock,
    )


def changes(audit: Audit, since: datetime | None, clock: Clock) -> Section | None:
    """From how the review stood at that moment or, with none, from its start."""
    now, log = audit.state(), audit.parts.review.log
    if since is None and not now.revision:
        return None
    then = activity.before(now, log, since) if since else State.unreviewed(audit.dataset)
    start = clock(since.isoformat()).removesuffix(", 00:00") if since else "the review began"
    earlier, later = (activity.totals(state, "label") for state in (then, now))
    change = later.sub(earlier, fill_value=0).astype("int64")
    recent = log.history().query(f"{then.revision} < number <= {now.revision}")
    finding = f"Nothing has been decided since {start}."
    if len(recent):
        moved = [f"{_CHANGES[str(what)].lower()} {n:+,}" for what, n in change.sum().items() if n]
        made = f"{count(len(recent), 'decision')} by {count(recent['who'].nunique(), 'reviewer')}"
        finding = f"Since {start}, {made}: {', '.join(moved) or 'no count has changed'}."
    boxes = change[list(activity.BOX_WORK)]
    busiest = boxes.abs().sum(axis=1).loc[lambda n: n > 0].nlargest(_CLASSES).index
    return section(
        "changes",
        "What changed",
        [finding] if since else [],
        finding=finding,
        totals=[
            (name, int(earlier[what].sum()), int(later[what].sum()))
            for what, name in _CHANGES.items()
            if earlier[what].any() or later[what].any()
        ],
        classes=boxes.loc[busiest, boxes.any()].to_dict("index"),
        decisions=list(recent[:_DECISIONS].itertuples()),
        more=max(len(recent) - _DECISIONS, 0),
        clock=clock,
    )
