"""What a report is made of."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from markupsafe import Markup
from plotly.io.json import to_json_plotly

from dashboard.figures.style import Figure
from dashboard.markup import render

_LEGEND = {"orientation": "h", "y": 1, "yanchor": "bottom", "font": {"size": 9}}


@dataclass(frozen=True)
class Section:
    name: str  # of its template, and of its anchor
    title: str
    findings: Sequence[str]  # sentences for the first page
    body: Markup


def section(name: str, title: str, findings: Sequence[str], /, **values: Any) -> Section:
    return Section(name, title, findings, Markup(render(f"report/{name}.html", **values)))


@dataclass(frozen=True)
class Chart:
    title: str
    finding: str
    figure: Figure

    @property
    def json(self) -> str:
        """Without the links and the lasso, which lead nowhere outside the dashboard."""
        data = [trace | {"customdata": None} for trace in self.figure["data"]]
        layout = self.figure["layout"] | {"dragmode": False, "legend": _LEGEND}
        return to_json_plotly({"data": data, "layout": layout})
