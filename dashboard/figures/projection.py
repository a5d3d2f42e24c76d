"""The projected-confidence line."""

import numpy as np

from boxaudit.analysis.projection import Projection
from boxaudit.rows import spaced
from dashboard.figures import style
from dashboard.figures.style import Figure

_MOST_STEPS = 400


def line(projection: Projection) -> Figure:
    """A step up is a triangle that points up, and a fall one that points down."""
    shown = spaced(np.flatnonzero(np.isfinite(projection.score)), _MOST_STEPS)
    x, y = projection.eliminated[shown], projection.score[shown]
    way = np.sign(np.diff(y, prepend=y[:1]).round(12)).astype(int)
    steps = {
        "type": "scatter",
        "mode": "lines+markers",
        "x": x.tolist(),
        "y": y.tolist(),
        "line": {"color": style.GREY, "width": 1.5},
        "cliponaxis": False,
        "marker": {
            "size": 9 if len(x) < 40 else 5,
            "symbol": np.array(["circle", "triangle-up", "triangle-down"])[way].tolist(),
            "color": np.array([style.GREY, style.BLUE, style.VERMILION])[way].tolist(),
        },
        "customdata": [
            f"?pick=eliminated&of={number}" if number else "?pick=&of="
            for number in projection.decision[shown].tolist()
        ],
        "hovertemplate": "%{x:,} eliminated<br>mean score %{y:.4f}<extra></extra>",
    }
    last, margin = max(int(x[-1]), 4), max(np.ptp(y) * 0.1, 0.002)
    xaxis = style.axis("detections eliminated", range=[-last / 30, last * 1.04], tickformat=",d")
    yaxis = style.axis("mean score", range=[y.min() - margin, y.max() + margin], nticks=5)
    return style.small([steps], xaxis=xaxis | {"nticks": 5}, yaxis=yaxis)
