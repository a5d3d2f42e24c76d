"""The Teach canvas. The browser keeps the labels, and asks here where they put each sample."""

from typing import Any

import msgspec
import numpy as np
import pandas as pd
from dash import html
from flask import Response, jsonify

from boxaudit.audit import Audit
from boxaudit.boxes import Ints, Mask
from boxaudit.errors import InputError
from boxaudit.learning.pictures import Pictures
from boxaudit.learning.teaching.shelf import Shelf
from boxaudit.learning.teaching.svm import Lesson, teach
from boxaudit.learning.teaching.tables import Table, TableLesson
from boxaudit.wording import count
from dashboard import components as ui
from dashboard.actions import read_body
from dashboard.markup import render
from dashboard.panels.samples import NAMES, NOUNS, sample_tiles
from dashboard.panels.teach.source import SHOWN, Source
from dashboard.pictures import photo_url
from dashboard.site import Site
from dashboard.tiles import framing
from dashboard.view import View

KEYS = {
    "← ↑ → ↓": "Move among the samples",
    "Space": "Select or deselect a sample (or Shift-click, or drag a frame around some)",
    "Shift ← →": "Move the selected samples a step towards negative or positive",
    "Enter": "Open a crop or photo in the editor (or double-click)",
}
_UNSURE = 0.25  # as in teach-swarm.js
_SUGGESTED = 5
_MOST_LABELLED = 300  # on the canvas: the latest
_LEADING = 7
_CELL_CHARACTERS = 80
_LARGE_PIXELS = 256  # of the one sample that is pointed at
_PIXELS = {100: 112, 200: 60, 400: 40}  # by the most samples on the canvas: about as they are drawn


class _Asked(msgspec.Struct):
    view: dict[str, str] = {}
    labels: list[tuple[str, float]] = []  # to train on
    keep: list[str] = []  # to show in any case, the most important last


def layout() -> html.Section:
    layouts = [
        ui.button("Update layout", symbol="stars", key="u", tone="primary", teach="update"),
        ui.button("Undo layout", key="b", title="Undo the last training", teach="undoLayout"),
        ui.button("Reset layout", key="x", title="Clear all labels", teach="reset"),
    ]
    labels = [
        ui.button("Next suggestion", symbol="question-circle", key="s", teach="suggest"),
        ui.button("Undo label", key="[", title="Take back the last drag", teach="undoLabel"),
        ui.button("Redo label", key="]", title="Make that drag again", teach="redoLabel"),
    ]
    sides = [
        ui.button("Negative", symbol="dash-circle-fill", key="n", teach="negative"),
        ui.button("Not sure", key="0", title="Take the label away", teach="unlabel"),
        ui.button("Positive", symbol="plus-circle-fill", key="p", teach="positive"),
    ]
    return ui.panel(
        "teach",
        "Teach a concept",
        html.Div([html.Div(layouts), html.Div(labels)], className="grid-bar"),
        html.Div(sides, className="teach-sides"),
        html.Div(id="teach-canvas"),
        tools=ui.fragment("teach-source"),
        about="Drag samples left if they are not what you mean, and right if they are. "
        "The farther from the centre, the surer you are.",
    )


def wire(site: Site, shelf: Shelf) -> None:
    @site.route("teach/layout", methods=["POST"])
    def update_layout() -> Response:
        audit, asked = site.audit(), read_body(_Asked)
        view = View(asked.view)
        source = Source.of(audit, view, shelf)
        samples, among = source.load(audit, view, shelf)
        noun = NOUNS[source.samples]
        if not len(samples):
            raise InputError(f"There are no such {noun}s in the index. Choose other samples.")
        lesson = teach(samples, dict(asked.labels))
        suggested = lesson.suggestions(_SUGGESTED, among)
        wanted = int(view.choice("shown", SHOWN))
        rows = _shown(lesson, asked, suggested, wanted, among)
        if not len(rows):
            raise InputError("Nothing here passes the filter. Lower the score, or clear it.")
        if isinstance(samples, Table):
            looks, learnt = _table(TableLesson(samples, lesson), rows)
        else:
            looks, learnt = _pictures(audit, samples, lesson, rows, min(wanted, len(samples)))
        ranks = {row: rank for rank, row in enumerate(suggested.tolist(), 1)}
        places = zip(rows.tolist(), samples.keys[rows], lesson.confidence[rows], looks, strict=True)
        return jsonify(
            trained=lesson.trained,
            finding=_finding(lesson, noun, len(rows)),
            learnt=render("teach/learnt.html", rows=learnt if lesson.trained else []),
            samples=[
                {"key": str(key), "model": round(float(at), 3), "rank": ranks.get(row), **look}
                for row, key, at, look in places
            ],
        )


def _shown(lesson: Lesson, asked: _Asked, suggested: Ints, n: int, among: Mask | None) -> Ints:
    keys = dict.fromkeys([*(key for key, _ in asked.labels), *asked.keep])
    kept = lesson.samples.rows_of(keys)
    kept = kept[kept >= 0][-_MOST_LABELLED:]
    useful = lesson.useful(max(n - len(kept), n // 2), among)
    return pd.unique(np.concatenate([kept, suggested, useful]))


def _finding(lesson: Lesson, noun: str, shown: int) -> str:
    total = len(lesson.label)
    some = f" The canvas shows {shown}." if shown < total else ""
    if not lesson.trained:
        return f"{count(total, noun)}.{some}"
    sure = np.abs(lesson.confidence) >= _UNSURE
    positive = int((sure & (lesson.confidence > 0)).sum())
    return (
        f"Of {count(total, noun)}, the model finds {positive:,} positive and "
        f"{sure.sum() - positive:,} negative, and is unsure of {total - sure.sum():,}.{some}"
    )


def _table(taught: TableLesson, rows: Ints) -> tuple[list[dict[str, Any]], list[dict[str, Any]]]:
    """How the rows look, and what was learnt."""
    table, leading = taught.table, taught.leading(_LEADING)
    cells = table.frame[leading["column"]].iloc[rows].astype("str").fillna("–")
    looks = [
        {
            "name": key[:_CELL_CHARACTERS],
            "facts": [
                (column[:_CELL_CHARACTERS], cell[:_CELL_CHARACTERS].removesuffix(".0"))
                for column, cell in zip(cells.columns, values, strict=True)
            ],
        }
        for key, values in zip(table.keys[rows], cells.to_numpy().tolist(), strict=True)
    ]
    learnt = [
        {"name": f"{column}: {term}" if term else column, "share": share, "positive": positive}
        for column, share, term, positive in leading.itertuples(index=False)
    ]
    return looks, learnt


def _pictures(
    audit: Audit, samples: Pictures, lesson: Lesson, rows: Ints, wanted: int
) -> tuple[list[dict[str, Any]], list[dict[str, Any]]]:
    """How the crops or photos look, and what was learnt."""
    looks, side = [], next(side for most, side in _PIXELS.items() if wanted <= most)
    for tile in sample_tiles(audit, samples, rows):
        framed = framing(audit.dataset, tile, side=side)
        score = None if tile.score is None else f"{tile.score:.2f}"
        facts = {
            "photo": framed.image,
            "score": score,
            "verdict": tile.status,
            "caption": tile.note,
        }
        looks.append(
            {
                "name": tile.label or framed.image.rpartition("/")[2],
                "url": framed.url,
                "large": photo_url(audit.dataset, tile.photo, _LARGE_PIXELS, framed.window),
                "image": framed.image,
                "id": tile.id,
                "facts": [(name, text[:_CELL_CHARACTERS]) for name, text in facts.items() if text],
            }
        )
    shares = sorted(zip(lesson.shares().tolist(), samples.groups, strict=True), reverse=True)
    return looks, [{"name": NAMES[kind], "share": share} for share, kind in shares]
