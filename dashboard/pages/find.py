"""Find missed: what captions name and no box shows, and the finder."""

from dash import Output, html

from boxaudit.audit import Audit
from dashboard import components as ui
from dashboard.panels import captions, finder
from dashboard.site import Page, Site
from dashboard.view import View

_PARTS = {"captions": "Captions against predictions", "finder": "Finder"}


def layout(audit: Audit, view: View) -> html.Div:
    """find.js puts the first part in the URL, so that choosing a class does not change parts."""
    first = "captions" if (audit.dataset.photos["caption"] != "").any() else "finder"
    parts = [ui.choice("part", _PARTS), html.Div(id="find-part")]
    return html.Div(parts, className="find", **ui.data(first=first))


def wire(site: Site) -> None:
    captions.wire(site)
    finder.wire(site)

    @site.draws(Output("find-part", "children"), follows=("part", "label", "hunt"), live=False)
    def part(audit: Audit, view: View) -> html.Section | None:
        if not view.get("part"):
            return None
        is_finder = view.choice("part", _PARTS) == "finder"
        return finder.layout(audit, view) if is_finder else captions.layout(view)


PAGE = Page(
    "find", "Find missed", "binoculars", 30, layout, wire, finder.KEYS, ("score", "label", "owner")
)
