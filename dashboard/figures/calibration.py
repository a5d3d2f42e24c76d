"""How often detections of each score are right."""

from boxaudit.analysis.scorecard import Scorecard
from boxaudit.wording import count
from dashboard.figures import style
from dashboard.view import query


def figure(card: Scorecard) -> style.Figure:
    """One point for each tenth of the scores, with its 95% interval."""
    table = card.calibration()
    if table.empty:
        return style.empty("")
    points = {
        "type": "scatter",
        "mode": "lines+markers",
        "x": table["score"].tolist(),
        "y": table["precision"].tolist(),
        "error_y": {
            "array": (table["high"] - table["precision"]).tolist(),
            "arrayminus": (table["precision"] - table["low"]).tolist(),
            "thickness": 1,
            "width": 3,
        },
        "marker": {"size": 9},
        "customdata": [query(pick="scores", of=start) for start in table["start"]],
        "hovertext": [
            f"{count(n, 'detection')} with score {start:.1f} to {stop:.1f}"
            for start, stop, n in zip(
                table["start"], table["stop"], table["detections"], strict=True
            )
        ],
        "hovertemplate": "%{hovertext}<br>%{y:.0%} are right<extra></extra>",
    }
    diagonal = {"type": "line", "x0": 0, "y0": 0, "x1": 1, "y1": 1, "layer": "below"}
    return style.figure(
        [points],
        xaxis=style.axis("Score", range=[-0.02, 1.02]),
        yaxis=style.axis("Share that is right", range=[-0.04, 1.04], tickformat=".0%"),
        shapes=[diagonal | {"line": {"color": style.GREY, "width": 1, "dash": "dot"}}],
        annotations=[
            {"text": "too modest", "x": 0.12, "y": 0.9, "showarrow": False},
            {"text": "too sure", "x": 0.9, "y": 0.1, "showarrow": False},
        ],
    )
