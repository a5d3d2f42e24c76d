"""The row of totals at the top of the Audit page. Each leads to what it counts."""

import numpy as np
from dash import html

from boxaudit.audit import Audit
from boxaudit.review.facts import Verdict
from dashboard import components as ui
from dashboard.markup import render
from dashboard.selection import Picked
from dashboard.site import Site
from dashboard.view import View


def layout() -> html.Div:
    return ui.fragment("totals", "totals")


def wire(site: Site) -> None:
    @site.fragment("totals", live=True)
    def totals(audit: Audit, view: View) -> str:
        state, mask = audit.state(), audit.select(view.filter)
        verdicts = {v.name: np.count_nonzero(mask & (state.verdict == v.value)) for v in Verdict}
        return render(
            "audit/totals.html",
            photos=np.count_nonzero(audit.select_photos(view.filter)),
            detections=sum(verdicts.values()),
            reviewed=verdicts["CONFIRMED"] + verdicts["REJECTED"],
            confirmed=verdicts["CONFIRMED"],
            rejected=verdicts["REJECTED"],
            real_left=audit.parts.queue.real_left(mask),
            precision=audit.precision(view.filter.label),
            measured=audit.measured_precision(view.filter),
            problems=len(audit.dataset.problems),
            unmatched=len(audit.unmatched),
        )

    @site.pick("photos")
    def photos(audit: Audit, view: View) -> Picked:
        return Picked("Photos", photos=np.flatnonzero(audit.select_photos(view.filter)))

    @site.pick("reviewed")
    def reviewed(audit: Audit, view: View) -> Picked:
        state = audit.state()
        rows = np.flatnonzero(audit.select(view.filter) & (state.decided > 0))
        latest_first = rows[np.argsort(-state.decided[rows], kind="stable")]
        return Picked("Reviewed", latest_first, ranked=True, empty="Nothing here is reviewed yet.")
