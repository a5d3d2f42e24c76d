"""Browse: mark examples, and the trees that suit them show more of the same."""

from dash import html

from boxaudit.audit import Audit
from dashboard import components as ui
from dashboard.panels.browse import search
from dashboard.site import Page
from dashboard.view import View

KEYS = {
    "← ↑ → ↓": "Move among the tiles; with Shift, select on the way",
    "Space": "Select or deselect a tile (or click, Shift-click, drag)",
    "Enter": "Open a tile in the editor (or double-click)",
    "m": "Start a new search from this tile",
}


def layout(audit: Audit, view: View) -> html.Div:
    marks = [
        ui.button("Like these", symbol="plus-circle-fill", key="p", mark="yes", needs="items"),
        ui.button("Not like these", symbol="dash-circle-fill", key="n", mark="no", needs="items"),
        ui.button(
            "Like these, not the rest",
            key="x",
            title="Mark the selected tiles positive, and the rest of the top panel negative",
            mark="split",
        ),
        ui.button("Unmark", symbol="eraser", key="u", mark="none", needs="items"),
    ]
    bar = html.Div([html.Div(marks), ui.fragment("browse-kinds")], className="grid-bar")
    return html.Div([bar, ui.fragment("browse")], className="browse tile-scope")


PAGE = Page("browse", "Browse", "diagram-3", 70, layout, search.wire, KEYS)
