"""Teach: drag samples left and right, and a model learns the concept behind them."""

from collections.abc import Sequence
from pathlib import Path

from dash import html

from boxaudit.audit import Audit
from boxaudit.learning.teaching.shelf import Shelf
from dashboard import components as ui
from dashboard.panels.teach import canvas, concepts, source
from dashboard.settings import DEMO
from dashboard.site import Page, Site
from dashboard.view import FILTER, View


def layout(audit: Audit, view: View) -> html.Div:
    beside = [
        ui.panel("sample", "Sample", html.Div(id="teach-sample")),
        ui.panel("learnt", "What it learnt", html.Div(id="teach-learnt", className="scrolls")),
        ui.panel("concepts", "Concepts", ui.fragment("teach-concepts")),
    ]
    return html.Div([canvas.layout(), html.Aside(beside)], className="teach")


def teach_page(tables: Sequence[Path], filters: Sequence[str] = FILTER) -> Page:
    """The page, with these tables at hand beside the uploaded ones."""

    def wire(site: Site) -> None:
        shelf = Shelf(site.base.workspace, tables)
        for panel in (source, canvas, concepts):
            panel.wire(site, shelf)

    return Page("teach", "Teach", "mortarboard", 60, layout, wire, canvas.KEYS, filters)


PAGE = teach_page([DEMO.parent / "dishes.csv"])
