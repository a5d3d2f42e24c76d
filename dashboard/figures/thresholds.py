"""Precision, recall and F1 at each least score."""

import math

from boxaudit.analysis.scorecard import Scorecard
from dashboard.figures import style
from dashboard.view import query

_LINES = {
    "precision": ("Precision", "false", {"color": style.ORANGE, "dash": "dash"}),
    "recall": ("Recall", "unfound", {"color": style.GREEN, "dash": "dot"}),
    "f1": ("F1", "errors", {"color": style.BLUE, "width": 3}),
}


def figure(card: Scorecard) -> style.Figure:
    """A click sets the score, and opens what that line counts against the detector."""
    if not card.has_scores:
        return style.empty("")
    sweep = card.thresholds().round(4)
    scores = sweep["score"].tolist()
    traces = [
        {
            "type": "scatter",
            "mode": "lines",
            "name": name,
            "x": scores,
            "y": sweep[column].tolist(),
            "customdata": [query(score=s or None, pick="outcome", of=outcome) for s in scores],
            "line": line,
            "hovertemplate": f"{name} %{{y:.3f}} from score %{{x:.2f}}<extra></extra>",
        }
        for column, (name, outcome, line) in _LINES.items()
    ]
    best, f1 = card.best_threshold()
    if not math.isnan(best):
        traces.append(
            {
                "type": "scatter",
                "mode": "markers",
                "name": "Best F1",
                "x": [best],
                "y": [f1],
                "customdata": [query(score=best or None, pick="outcome", of="errors")],
                "marker": {"color": style.BLUE, "size": 11, "symbol": "diamond"},
                "hovertemplate": "Best F1 %{y:.3f} from score %{x:.2f}<extra></extra>",
            }
        )
    now = {"type": "line", "x0": card.score, "x1": card.score, "y0": 0, "y1": 1, "yref": "paper"}
    return style.figure(
        traces,
        xaxis=style.axis("Least score", range=[0, 1]),
        yaxis=style.axis(range=[0, 1.03]),
        shapes=[now | {"line": {"color": style.GREY, "width": 1}}] if card.score else [],
        showlegend=True,
        legend={"itemclick": False, "itemdoubleclick": False},
    )
