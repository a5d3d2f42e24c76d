"""The projected-confidence line, and beside it what is known of accuracy."""

from dataclasses import replace

import numpy as np
from dash import Output, html

from boxaudit.analysis.projection import Projection, project
from boxaudit.audit import Audit
from boxaudit.review.log import Decision
from dashboard import components as ui
from dashboard.actions import Order
from dashboard.figures import projection, style
from dashboard.markup import render
from dashboard.selection import Picked
from dashboard.site import Site
from dashboard.view import View

_FOLLOWS = ("score", "label", "owner", "concept")


def layout() -> html.Section:
    body = html.Div([ui.graph("projection"), ui.fragment("accuracy")], className="beside")
    about = "Mean score of what remains after each elimination. It is not accuracy."
    return ui.panel("projection", "Projected confidence", body, about=about)


def wire(site: Site) -> None:
    outputs = Output("projection", "figure"), Output("projection-finding", "children")
    site.links("projection")

    @site.draws(*outputs, follows=_FOLLOWS)
    def draw(audit: Audit, view: View) -> tuple[style.Figure, str]:
        found = _projected(audit, view)
        if np.isnan(found.score[0]):
            return style.empty(ui.no_scores(audit)), ""
        return projection.line(found), f"{view.filter.label or 'All classes'}: {_finding(found)}"

    @site.fragment("accuracy", follows=_FOLLOWS, live=True)
    def accuracy(audit: Audit, view: View) -> str:
        return render(
            "audit/accuracy.html",
            projection=_projected(audit, view),
            precision=audit.precision(view.filter.label),
            measured=audit.measured_precision(view.filter),
            label=view.filter.label,
            pending=len(audit.parts.spot_check.pending()),
        )

    @site.fragment("spot-check", follows=())
    def offer(audit: Audit, view: View) -> str:
        left = int(np.count_nonzero(audit.state().evidence == 0))
        return render("dialogs/spot-check.html", left=left)

    @site.action("spot-check")
    def draw_sample(audit: Audit, order: Order) -> Decision | None:
        audit.spot_check(order.arg("n", int))
        return audit.parts.review.log.answered(audit.reviewer.request)

    @site.pick("spot-check")
    def sample(audit: Audit, view: View) -> Picked:
        # Reviewed in any other order, or under a filter, a part of the sample would not be random.
        return Picked(
            "Spot check",
            audit.parts.spot_check.pending(),
            fixed=True,
            batches=True,
            empty="The spot check is finished. Its estimate is above.",
        )

    @site.pick("eliminated")
    def eliminated(audit: Audit, view: View) -> Picked:
        state, number = audit.state(), view.whole("of")
        mask = audit.select(replace(view.filter, verdict=None)) & state.eliminated
        rows = np.flatnonzero(mask & (state.decided == number))
        return Picked(f"Eliminated by decision {number}", rows, ranked=True)


def _projected(audit: Audit, view: View) -> Projection:
    return project(audit.state(), audit.select(view.filter))


def _finding(found: Projection) -> str:
    first, last, n = found.score[0], found.score[-1], found.eliminated[-1]
    if not n:
        return f"{first:.3f}. Reject tiles to see it move."
    if np.isnan(last):
        return f"all {n:,} eliminated."
    way = "rose" if last > first + 1e-9 else "fell" if last < first - 1e-9 else "stayed"
    return f"{way} from {first:.4f} to {last:.4f} as {n:,} went."
