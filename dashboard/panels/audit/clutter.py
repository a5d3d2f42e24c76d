"""The panel of clutter against confidence."""

from dataclasses import replace
from functools import lru_cache

import numpy as np
from dash import Output, html

from boxaudit.analysis import lasso
from boxaudit.analysis.clutter import Clutter
from boxaudit.audit import Audit
from boxaudit.boxes import Ints
from boxaudit.dataset import Dataset
from boxaudit.review.filter import Filter
from dashboard import components as ui
from dashboard.figures import clutter, style
from dashboard.selection import Picked
from dashboard.site import Site
from dashboard.view import View


def layout() -> html.Section:
    about = "Do crowded photos score lower? Click or lasso photos."
    return ui.panel("clutter", "Clutter against confidence", ui.graph("clutter"), about=about)


def wire(site: Site) -> None:
    site.links("clutter", lasso="clutter-lasso")

    @lru_cache(maxsize=4)
    def above(dataset: Dataset, score: float) -> Clutter:
        return Clutter.of(dataset, ~(dataset.detections.score < score))

    def measured(audit: Audit, view: View) -> Clutter:
        """The photos that have a detection under the filter, by all their boxes of its score."""
        found = above(audit.dataset, view.filter.score)
        if replace(view.filter, score=0) == Filter():
            return found
        return found.within(audit.dataset.detections.photo[audit.select(view.filter)])

    @site.draws(Output("clutter", "figure"), Output("clutter-finding", "children"), live=False)
    def draw(audit: Audit, view: View) -> tuple[style.Figure, str]:
        found = measured(audit, view)
        if not len(found.photo):
            sized = audit.parts.sizes.in_percent
            return style.empty(ui.no_scores(audit) if sized else _NO_SIZES), ""
        finding = found.correlation().sentence("Cluttered photos")
        return clutter.by_photo(found, audit.dataset.images), finding

    @site.pick("clutter-lasso")
    def lassoed(audit: Audit, view: View) -> Picked:
        found = measured(audit, view)
        inside = lasso.inside(np.log10(found.clutter), found.score, view.numbers("of"))
        return _in_photos(audit, view, found.photo[inside], "Lassoed by clutter")

    @site.pick("clutter-bin")
    def binned(audit: Audit, view: View) -> Picked:
        found, (low, high) = measured(audit, view), [*view.numbers("of"), 0, 0][:2]
        inside = (found.clutter >= low) & (found.clutter <= high)
        return _in_photos(audit, view, found.photo[inside], f"Clutter {low:.1f} to {high:.1f}")


_NO_SIZES = "Clutter needs the photos' sizes.<br>Pass --images."


def _in_photos(audit: Audit, view: View, photos: Ints, title: str) -> Picked:
    rows = audit.dataset.detections.in_photos(photos)
    return Picked(f"{title}: {len(photos):,} photos", rows[audit.select(view.filter)[rows]])
