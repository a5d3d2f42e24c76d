"""Audit: where the detector is wrong, and the grid in which to say so."""

from typing import Any

from dash import Input, Output, html, no_update

from boxaudit.audit import Audit
from dashboard.panels import grid
from dashboard.panels.audit import clutter, projection, shares, size, totals
from dashboard.site import Page, Site
from dashboard.view import View

_CHARTS = (size, clutter, projection)


def layout(audit: Audit, view: View) -> html.Div:
    places = [html.Div(className="panel") for _ in _CHARTS]
    return html.Div(
        [
            totals.layout(),
            html.Div(places, id="audit-charts", className="audit-charts"),
            html.Div([shares.layout(), grid.layout(view)], className="audit-review"),
        ],
        className="audit",
    )


def wire(site: Site) -> None:
    for panel in (totals, shares, *_CHARTS):
        panel.wire(site)

    # Plotly takes the browser a second to load, and the first tiles should not wait behind it.
    @site.app.callback(Output("audit-charts", "children"), Input("painted", "data"))
    def show_charts(painted: bool | None) -> Any:
        return [chart.layout() for chart in _CHARTS] if painted else no_update


PAGE = Page("", "Audit", "grid-1x2", 10, layout, wire, grid.KEYS)
