"""The false-positive bars. They are HTML, so that each is a link that a keyboard reaches."""

from dataclasses import replace

import numpy as np
from dash import html

from boxaudit.audit import Audit
from dashboard import components as ui
from dashboard.markup import render
from dashboard.site import Site
from dashboard.view import View

_MOST_CLASSES = 150


def layout() -> html.Section:
    about = "Share of photos that each is predicted in."
    return ui.panel("shares", "False positives by class", ui.fragment("shares"), about=about)


def wire(site: Site) -> None:
    @site.fragment("shares", live=True)
    def bars(audit: Audit, view: View) -> str:
        found = audit.false_positives(replace(view.filter, label=None))
        table, chosen = found.table, view.filter.label
        shown = table[(table.index < _MOST_CLASSES) | (table["label"] == chosen)]
        return render(
            "audit/shares.html",
            rows=list(shown.itertuples()),
            more=len(table) - len(shown),
            basis=found.basis,
            photos=int(np.count_nonzero(audit.select_photos(view.filter))),
            longest=table["photos"].max(),
            chosen=chosen,
            predicted=len(audit.dataset.detections) > 0,
        )
