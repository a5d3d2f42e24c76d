"""Puts the sections together, with all that they need, in a file that can reach nothing outside."""

from base64 import b64encode
from datetime import datetime
from hashlib import sha256

from markupsafe import Markup
from plotly.offline import get_plotlyjs

from boxaudit.audit import Audit
from boxaudit.wording import count
from dashboard.figures import style
from dashboard.markup import render
from dashboard.panels.people.inquiry import GROUP_SIZE
from dashboard.report import minutes
from dashboard.report.accuracy import accuracy
from dashboard.report.album import Album
from dashboard.report.classes import worst_classes
from dashboard.report.confidence import confidence
from dashboard.report.section import Section, section
from dashboard.report.totem import totem
from dashboard.summary.document import scorecard, totals

_LISTED = 10


def report(audit: Audit, *, since: datetime | None = None, group_size: int = GROUP_SIZE) -> bytes:
    """HTML in UTF-8. Its times are in the zone of `since`, or else in this machine's."""
    now = datetime.now().astimezone(since.tzinfo if since else None)

    def clock(at: str) -> str:
        time = datetime.fromisoformat(at).astimezone(now.tzinfo)
        return f"{time.day} {time:%b %Y, %H:%M}"

    revision, album, card = audit.state().revision, Album(audit), scorecard(audit, 0)
    sections = (
        accuracy(audit, card),
        worst_classes(audit, card, album),
        confidence(audit),
        totem(audit, group_size, album),
        minutes.agenda(audit, album, clock),
        minutes.reviewers(audit, clock),
        minutes.changes(audit, since, clock),
        _data(audit),
    )
    scripts = [get_plotlyjs(), render("report/draw.js", config=style.CONFIG)]
    return render(
        "report/document.html",
        name=audit.dataset.name,
        written=f"{clock(now.isoformat())} {now.tzname()}",
        revision=revision,
        totals=totals(audit),
        sections=[part for part in sections if part],
        scripts=list(map(Markup, scripts)),
        hashes=[b64encode(sha256(script.encode()).digest()).decode() for script in scripts],
    ).encode(errors="replace")  # a file's name may be no Unicode


def _data(audit: Audit) -> Section:
    problems, unmatched = audit.problems, audit.unmatched
    findings = [
        f"{count(len(problems), 'problem')} in the files: skipped or repaired."
        * bool(len(problems)),
        f"No longer matching the files: {count(len(unmatched), 'decision')}."
        * bool(len(unmatched)),
    ]
    return section(
        "data",
        "The data",
        list(filter(None, findings)),
        understood=audit.dataset.understood,
        problems=list(problems[:_LISTED].astype(object).fillna("").itertuples()),
        problem_count=len(problems),
        unmatched=list(unmatched[:_LISTED].itertuples()),
        unmatched_count=len(unmatched),
    )
