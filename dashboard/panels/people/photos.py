"""What the grid shows for a node, an edge, a cell or a row of the People page."""

from dataclasses import replace

import numpy as np
from dash import html

from boxaudit.audit import Audit
from boxaudit.people import exhibits
from boxaudit.people.exhibits import Exhibits
from boxaudit.wording import count
from dashboard import components as ui
from dashboard.panels import captions, grid
from dashboard.panels.people.inquiry import PICK, Inquiry
from dashboard.selection import Picked
from dashboard.site import Site
from dashboard.tiles import Tile
from dashboard.view import View


def layout(view: View) -> html.Section:
    dismiss = ui.button(
        "",
        symbol="eye-slash",
        title="Not there: the caption is wrong about this photo",
        key="d",
        action="not-there",
        needs="items",
    )
    return grid.layout(view, tools=[dismiss], pick=PICK)


def wire(site: Site) -> None:
    site.action("not-there")(captions.not_there)
    site.pick(PICK)(_picked)


def _picked(audit: Audit, view: View) -> Picked:
    inquiry, state, dataset = Inquiry(audit, view), audit.state(), audit.dataset
    (label, names), (owners, labels) = inquiry.focus, inquiry.lit
    if not (label or names):
        return Picked("Evidence", empty="Nobody has anything yet. Choose other evidence.")
    mentions = audit.parts.people.mentions(state)
    title = _title(label, names)
    found = exhibits.behind(state, mentions, inquiry.sources, view.filter, labels, owners)
    if not found and len(names) < 2:
        found, title = _leads(inquiry), f"{title}: leads"
    to_draw = dict(found.mentions[["photo", "label"]].to_numpy().tolist())

    def annotate(tile: Tile) -> Tile:
        owner = dataset.owners[dataset.photo_owner[tile.photo]]
        if tile.box:
            return replace(tile, note=owner)
        name = state.labels[to_draw[tile.photo]]
        return replace(tile, label=name, note=f"{owner}: {tile.note}", data={"draw": name})

    return Picked(
        title,
        found.detections,
        found.boxes,
        found.mentions["photo"].to_numpy(),
        ranked=True,
        annotate=annotate,
        empty="They share nothing, by this evidence."
        if len(names) > 1 and not len(labels)
        else "No photo shows this. Look for it on the Find missed page.",
    )


def _leads(inquiry: Inquiry) -> Exhibits:
    """Whatever any source shows at any score, where the chosen ones show nothing."""
    audit, (label, names), (owners, labels) = inquiry.audit, inquiry.focus, inquiry.lit
    state = audit.state()
    return exhibits.behind(
        state,
        audit.parts.people.mentions(state),
        inquiry.lead_sources,
        replace(inquiry.view.filter, score=0),
        labels if label else np.arange(len(state.labels)),
        owners if names else np.arange(len(audit.dataset.owners)),
    )


def _title(label: str | None, owners: tuple[str, ...]) -> str:
    who = " and ".join(owners) if len(owners) < 3 else count(len(owners), "owner")
    if label is None:
        return f"Shared by {who}" if len(owners) > 1 else who
    return f"{label} of {who}" if owners else label
