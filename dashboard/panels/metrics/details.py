"""The panel of tabs: four charts, the slices, the mistakes in the truth, and the other run."""

from collections.abc import Callable
from typing import Any

from dash import Output, html, no_update

from boxaudit.analysis.scorecard import Scorecard
from boxaudit.analysis.suspects import MISTAKES
from boxaudit.audit import Audit
from dashboard import components as ui
from dashboard import metric_findings as findings
from dashboard.figures import calibration, confusion, curves, style, thresholds
from dashboard.panels.metrics import FILTERS
from dashboard.panels.metrics.overview import table
from dashboard.site import Site
from dashboard.view import View, query

_CHARTS: dict[str, tuple[str, Callable[[Scorecard], str]]] = {
    "curves": ("Precision against recall, as the least score falls.", findings.curves),
    "confusion": ("What each true class is detected as, at IoU 0.5.", findings.confusion),
    "threshold": ("What each least score gives. Click to try one.", findings.thresholds),
    "calibration": ("How often each score is right, with 95% intervals.", findings.calibration),
}
_MATRIX_CLASSES = {False: 10, True: 24}  # by whether the panel is tall
_LISTED_MISTAKES = 50


def layout(audit: Audit) -> html.Section:
    tabs = ui.choice("tab", {tab: tab.capitalize() for tab in _tabs(audit)})
    if audit.dataset.truth is not None:  # the last tab brings its cases into the grid
        setattr(tabs.children[-1], "data-go", query(tab="truth", pick="mistake", of=None))
    return html.Section(
        [html.Header(tabs), ui.fragment("metric-details"), ui.graph("metric-chart")],
        id="details-panel",
        className="panel",
    )


def wire(site: Site) -> None:
    site.links("metric-chart")

    @site.draws(Output("metric-chart", "figure"), follows=(*FILTERS, "tab", "tall"))
    def chart(audit: Audit, view: View) -> Any:
        tab = view.choice("tab", _tabs(audit))
        if tab not in _CHARTS:
            return no_update
        if not audit.parts.evaluation.available():
            return style.empty("")
        card = audit.scorecard(view.filter)
        if tab == "confusion":
            return confusion.figure(card, _MATRIX_CLASSES[bool(view.get("tall"))])
        return {"curves": curves, "threshold": thresholds, "calibration": calibration}[tab].figure(
            card
        )

    @site.fragment("metric-details", follows=(*FILTERS, "tab", "tall", "run"), live=True)
    def details(audit: Audit, view: View) -> str:
        tab, card = view.choice("tab", _tabs(audit)), audit.scorecard(view.filter)
        tall = bool(view.get("tall"))
        size = {"tall": tall, "resize": query(tall=None if tall else 1)}
        if tab == "slices":
            rows = card.slices()
            scale = {"overall": card.rates().f1, "top": rows["high"].max()}
            return table("slices", card, rows, **scale, **size)
        if tab == "truth":
            found = card.mistakes()
            counts = found["mistake"].value_counts().reindex(MISTAKES, fill_value=0).to_dict()
            return table("mistakes", card, found[:_LISTED_MISTAKES], counts=counts, **size)
        if tab == "runs":
            run = view.choice("run", card.rivals)
            compared = card.compared(run)
            rows = card.changes(run)
            return table("runs", card, rows, compared=compared, run=run, **size)
        about, finding = _CHARTS[tab]
        return table("chart", card, about=about, finding=finding(card), **size)


def _tabs(audit: Audit) -> list[str]:
    dataset = audit.dataset
    runs, truth = ["runs"] * (len(dataset.runs) > 1), ["truth"] * (dataset.truth is not None)
    return [*runs, *_CHARTS, "slices", *truth]
