"""Box size against confidence."""

from typing import Any

import numpy as np
import pandas as pd

from boxaudit.analysis.size import Sizes
from boxaudit.boxes import Boxes, Floats, Ints, Mask
from dashboard.figures import style
from dashboard.figures.style import Figure
from dashboard.view import query

_NAMED_CLASSES = 5
_LETTER = np.array([0.02, 0.4])  # width and height, as shares of the points' spread on a laptop
_CORNERS = {
    "top right": (1, 1),
    "top left": (-1, 1),
    "bottom right": (1, -1),
    "bottom left": (-1, -1),
}


def by_class(table: pd.DataFrame, in_percent: bool, chosen: str | None = None) -> Figure:
    """One point a class. Its bars reach one standard deviation, the variance's root, each way."""
    table = table.nlargest(style.MOST_POINTS, "detections")
    is_chosen = table["label"] == chosen
    outliers = table[table["outlier"]].nlargest(_NAMED_CLASSES, "unusual")
    named = is_chosen | table.index.isin(outliers.index)
    x, names = np.log10(table["size"]), table["label"].map(style.text)
    letters = table["label"].str.len().clip(lower=1).where(named, 0).to_numpy()
    points = {
        "type": "scatter",
        "mode": "markers",
        "x": x.tolist(),
        "y": table["score"].tolist(),
        "cliponaxis": False,
        "marker": {
            "opacity": 1,
            "line": {"width": 0},
            "size": np.where(is_chosen, 12, 8).tolist(),
            "color": np.where(is_chosen, style.ORANGE, style.BLUE).tolist(),
            "symbol": np.where(table["outlier"], "diamond", "circle").tolist(),
        },
        "error_y": {
            "array": np.sqrt(table["score_variance"].fillna(0)).tolist(),
            "color": "rgba(138,148,163,0.45)",
            "thickness": 1,
            "width": 0,
        },
        "customdata": [query(label=label, pick=None, of=None) for label in table["label"]],
        "hoverinfo": "text",
        "hovertext": [
            f"<b>{name}</b> · {row.detections:,} detections<br>mean size {row.size:.4g}"
            f"{'%' if in_percent else ' px²'}<br>mean score {row.score:.3f}, "
            f"variance {row.score_variance:.5f}"
            for name, row in zip(names, table.itertuples(), strict=True)
        ],
    }
    # A trace of their own: Plotly never draws a text on a point that once had none.
    captions = {
        "type": "scatter",
        "mode": "markers+text",
        "x": x[named].tolist(),
        "y": table["score"][named].tolist(),
        "text": names[named].tolist(),
        "textposition": _name_corners(x.to_numpy(), table["score"].to_numpy(), letters),
        "marker": {"size": 8, "opacity": 0},
        "cliponaxis": False,
        "hoverinfo": "skip",
    }
    xaxis = style.log_axis(f"mean {_title(in_percent)}", x.to_numpy())
    return style.small([points, captions], xaxis=xaxis, yaxis=style.axis("mean score ± SD"))


def by_detection(sizes: Sizes, boxes: Boxes, mask: Mask) -> Figure:
    """One point a detection or, where they are too many, a sample of them over their density."""
    rows = sizes.rows(mask)
    shown = rows[style.sampled(len(rows))]
    x = np.log10(sizes.size[shown])
    traces: list[dict[str, Any]] = [
        style.cloud(x, boxes.score[shown], faint=len(shown) < len(rows))
        | {
            "customdata": [f"?pick=box&of={id}" for id in boxes.id[shown].tolist()],
            "hovertemplate": "score %{y:.2f}<extra></extra>",
        }
    ]
    if len(shown) < len(rows):
        density = sizes.density(mask)
        lattice = {"x": density.log_size, "y": density.score, "z": np.sqrt(density.counts).round(1)}
        looks = {"colorscale": style.DENSITY, "showscale": False, "hoverinfo": "skip"}
        traces.append({"type": "heatmap"} | {k: v.tolist() for k, v in lattice.items()} | looks)
    xaxis = style.log_axis(_title(sizes.in_percent), x) | style.LASSO_AXIS
    yaxis = style.axis("score") | style.LASSO_AXIS
    return style.small(traces, xaxis=xaxis, yaxis=yaxis, dragmode="lasso")


def _name_corners(x: Floats, y: Floats, letters: Ints) -> list[str]:
    """For each point with letters, the corner where its name covers least and stays in sight."""
    points = np.column_stack([(v - v.min()) / (np.ptp(v) or 1) for v in (x, y)])
    corners, taken = list[str](), list[Floats]()

    def cost(box: Floats) -> float:
        low, high = box
        covered = ((points > low) & (points < high)).all(axis=1).sum()
        crossed = sum((np.minimum(high, b[1]) > np.maximum(low, b[0])).all() for b in taken)
        return float(covered + 10 * crossed + 20 * (low[0] < 0 or high[0] > 1))

    for at in np.flatnonzero(letters).tolist():
        size = _LETTER * [letters[at], 1]
        boxes = {
            corner: np.sort([points[at], points[at] + size * way], axis=0)
            for corner, way in _CORNERS.items()
        }
        corners.append(min(boxes, key=lambda corner: cost(boxes[corner])))
        taken.append(boxes[corners[-1]])
    return corners


def _title(in_percent: bool) -> str:
    return "box size, % of photo" if in_percent else "box size, px²"
