"""The dialogs of the top bar and the grid: history, problems, flags, names and links."""

from collections.abc import Iterable
from typing import Any

from flask import Response

from boxaudit import limits
from boxaudit.audit import Audit
from boxaudit.review import edits
from boxaudit.spreadsheet import spreadsheet_csv
from dashboard.access import has_token, reviewer_name
from dashboard.downloads import download
from dashboard.markup import render
from dashboard.site import Site
from dashboard.view import View

_MOST_ROWS = 300


def wire(site: Site) -> None:
    @site.fragment("history", follows=(), live=True)
    def history(audit: Audit, view: View) -> str:
        decisions = audit.history(_MOST_ROWS)
        return render(
            "dialogs/history.html",
            decisions=list(decisions.itertuples()),
            total=audit.state().revision,
            undone=_undone(decisions.itertuples()),
        )

    @site.fragment("problems", follows=())
    def problems(audit: Audit, view: View) -> str:
        found, unmatched = audit.problems, audit.unmatched
        return render(
            "dialogs/problems.html",
            understood=audit.dataset.understood,
            problems=list(found.head(_MOST_ROWS).astype(object).fillna("").itertuples()),
            total=len(found),
            unmatched=list(unmatched.head(_MOST_ROWS).itertuples()),
            unmatched_total=len(unmatched),
        )

    @site.fragment("relabel", follows=())
    def relabel(audit: Audit, view: View) -> str:
        labels, boxes = sorted(audit.labels, key=str.casefold), len(view.numbers("ids"))
        return render("dialogs/relabel.html", labels=labels, boxes=boxes, relabelling=True)

    @site.fragment("new-class", follows=())
    def new_class(audit: Audit, view: View) -> str:
        return render("dialogs/relabel.html", relabelling=False)

    @site.fragment("flag", follows=())
    def flag(audit: Audit, view: View) -> str:
        records = edits.records_of(audit.state(), map(int, view.numbers("ids")[:1]))
        id, record = next(iter(records.items()), (None, None))
        image = record.image if record else view.get("image")
        return render("dialogs/flag.html", id=id, record=record, image=image, view=view.get("here"))

    @site.fragment("name", follows=())
    def name(audit: Audit, view: View) -> str:
        return render(
            "dialogs/name.html",
            read_only=audit.reviewer.read_only,
            name=reviewer_name() or "",
            longest=limits.NAME_CHARACTERS,
        )

    @site.fragment("share", follows=())
    def share(audit: Audit, view: View) -> str:
        access = site.access
        tokens = {"Audience: can look, and cannot decide": access.audience_token}
        if not audit.reviewer.read_only:
            tokens = {"Reviewers: can decide": access.token} | tokens
        return render("dialogs/share.html", tokens=tokens if has_token() else {})

    @site.route("problems.csv")
    def problems_csv() -> Response:
        return download(spreadsheet_csv(site.audit().problems), "problems.csv")

    @site.route("unmatched.csv")
    def unmatched_csv() -> Response:
        return download(spreadsheet_csv(site.audit().unmatched), "unmatched-decisions.csv")


def _undone(latest_first: Iterable[Any]) -> set[int]:
    last_word: dict[int, str] = {}
    for decision in latest_first:
        if decision.action in ("undo", "redo"):
            last_word.setdefault(decision.target, decision.action)
    return {number for number, action in last_word.items() if action == "undo"}
