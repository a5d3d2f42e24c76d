"""Precision against recall, as COCO interpolates it."""

from typing import Any

import numpy as np

from boxaudit.analysis.coco import RECALLS
from boxaudit.analysis.scorecard import Scorecard
from boxaudit.boxes import Floats
from dashboard.figures import style
from dashboard.view import query

_CLASSES = 5  # the weakest are drawn beside the mean
_COLOURS = (style.VERMILION, style.ORANGE, style.PURPLE, style.GREEN, style.GREY)


def figure(card: Scorecard) -> style.Figure:
    """The mean at IoU 0.5 and 0.75 with the weakest classes, or the two curves of one class."""
    scored, label = card.scored, card.outcomes.label
    drawn = np.flatnonzero(scored.positives) if label is None else np.array([label])
    if not (card.has_scores and scored.positives[drawn].any()):
        return style.empty("")
    loose, tight = scored.tally.curves[drawn].mean(axis=0)
    name = "Mean" if label is None else card.label
    false = query(pick="outcome", of="false")
    links = [false] * len(RECALLS) if label is None else _thresholds(card)
    traces = [
        _curve(f"{name}, IoU 0.5", loose, links, color=style.BLUE, width=3),
        _curve(
            f"{name}, IoU 0.75",
            tight,
            [query(pick="coco", of="ap75")] * len(RECALLS),
            color=style.BLUE,
            dash="dot",
        ),
    ]
    if label is None and len(drawn) > 1:
        table = card.classes()
        # A class that is never found has no curve to show.
        weakest = table[table["ap50"] > 0].head(_CLASSES)
        for position, name, colour in zip(weakest.index, weakest["label"], _COLOURS, strict=False):
            links = [query(label=name, pick="outcome", of="false")] * len(RECALLS)
            precision = scored.tally.curves[position, 0]
            traces.append(_curve(name, precision, links, color=colour, width=1.5))
    return style.figure(
        traces,
        xaxis=style.axis("Recall", range=[0, 1.01]),
        yaxis=style.axis("Precision", range=[0, 1.03]),
        showlegend=True,
        legend={"itemclick": False, "itemdoubleclick": False},
    )


def _thresholds(card: Scorecard) -> list[str]:
    """For each recall, a link to the false positives that must be accepted to reach it."""
    sweep = card.thresholds()
    steps = (-sweep["recall"].to_numpy()).searchsorted(-RECALLS, "right") - 1
    scores = sweep["score"].to_numpy()[steps.clip(min=0)].tolist()
    return [query(score=score or None, pick="outcome", of="false") for score in scores]


def _curve(name: str, precision: Floats, links: list[str], **line: Any) -> dict[str, Any]:
    return {
        "type": "scatter",
        "mode": "lines",
        "name": style.text(name),
        "x": RECALLS.round(2).tolist(),
        "y": precision.round(4).tolist(),
        "customdata": links,
        "line": line,
        "hovertemplate": "%{fullData.name}<br>precision %{y:.2f} at recall %{x}<extra></extra>",
    }
