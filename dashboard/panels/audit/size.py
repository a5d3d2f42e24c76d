"""The panel of box size against confidence."""

from dataclasses import replace

import numpy as np
from dash import Output, html

from boxaudit.analysis import lasso
from boxaudit.analysis.correlation import spearman
from boxaudit.audit import Audit
from dashboard import components as ui
from dashboard.figures import size, style
from dashboard.selection import Picked
from dashboard.site import Site
from dashboard.view import FILTER, View

_WAYS = {"class": "By class", "detection": "By detection"}


def layout() -> html.Section:
    return ui.panel(
        "size",
        "Size against confidence",
        ui.graph("size"),
        tools=ui.choice("points", _WAYS),
        about="Do larger boxes score higher? Click a class, or lasso detections.",
    )


def wire(site: Site) -> None:
    outputs = Output("size", "figure"), Output("size-finding", "children")
    site.links("size", lasso="size-lasso")

    @site.draws(*outputs, follows=(*FILTER, "points"), live=False)
    def draw(audit: Audit, view: View) -> tuple[style.Figure, str]:
        sizes, by_class = audit.parts.sizes, view.choice("points", _WAYS) == "class"
        mask = audit.select(replace(view.filter, label=None) if by_class else view.filter)
        if not len(sizes.rows(mask)):
            return style.empty(ui.no_scores(audit)), ""
        if not by_class:
            figure = size.by_detection(sizes, audit.dataset.detections, mask)
            return figure, sizes.correlation(mask).sentence("Larger boxes")
        table = sizes.by_class(mask)
        correlation = spearman(table["size"].to_numpy(), table["score"].to_numpy())
        figure = size.by_class(table, sizes.in_percent, view.filter.label)
        return figure, correlation.sentence("Larger classes")

    @site.pick("size-lasso")
    def lassoed(audit: Audit, view: View) -> Picked:
        sizes = audit.parts.sizes
        rows = sizes.rows(audit.select(view.filter))
        x, y = np.log10(sizes.size[rows]), audit.dataset.detections.score[rows]
        return Picked("Lassoed by size", rows[lasso.inside(x, y, view.numbers("of"))])
