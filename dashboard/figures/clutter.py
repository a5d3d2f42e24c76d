"""Clutter against each photo's mean confidence."""

from collections.abc import Sequence

import numpy as np

from boxaudit.analysis.clutter import Clutter
from dashboard.figures import style
from dashboard.figures.style import Figure
from dashboard.view import query


def by_photo(found: Clutter, images: Sequence[str]) -> Figure:
    """One point a photo, and the mean of each bin of equally many photos as a line."""
    shown, trend = style.sampled(len(found.photo)), found.trend()
    names = [images[photo] for photo in found.photo[shown].tolist()]
    x = np.log10(found.clutter[shown])
    points = style.cloud(x, found.score[shown]) | {
        "customdata": [query(pick="photo", of=name) for name in names],
        "hovertext": [
            f"{style.text(name)}<br>{boxes:,} boxes, clutter {clutter:.1f}"
            for name, boxes, clutter in zip(
                names, found.boxes[shown].tolist(), found.clutter[shown].tolist(), strict=True
            )
        ],
        "hovertemplate": "%{hovertext}, mean score %{y:.2f}<extra></extra>",
    }
    line = {
        "type": "scatter",
        "mode": "lines+markers",
        "x": np.log10(trend["clutter"].astype(float)).tolist(),
        "y": trend["score"].tolist(),
        "line": {"color": style.ORANGE, "width": 2.5},
        "marker": {"size": 7},
        "unselected": {"marker": {"opacity": 1}},
        "customdata": [
            query(pick="clutter-bin", of=f"{b.low},{b.high}") for b in trend.itertuples()
        ],
        "hovertext": [
            f"{b.photos:,} photos of clutter {b.low:.1f} to {b.high:.1f}"
            for b in trend.itertuples()
        ],
        "hovertemplate": "%{hovertext}<br>mean score %{y:.3f}<extra></extra>",
    }
    xaxis = style.log_axis("clutter", x) | style.LASSO_AXIS
    yaxis = style.axis("mean score") | style.LASSO_AXIS
    return style.small([points, line], xaxis=xaxis, yaxis=yaxis, dragmode="lasso")
