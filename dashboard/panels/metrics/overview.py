"""What is always in sight: the numbers, the classes and the kinds of error."""

from dataclasses import asdict
from typing import Any

import numpy as np
import pandas as pd
from dash import html

from boxaudit.analysis.scorecard import Scorecard
from boxaudit.analysis.suspects import NO_BOX
from boxaudit.audit import Audit
from dashboard import components as ui
from dashboard import metric_findings as findings
from dashboard.markup import render
from dashboard.panels.metrics import FILTERS
from dashboard.site import Site
from dashboard.view import View

MOST_ROWS = 250
"""Of a table. The filter reaches the classes and owners beyond."""

_COLUMNS = {
    "label": "Class",
    "objects": "Objects",
    "ap": "AP",
    "ap50": "AP50",
    "precision": "Precision",
    "recall": "Recall",
    "f1": "F1",
    "false": "False",
    "unfound": "Not found",
    "threshold": "Best score",
}
_LARGEST_FIRST = ("objects", "false", "unfound")


def layout() -> list[html.Section | html.Div]:
    return [
        ui.fragment("metric-numbers", "metric-numbers"),
        html.Section(ui.fragment("metric-classes"), id="classes-panel", className="panel"),
        html.Section(ui.fragment("metric-errors"), id="errors-panel", className="panel"),
    ]


def wire(site: Site) -> None:
    @site.fragment("metric-numbers", follows=FILTERS, live=True)
    def numbers(audit: Audit, view: View) -> str:
        card = audit.scorecard(view.filter)
        return table(
            "numbers",
            card,
            metrics=asdict(card.metrics()) if card.has_scores else None,
            counts=card.outcomes.counts(),
            rates=card.rates(),
            best=card.best_threshold(),
        )

    @site.fragment("metric-classes", follows=(*FILTERS, "sort"), live=True)
    def classes(audit: Audit, view: View) -> str:
        card = audit.scorecard(view.filter)
        sort = view.choice("sort", ["ap", *_COLUMNS])
        rows = card.classes().sort_values(
            sort,
            ascending=sort not in _LARGEST_FIRST,
            key=lambda column: column.str.casefold() if sort == "label" else column,
            kind="stable",
        )
        return table("classes", card, rows, columns=_COLUMNS, sort=sort)

    @site.fragment("metric-errors", follows=FILTERS, live=True)
    def errors(audit: Audit, view: View) -> str:
        card = audit.scorecard(view.filter)
        rows = card.errors()
        longest = np.nan_to_num(rows["gain"].max()) or 1
        unboxed = 0 if audit.dataset.truth is None else (card.suspects["mistake"] == NO_BOX).sum()
        return table("errors", card, rows, longest=longest, unboxed=unboxed)


def table(template: str, card: Scorecard, rows: pd.DataFrame | None = None, **values: Any) -> str:
    """One of `templates/metrics`, with the first of the `rows` and those of the chosen class."""
    if rows is not None:
        shown = np.arange(len(rows)) < MOST_ROWS
        if "label" in rows and rows["label"].is_unique:
            shown |= rows["label"] == card.label
        values |= {"rows": rows[shown].to_dict("records"), "more": np.count_nonzero(~shown)}
    return render(
        f"metrics/{template}.html", card=card, findings=findings, decimal=findings.decimal, **values
    )
