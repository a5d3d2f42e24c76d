"""Audit: where the detector is wrong, and the grid in which to say so."""

from dash import html

from boxaudit.audit import Audit
from dashboard.panels import clutter, grid, projection, shares, size, totals
from dashboard.site import Page, Site
from dashboard.view import View


def layout(audit: Audit, view: View) -> html.Div:
    charts = [size.layout(), clutter.layout(), projection.layout()]
    return html.Div(
        [
            totals.layout(),
            html.Div(charts, className="audit-charts"),
            html.Div([shares.layout(), grid.layout(view)], className="audit-review"),
        ],
        className="audit",
    )


def wire(site: Site) -> None:
    for panel in (totals, size, clutter, projection, shares):
        panel.wire(site)


PAGE = Page("", "Audit", "grid-1x2", 10, layout, wire, grid.KEYS)
