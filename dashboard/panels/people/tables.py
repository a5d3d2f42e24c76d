"""The People page's tables as CSV, whole, by the evidence that is chosen."""

from collections.abc import Callable

import pandas as pd
from flask import Response, request

from boxaudit.audit import Audit
from boxaudit.spreadsheet import spreadsheet_csv
from dashboard.downloads import download
from dashboard.markup import render
from dashboard.panels.people.groups import find_cliques
from dashboard.panels.people.inquiry import RANKING, Inquiry
from dashboard.site import Site
from dashboard.view import View

_FOLLOWS = (*RANKING, "common", "least")


def _similarity(inquiry: Inquiry) -> pd.DataFrame:
    table = inquiry.audit.parts.people.similarity(inquiry.sources, inquiry.score)
    return table.round(5).reset_index(allow_duplicates=True)


_TABLES: dict[str, tuple[str, Callable[[Inquiry], pd.DataFrame]]] = {
    "totems": ("Every class in rank order, with owners and reasons", lambda asked: asked.ranking),
    "evidence": ("Counts for each owner and class", lambda asked: asked.evidence.table()),
    "similarity": ("Cosine similarity of every two owners", _similarity),
    "cliques": ("The groups found, and what they share", lambda asked: find_cliques(asked).table),
}


def wire(site: Site) -> None:
    @site.fragment("people-tables", follows=_FOLLOWS)
    def dialog(audit: Audit, view: View) -> str:
        return render(
            "people/tables.html",
            tables={name: about for name, (about, _) in _TABLES.items()},
            inquiry=Inquiry(audit, view),
            parameters={name: view.get(name) for name in _FOLLOWS},
        )

    @site.route(f"people/<any({', '.join(_TABLES)}):name>.csv")
    def table(name: str) -> Response:
        inquiry = Inquiry(site.audit(), View(request.args))
        content = spreadsheet_csv(_TABLES[name][1](inquiry))
        return download(content, f"{inquiry.audit.dataset.name}-{name}.csv")
