"""Box size against confidence."""

from typing import Any

import numpy as np
import pandas as pd

from boxaudit.analysis.size import Sizes
from boxaudit.boxes import Boxes, Mask
from dashboard.figures import style
from dashboard.figures.style import Figure
from dashboard.view import query

_NAMED_CLASSES = 5


def by_class(table: pd.DataFrame, in_percent: bool, chosen: str | None = None) -> Figure:
    """One point a class. Its bars reach one standard deviation, the variance's root, each way."""
    table = table.nlargest(style.MOST_POINTS, "detections")
    is_chosen = table["label"] == chosen
    outliers = table[table["outlier"]].nlargest(_NAMED_CLASSES, "unusual")
    named = is_chosen | table.index.isin(outliers.index)
    x, names = np.log10(table["size"]), table["label"].map(style.text)
    # Neighbouring names go above and below by turns, and all point away from the edges.
    level = np.where(x.where(named).rank(method="first") % 2 == 0, "top ", "bottom ")
    side = np.where(x > (x.min() + x.max()) / 2, "left", "right")
    points = {
        "type": "scatter",
        "mode": "markers+text",
        "x": x.tolist(),
        "y": table["score"].tolist(),
        "text": names.where(named, "").tolist(),
        "textposition": np.char.add(level, side).tolist(),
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
    xaxis = style.log_axis(f"mean {_title(in_percent)}", x.to_numpy())
    return style.small([points], xaxis=xaxis, yaxis=style.axis("mean score ± SD"))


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


def _title(in_percent: bool) -> str:
    return "box size, % of photo" if in_percent else "box size, px²"
