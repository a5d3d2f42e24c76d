"""Meeting: the agenda of flags and disputes, who decided how much, and the report."""

from typing import Any
from urllib.parse import parse_qsl, urlsplit

import numpy as np
from dash import html
from flask import Response, request

from boxaudit.audit import Audit
from boxaudit.boxes import Boxes
from boxaudit.review import activity, agenda
from boxaudit.review.log import Decision
from boxaudit.review.state import State
from boxaudit.spreadsheet import spreadsheet_csv
from dashboard import components as ui
from dashboard.actions import Order
from dashboard.downloads import download
from dashboard.markup import render
from dashboard.panels.people.inquiry import GROUP_SIZE, Inquiry
from dashboard.pictures import reference_urls
from dashboard.selection import Picked
from dashboard.site import Page, Site
from dashboard.subjects import Subject, subject_of
from dashboard.tiles import Tile, box_tiles, framing
from dashboard.view import FILTER, View, query

KEYS = {
    "← →": "The previous or the next item. A presenter's remote works too",
    "n": "Write the outcome. Enter resolves the item, and Esc leaves the field",
    "Esc": "Leave the full screen",
}
_PATH = "meeting"
_KINDS = {"": "All", "flag": "Flags", "dispute": "Disputes"}
_FOLLOWS = ("item", "kind")
_LISTED = 200
_MOST_BOXES = 12  # on a flagged photo: more would hide it


def layout(audit: Audit, view: View) -> html.Div:
    about = "What stands. Click a name to see it."
    side = [
        ui.panel("reviewers", "Who decided how much", ui.fragment("reviewers"), about=about),
        ui.panel("report", "Report", ui.fragment("report")),
    ]
    return html.Div(
        [
            ui.panel("agenda", "Agenda", ui.fragment("agenda"), tools=ui.choice("kind", _KINDS)),
            ui.fragment("agenda-item", "panel"),
            html.Div(side, className="meeting-side"),
        ],
        className="meeting",
    )


def wire(site: Site) -> None:
    _wire_agenda(site)
    _wire_reviewers(site)
    _wire_report(site)


def _wire_agenda(site: Site) -> None:
    @site.fragment("agenda", follows=_FOLLOWS, live=True)
    def listed(audit: Audit, view: View) -> str:
        items, at = _agenda(audit.state(), view)
        start = max(0, min(at - _LISTED // 2, len(items) - _LISTED))
        return render(
            "meeting/agenda.html",
            items=items[start : start + _LISTED],
            start=start,
            at=at,
            total=len(items),
            waiting=sum(not item.outcome for item in items),
        )

    @site.fragment("agenda-item", follows=_FOLLOWS, live=True)
    def shown(audit: Audit, view: View) -> str:
        state, dataset = audit.state(), audit.dataset
        items, at = _agenda(state, view)
        if not items:
            return render("meeting/no-items.html", kind=view.choice("kind", _KINDS))
        subject = subject_of(state, items[at])
        tile = subject.tile
        boxes = [] if not tile else [tile] if tile.box else _standing(state, tile.photo)
        return render(
            "meeting/item.html",
            item=items[at],
            subject=subject,
            position=f"{at + 1:,} of {len(items):,}",
            previous=items[at - 1].key if at else None,
            next=items[at + 1].key if at + 1 < len(items) else None,
            then=next((i.key for i in items[at + 1 :] + items[:at] if not i.outcome), ""),
            page=None if subject.page is None else site.pages.get(subject.page),
            opens=_opening(items[at], subject),
            embedded=subject.page != _PATH,
            photo=tile and framing(dataset, tile, whole=True, side=1600),
            boxes=[framing(dataset, box, whole=True) for box in boxes],
            close=tile and tile.box and framing(dataset, tile, side=512),
            references=reference_urls(dataset, tile.label, 512)[:1] if tile else [],
            caption=dataset.photos["caption"].iat[tile.photo] if tile else "",
            read_only=audit.reviewer.read_only,
        )

    @site.action("resolve")
    def resolve(audit: Audit, order: Order) -> Decision | None:
        verdict = order.arg("verdict", str, "") or None
        return audit.resolve(order.arg("key", str), order.arg("outcome", str, ""), verdict)

    @site.action("reopen")
    def reopen(audit: Audit, order: Order) -> Decision | None:
        return audit.decide(lambda state: agenda.reopen(state, order.arg("key", str)))

    @site.route("agenda.csv")
    def table() -> Response:
        audit = site.audit()
        return download(spreadsheet_csv(audit.agenda), f"{audit.dataset.name}-agenda.csv")


def _wire_reviewers(site: Site) -> None:
    @site.fragment("reviewers", follows=(), live=True)
    def reviewers(audit: Audit, view: View) -> str:
        table = activity.reviewers(audit.state(), audit.parts.review.log)
        people = table.head(_LISTED).to_dict("records")
        return render("meeting/reviewers.html", people=people, work=activity.WORK)

    @site.pick("reviewer")
    def theirs(audit: Audit, view: View) -> Picked:
        state, history, who = audit.state(), audit.history(), view.get("of")
        own = np.isin(state.decided, history["number"][history["who"] == who])
        rows = np.flatnonzero(own & audit.select(view.filter))
        others = state.reviewed[audit.dataset.detections.rows_of(state.reviewed.id) < 0]
        drawn = [(fact := state.box_fact(id)) and fact.who == who for id in others.id.tolist()]
        return Picked(
            f"Decided by {who}",
            rows[np.argsort(-state.decided[rows], kind="stable")],
            others[np.array(drawn, bool)],
            ranked=True,
            empty="No verdict of theirs stands under this filter.",
        )


def _wire_report(site: Site) -> None:
    @site.fragment("report", follows=())
    def offer(audit: Audit, view: View) -> str:
        return render("meeting/report.html", size=GROUP_SIZE if audit.dataset.owners else None)

    @site.route("report.html")
    def file() -> Response:
        from dashboard.report.document import report

        audit, asked = site.audit(), View(request.args)
        since = activity.moment(asked.get("since")) if asked.get("since") else None
        content = report(audit, since=since, group_size=Inquiry(audit, asked).size)
        return download(content, f"{audit.dataset.name}-report.html")


def _agenda(state: State, view: View) -> tuple[list[Any], int]:
    """The items of the chosen kind, and the place of the chosen one, or else of the first open."""
    every = state.memo("agenda", lambda: list(agenda.items(state).itertuples()))
    kind, key = view.choice("kind", _KINDS), view.get("item")
    items = [item for item in every if kind in ("", item.kind)]
    chosen = [at for at, item in enumerate(items) if item.key == key]
    return items, (chosen or [at for at, item in enumerate(items) if not item.outcome] or [0])[0]


def _opening(item: Any, subject: Subject) -> str:
    """Where an item is worked on, without the filter that this reviewer came with."""
    unfiltered = dict.fromkeys(FILTER)
    if subject.tile:
        return query("annotate", image=item.image, box=subject.tile.id, **unfiltered)
    if subject.page is None:
        return ""
    return query(subject.page, **unfiltered | dict(parse_qsl(urlsplit(item.view).query)))


def _standing(state: State, photo: int) -> list[Tile]:
    """A photo's reviewed and true boxes, then its surest unreviewed detections."""
    parts = [b[b.in_photos(photo)] for b in (state.reviewed, state.truth) if b is not None]
    rows = state.dataset.detections.in_photos(photo)
    waiting = state.dataset.detections[rows[state.decided[rows] == 0]]
    boxes = Boxes.join(*parts, waiting[np.argsort(-waiting.score, kind="stable")])
    return list({tile.id: tile for tile in box_tiles(state, boxes[:_MOST_BOXES])}.values())


PAGE = Page(_PATH, "Meeting", "easel2", 80, layout, wire, KEYS, filters=())
