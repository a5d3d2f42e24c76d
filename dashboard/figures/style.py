"""One look for all charts. Text and grid colours come from the style sheet, for light and dark.

Figures are plain dictionaries, because Plotly's own objects take longer to check than to draw.
"""

import html
import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from boxaudit.boxes import Floats, Ints
from boxaudit.rows import spaced

Figure = dict[str, Any]

# Okabe and Ito's colours, which colour-blind readers can tell apart, on white and on dark grey.
BLUE, ORANGE, GREEN, VERMILION = "#2b8fd6", "#e69f00", "#009e73", "#d55e00"
PURPLE, SKY, YELLOW, GREY = "#cc79a7", "#56b4e9", "#d9cb2a", "#8a94a3"
PALETTE = (BLUE, ORANGE, GREEN, VERMILION, PURPLE, SKY, YELLOW, GREY)
CONFIRMED, REJECTED, UNREVIEWED = GREEN, VERMILION, GREY
DENSITY = [[0, "rgba(43,143,214,0)"], [1e-6, "rgba(43,143,214,0.12)"], [1, BLUE]]
"""A colour scale from nothing to much, which suits both backgrounds."""

CONFIG: Any = {
    "displayModeBar": False,
    "displaylogo": False,
    "showSendToCloud": False,
    "showAxisDragHandles": False,
    "showTips": False,
}

MOST_POINTS = 1000
"""More SVG points than this make a lasso drag slowly."""

_SAMPLED_POINTS = 400  # show a cloud's shape as well as the most do, and paint sooner

LASSO_AXIS = {"fixedrange": False}
"""Plotly draws no lasso along a fixed axis."""

_FONT = "Inter, -apple-system, BlinkMacSystemFont, Segoe UI, Roboto, Liberation Sans, sans-serif"
_CLEAR = "rgba(0,0,0,0)"
_AXIS = {"automargin": True, "zeroline": False, "fixedrange": True, "gridcolor": "#8884"}


def text(words: object) -> str:
    """Users' text for a chart, where Plotly would otherwise read it as markup or a template."""
    return html.escape(str(words), quote=False).replace("%{", "%&#123;")


def axis(title: str = "", **options: Any) -> dict[str, Any]:
    return _AXIS | {"title": {"text": title, "standoff": 4, "font": {"size": 11}}} | options


def figure(traces: Sequence[dict[str, Any]], **layout: Any) -> Figure:
    defaults = {
        "margin": {"l": 8, "r": 10, "t": 6, "b": 8},
        "paper_bgcolor": _CLEAR,
        "plot_bgcolor": _CLEAR,
        "font": {"family": _FONT, "size": 11, "color": "#5b6472"},
        "hoverlabel": {"bgcolor": "#1f2530", "bordercolor": "#1f2530", "font": {"color": "#fff"}},
        "colorway": PALETTE,
        "hovermode": "closest",
        "dragmode": False,
        "showlegend": False,
        "xaxis": axis(),
        "yaxis": axis(),
    }
    return {"data": list(traces), "layout": defaults | layout}


def empty(message: str) -> Figure:
    """A chart with nothing to show but what to do next. Lines are broken with <br>."""
    note = {"text": message, "showarrow": False, "xref": "paper", "yref": "paper"}
    hidden = {"visible": False}
    return figure([], xaxis=hidden, yaxis=hidden, annotations=[note | {"font": {"size": 12}}])


def small(traces: Sequence[dict[str, Any]], xaxis: dict, yaxis: dict, **layout: Any) -> Figure:
    """A chart with short ticks. Its margins are fixed, which saves Plotly a second pass."""
    fixed, margin = {"automargin": False}, {"l": 54, "r": 10, "t": 6, "b": 34}
    return figure(traces, xaxis=xaxis | fixed, yaxis=yaxis | fixed, margin=margin, **layout)


def log_axis(title: str, logs: Floats) -> dict[str, Any]:
    """For values given as log10. Unlike on Plotly's log axis, a lasso comes back in those too."""
    low, high = (math.floor(logs.min()), math.ceil(logs.max())) if len(logs) else (0, 1)
    span = np.ptp(logs) if len(logs) else 1
    steps = (1, 2, 3, 4, 6, 8) if span < 1 else (1, 2, 5) if span < 3 else (1,)
    ticks = [step * 10.0**power for power in range(low, high + 1) for step in steps]
    return axis(title, tickvals=np.log10(ticks).tolist(), ticktext=[f"{t:,g}" for t in ticks])


def sampled(n: int) -> Ints:
    """Which of n points to draw: all, or a sample if they are too many."""
    return spaced(np.arange(n), n if n <= MOST_POINTS else _SAMPLED_POINTS)


def cloud(x: Floats, y: Floats, *, faint: bool = False) -> dict[str, Any]:
    """Many small points."""
    # With `opacity` in place of a clear colour, the browser would paint each on its own layer.
    marker = {"size": 3 if faint else 4.5, "color": f"{GREY if faint else BLUE}80"}
    xy = {"x": x.round(4).tolist(), "y": y.round(4).tolist()}
    return {"type": "scatter", "mode": "markers", "marker": marker} | xy
