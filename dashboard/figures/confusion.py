"""The confusion matrix, with the background as its last row and column."""

import numpy as np
import pandas as pd

from boxaudit.analysis.confusion import BACKGROUND
from boxaudit.analysis.scorecard import Scorecard
from boxaudit.wording import count
from dashboard.figures import style
from dashboard.view import query

_NAME_CHARACTERS = 16
# Errors run from -1 to 0 and the diagonal from 0 to 1. Clear colours suit both backgrounds.
_SCALE = [
    [0, "rgba(213,94,0,0.7)"],
    [0.5, "rgba(213,94,0,0.08)"],
    [0.5, "rgba(43,143,214,0.08)"],
    [1, "rgba(43,143,214,0.7)"],
]


def figure(card: Scorecard, most: int = 24) -> style.Figure:
    """Of more than `most` classes, the most confused; of one class, those it is confused with."""
    cells = card.confusion.cells()
    classes = _shown(cells, card.outcomes.label)
    if not len(classes):
        return style.empty("")
    shown = [*sorted(classes[:most].tolist()), BACKGROUND]
    cells = cells[cells["true"].isin(shown) & cells["detected"].isin(shown)]
    names = {label: card.scored.labels[label] for label in shown[:-1]} | {BACKGROUND: "background"}
    shade, text, hover, links = np.full((4, len(shown), len(shown)), None)
    fullest = np.log1p(cells["count"].max())
    for true, detected, n in cells.to_numpy().tolist():
        at = shown.index(true), shown.index(detected)
        shade[at] = round(float(np.log1p(n) / fullest), 3) * (1 if true == detected else -1)
        text[at] = str(n) if n < 10_000 else f"{n / 1000:.0f}k"
        hover[at] = style.text(cell_title(card, true, detected) + f": {n:,}")
        links[at] = query(pick="confused", of=f"{true},{detected}")
    heatmap = {
        "type": "heatmap",
        "z": shade.tolist(),
        "text": np.where(text, text, "").tolist(),
        "hovertext": hover.tolist(),
        "customdata": links.tolist(),
        "texttemplate": "%{text}",
        "hovertemplate": "%{hovertext}<extra></extra>",
        "hoverongaps": False,
        "colorscale": _SCALE,
        "zmin": -1,
        "zmax": 1,
        "showscale": False,
        "xgap": 1,
        "ygap": 1,
    }
    ticks = {
        "tickvals": list(range(len(shown))),
        "ticktext": [style.text(_short(names[label])) for label in shown],
        "showgrid": False,
        "ticks": "",
        "minor": {"tick0": 0.5, "dtick": 1, "showgrid": True, "gridcolor": "#8882"},
    }
    part = f" ({most} of {count(len(classes), 'class')})" if len(classes) > most else ""
    return style.figure(
        [heatmap],
        xaxis=style.axis(f"Detected as{part}", autotickangles=[0, -35, -90], **ticks),
        yaxis=style.axis("Truth", autorange="reversed", **ticks),
    )


def cell_title(card: Scorecard, true: int, detected: int) -> str:
    labels = card.scored.labels
    if true == BACKGROUND:
        return f"Background taken for {labels[detected]}"
    if detected == BACKGROUND:
        return f"{labels[true]} taken for background"
    return (
        f"{labels[true]} found"
        if true == detected
        else f"{labels[true]} taken for {labels[detected]}"
    )


def _shown(cells: pd.DataFrame, label: int | None) -> np.ndarray:
    """Classes by how often they are swapped with another, then by all their boxes."""
    if label is not None:
        cells = cells[(cells["true"] == label) | (cells["detected"] == label)]
    true, detected, n = cells.to_numpy().T
    swapped = (true != detected) & (true != BACKGROUND) & (detected != BACKGROUND)
    classes, side = np.unique(np.r_[true, detected], return_inverse=True)
    boxes, swaps = (np.bincount(side, np.tile(weight, 2)) for weight in (n, n * swapped))
    classes = classes[np.lexsort((-boxes, -swaps))]
    return classes[classes != BACKGROUND]


def _short(name: str) -> str:
    return name if len(name) <= _NAME_CHARACTERS else name[: _NAME_CHARACTERS - 1] + "…"
