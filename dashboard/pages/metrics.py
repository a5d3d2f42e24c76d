"""Metrics: the detector against the truth, with the boxes behind every number."""

from dash import html

from boxaudit.analysis import suspects
from boxaudit.audit import Audit
from boxaudit.errors import InputError
from boxaudit.review.log import Decision
from dashboard import components as ui
from dashboard.actions import Order
from dashboard.panels import grid
from dashboard.panels.metrics import FILTERS, details, overview, picks
from dashboard.site import Page, Site
from dashboard.view import View, query


def layout(audit: Audit, view: View) -> html.Div:
    if not audit.dataset.runs:
        return ui.empty(
            "There are no predictions to measure. Open the data again with --predictions.",
            ui.button("Look through the photos", go=query("")),
            symbol="speedometer2",
        )
    if not audit.parts.evaluation.available():
        return ui.empty(
            "There is no truth to measure against. Open the data again with --truth, or box all "
            "the objects of some photos and mark them done: those photos are then the truth.",
            ui.button("Annotate photos", symbol="pencil", go=query("annotate")),
            ui.truth_switch(),
            symbol="speedometer2",
        )
    mend = ui.button(
        "Mend truth",
        key="t",
        title="The detector is right: add, relabel or move the true box to agree",
        action="mend",
        needs="items",
    )
    tiles = grid.layout(view, tools=[mend] * (audit.dataset.truth is not None), pick="outcome")
    return html.Div([*overview.layout(), details.layout(audit), tiles], className="metrics")


def wire(site: Site) -> None:
    for part in (overview, details, picks):
        part.wire(site)

    @site.action("mend")
    def mend(audit: Audit, order: Order) -> Decision | None:
        if audit.dataset.truth is None:
            raise InputError("There is no truth to mend. Confirm the detection instead.")
        evaluation = audit.parts.evaluation
        evaluation.matches()  # the slow part, done before the log is locked
        return audit.decide(lambda state: suspects.mend(state, evaluation.scored(), order.ids))


PAGE = Page("metrics", "Metrics", "speedometer2", 50, layout, wire, grid.KEYS, FILTERS)
