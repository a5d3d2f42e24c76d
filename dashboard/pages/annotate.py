"""Annotate: the one box editor. The server lists a photo's boxes, and editor.js draws them."""

from dataclasses import dataclass

import numpy as np
from dash import html

from boxaudit.audit import Audit
from boxaudit.boxes import Boxes
from boxaudit.dataset import Dataset
from boxaudit.errors import InputError
from boxaudit.review.facts import Box
from boxaudit.review.state import State
from dashboard import components as ui
from dashboard.markup import render
from dashboard.pictures import photo_url, reference_urls
from dashboard.site import Page, Site
from dashboard.tiles import Tile, box_tiles
from dashboard.view import FILTER, View

KEYS = {
    "Drag": "Draw a box; on the selected one, move or resize it",
    "Click": "Select the smallest box there; again for the next",
    "Wheel": "Zoom. Drag with Space or the right button to pan",
    "j k": "Select the next or the previous box",
    "← ↑ → ↓": "Move the box; with Shift, resize it; with Alt, finely. With none selected, pan",
    "Enter": "Save the box that n began",
    "Esc": "Cancel, or deselect",
}
_FOLLOWS = (*FILTER, "image", "draw")
_SUGGESTED_PHOTOS = 5_000
_MOST_BOXES = 1_000
_FAINT_SCORE = 0.05  # validation runs keep boxes down to 0.001, which would bury the others
_SIDES = (1600, 8192)  # pixels: of the photo at first, and once it is zoomed into


@dataclass(frozen=True)
class Row:
    """A box in the editor's list."""

    tile: Tile
    origin: str
    first_label: str
    first_box: Box | None


def layout(audit: Audit, view: View) -> html.Div:
    def tool(symbol: str, title: str, key: str, name: str, text: str = "") -> html.Button:
        return ui.button(text, symbol=symbol, title=title, key=key, tool=name)

    search = ui.text_field("image", "Photo", placeholder="Photo name", suggestions="photo-names")
    bar = [
        tool("arrow-left", "Back to the tiles", "b", "back"),
        tool("chevron-left", "Previous", "[", "previous"),
        html.Span(id="editor-position", className="muted nowrap"),
        tool("chevron-right", "Next", "]", "next"),
        search,
        ui.fragment("photo-names"),
        ui.fragment("editor-class", "editor-class"),
        tool("plus-square", "Begin a box, to place with the arrow keys", "n", "new", "New box"),
        html.Span(className="spacer"),
        tool("zoom-out", "Zoom out", "-", "zoom-out"),
        tool("zoom-in", "Zoom in", "+", "zoom-in"),
        tool("arrows-angle-contract", "Fit the photo", "0", "fit"),
    ]
    stage = html.Div(id="stage", tabIndex=0, role="application", **ui.aria(label="Box editor"))
    about_box = [
        ui.button("Confirm", key="c", tone="confirm", action="confirm", needs="items"),
        ui.button(
            "Reject",
            key="r",
            tone="reject",
            title="Reject, or delete",
            action="reject",
            needs="items",
        ),
        ui.button("", symbol="tag", title="Relabel", key="l", dialog="relabel", needs="items"),
        ui.button(
            "",
            symbol="vector-pen",
            title="Draw this box anew",
            key="w",
            tool="redraw",
            needs="items",
        ),
        ui.button(
            "",
            symbol="eraser",
            title="Restore the original",
            key="u",
            action="restore",
            needs="items",
        ),
    ]
    side = [html.Div(about_box, className="editor-verdicts"), ui.fragment("editor")]
    return html.Div(
        [
            html.Section([html.Div(bar, className="editor-bar"), stage], className="panel"),
            html.Aside(side, className="panel"),
        ],
        className="editor tile-scope",
    )


def wire(site: Site) -> None:
    @site.fragment("editor", follows=_FOLLOWS, live=True)
    def boxes(audit: Audit, view: View) -> str:
        dataset, state = audit.dataset, audit.state()
        passing = _passing(audit, view)
        photo = _photo(dataset, view.get("image"), passing)
        rows, label = _rows(state, photo, view.filter.score), _class(audit, view, photo)
        before, after = passing[passing < photo], passing[passing > photo]
        return render(
            "annotate/boxes.html",
            image=dataset.images[photo],
            about=dataset.photos.iloc[photo],
            urls=[photo_url(dataset, photo, side) for side in _SIDES],
            previous=dataset.images[before[-1]] if len(before) else "",
            next=dataset.images[after[0]] if len(after) else "",
            position=f"{len(before) + 1:,} of {len(before) + len(after) + 1:,}",
            faint_below=_FAINT_SCORE,
            done=state.done[photo],
            rows=rows[:_MOST_BOXES],
            more=max(0, len(rows) - _MOST_BOXES),
            references={
                name: urls[:3]
                for name in dict.fromkeys([label, *(row.tile.label for row in rows)])
                if (urls := reference_urls(dataset, name))
            },
        )

    @site.fragment("editor-class", follows=("label", "draw", "image"), live=True)
    def drawn_class(audit: Audit, view: View) -> str:
        photo = _photo(audit.dataset, view.get("image"), _passing(audit, view))
        labels = sorted(audit.labels, key=str.casefold)
        return render("annotate/class.html", labels=labels, chosen=_class(audit, view, photo))

    @site.fragment("photo-names", follows=())
    def names(audit: Audit, view: View) -> str:
        return render("annotate/photo-names.html", images=audit.dataset.images[:_SUGGESTED_PHOTOS])


def _passing(audit: Audit, view: View) -> np.ndarray:
    """The photos to step through when the editor was not opened from tiles."""
    photos = audit.select_photos(view.filter)
    if view.filter.label or view.filter.verdict:
        holding = audit.dataset.detections.photo[audit.select(view.filter)]
        photos = np.bincount(holding, minlength=len(photos)) > 0
    return np.flatnonzero(photos)


def _photo(dataset: Dataset, name: str, passing: np.ndarray) -> int:
    """The photo of that name, or the one with the shortest name that holds it."""
    if not name:
        return int(passing[0]) if len(passing) else 0
    if (row := dataset.photo_rows([name])[0]) >= 0:
        return int(row)
    images = dataset.photos["image"].reset_index(drop=True)
    holding = images[images.str.contains(name.strip(), case=False, regex=False)]
    if not len(holding):
        raise InputError(f"No photo has {name!r} in its name.")
    return int(holding.str.len().idxmin())


def _class(audit: Audit, view: View, photo: int) -> str:
    """The class of the next box that is drawn."""
    if (asked := view.get("draw") or view.get("label")) in audit.labels:
        return asked
    detections = audit.dataset.detections
    own = detections.label[detections.in_photos(photo)]
    return audit.labels[own[0]] if len(own) else next(iter(audit.labels), "")


def _rows(state: State, photo: int, score: float) -> list[Row]:
    """Reviewed boxes, true boxes, then detections by score. Deleted true boxes stay, to restore."""
    dataset = state.dataset
    inside = dataset.detections.in_photos(photo)
    inside = inside[~(dataset.detections.score[inside] < score) | (state.decided[inside] > 0)]
    detections = dataset.detections[inside]
    detections = detections[np.argsort(-detections.score, kind="stable")]
    reviewed = state.reviewed[state.reviewed.in_photos(photo)]
    others = reviewed[~np.isin(reviewed.id, [*detections.id, *state.inherited])]
    truth = (
        Boxes.build() if dataset.truth is None else dataset.truth[dataset.truth.in_photos(photo)]
    )
    rows = []
    for origin, boxes in (("added", others), ("truth", truth), ("detection", detections)):
        for tile, label, box in zip(box_tiles(state, boxes), boxes.label, boxes.xywh, strict=True):
            first = tuple(box.tolist())
            rows.append(
                Row(tile, origin, state.labels[label], None if first == tile.box else first)
            )
    return rows


PAGE = Page("annotate", "Annotate", "bounding-box", 20, layout, wire, KEYS)
