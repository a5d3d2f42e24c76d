"""People: from photos and captions to "these people share this object"."""

import dash_bootstrap_components as dbc
from dash import html

from boxaudit.audit import Audit
from boxaudit.people.evidence import SOURCES
from dashboard import components as ui
from dashboard.markup import render
from dashboard.panels import grid
from dashboard.panels.people import groups, maps, photos, tables
from dashboard.panels.people.inquiry import (
    COMMON,
    EVIDENCE,
    GROUP_SIZE,
    LARGEST_GROUP,
    Inquiry,
)
from dashboard.site import Page, Site
from dashboard.view import View

_NO_OWNERS = (
    "This page compares owners: the people, cameras or sites that the photos come from. These "
    "photos have none. Open the data again with one of these:"
)
_OWNERS_FROM = {
    "folder": "sub-folders",
    "COLUMN": "a table's column",
    "PATTERN": "a part of the file name",
}


def layout(audit: Audit, view: View) -> html.Div:
    if not audit.dataset.owners:
        ways = [
            html.P([html.Code(f"--owners {value}"), f" for {source}"])
            for value, source in _OWNERS_FROM.items()
        ]
        return ui.empty(_NO_OWNERS, *ways, symbol="people")
    controls = [
        ui.fragment("sources", "sources"),
        _number("size", "Group size", GROUP_SIZE),
        html.Span([_number("least", "Join people who share", 1), " or more"]),
        ui.select("common", COMMON, view, "Common objects"),
        ui.button("Tables", symbol="table", title="Download as CSV", dialog="people-tables"),
    ]
    return html.Div(
        [
            html.Div(controls, className="people-bar"),
            groups.layout(),
            maps.layout(),
            photos.layout(view),
        ],
        className="people",
    )


def _number(parameter: str, label: str, default: int) -> html.Label:
    control = dbc.Input(
        id=f"set-{parameter}", type="number", min=1, max=LARGEST_GROUP, step=1, value=default
    )
    return ui.bound(parameter, control, label, default=str(default))


def wire(site: Site) -> None:
    @site.fragment("sources", follows=EVIDENCE)
    def sources(audit: Audit, view: View) -> str:
        return render("people/sources.html", sources=SOURCES, inquiry=Inquiry(audit, view))

    for part in (groups, maps, photos, tables):
        part.wire(site)


PAGE = Page(
    "people",
    "People",
    "people",
    40,
    layout,
    wire,
    keys=grid.KEYS,
    filters=("score", "label", "owner", "verdict"),
)
