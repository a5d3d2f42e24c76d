"""The one grid. It shows what the URL picks, a page that fits its place at a time."""

from collections.abc import Sequence

from dash import html
from flask import Response, jsonify

from boxaudit.audit import Audit
from boxaudit.errors import InputError
from boxaudit.review import leases
from boxaudit.review.log import Decision
from dashboard import components as ui
from dashboard import selection
from dashboard.actions import Order, read_body
from dashboard.markup import render
from dashboard.pictures import reference_urls
from dashboard.selection import LEARNT_ORDERS, ORDERS, Picked
from dashboard.site import Site
from dashboard.tiles import box_tiles, framing, render_tiles
from dashboard.view import View

KEYS = {
    "← ↑ → ↓": "Move among the tiles; with Shift, select on the way",
    "Space": "Select or deselect a tile (or click, Shift-click, drag)",
    "a": "Select all tiles, or none",
    "Enter": "Open a tile in the editor (or double-click)",
    "m": "More like this tile",
}
_TILE_PIXELS = {"medium": 112, "large": 176, "huge": 280, "small": 80}
_MOST_TILES = 400
_NARROW = 520  # pixels; below this, a reference would take too many of the tiles' places
_PREVIEW_TILES = 12
_MOST_STEPS = 1000


def layout(view: View, *, tools: Sequence[html.Button] = (), pick: str = "") -> html.Section:
    """The grid as a panel. It fills the height that the page gives it.

    `tools` are the page's own buttons, and `pick` is what it holds when the URL names no pick.
    """
    verdicts = [
        ui.button("Reject", symbol="x-lg", key="r", tone="reject", action="reject", needs="items"),
        ui.button(
            "Confirm", symbol="check-lg", key="c", tone="confirm", action="confirm", needs="items"
        ),
        ui.button(
            "Confirm, reject rest",
            key="x",
            title="Confirm the selected tiles, and reject the rest of the page",
            action="confirm-reject-rest",
            rest="too",
        ),
        ui.button(
            "",
            symbol="check-all",
            key="v",
            title="Reject the selected tiles, and confirm the rest of the page",
            action="reject-confirm-rest",
            rest="too",
        ),
        ui.button("", symbol="tag", title="Relabel", key="l", dialog="relabel", needs="items"),
        ui.button(
            "",
            symbol="eraser",
            title="Take the verdict away",
            key="u",
            action="restore",
            needs="items",
        ),
        ui.button(
            "",
            symbol="magic",
            title="Reject all like these",
            key="s",
            dialog="alike",
            needs="items",
        ),
    ]
    looks = [
        ui.select("order", ORDERS, view, "Order"),
        ui.choice("show", {"crops": "Crops", "photos": "Photos"}),
        ui.select("tile", {size: size.capitalize() for size in _TILE_PIXELS}, view, "Tile size"),
        ui.button("", symbol="arrows-fullscreen", title="Enlarge the grid", key="g", wide="grid"),
    ]
    bar = [html.Div([*verdicts, *tools], className="verdicts"), html.Div(looks, className="looks")]
    return html.Section(
        [html.Div(bar, className="grid-bar"), ui.fragment("grid", usual_pick=pick)],
        id="grid-panel",
        className="panel grid tile-scope",
    )


def wire(site: Site) -> None:
    @site.fragment("grid", follows=(*selection.PARAMETERS, "from", "show", "tile"))
    def grid(audit: Audit, view: View) -> str:
        return _render(audit, view, selection.picked(site, audit, view))

    @site.pick("box")
    def boxes(audit: Audit, view: View) -> Picked:
        ids = [int(id) for id in view.numbers("of") if abs(id) < 2**53]
        rows = audit.dataset.detections.rows_of(ids)
        return Picked("From the chart", rows[rows >= 0], ranked=True)

    @site.pick("photo")
    def photo(audit: Audit, view: View) -> Picked:
        row = audit.dataset.photo_row(view.get("of"))
        rows = audit.dataset.detections.in_photos(row)
        rows = rows[audit.select(view.filter)[rows]]
        return Picked(view.get("of"), rows, photos=audit.dataset.photo_rows([view.get("of")]))

    @site.route("selection", methods=["POST"])
    def steps() -> Response:
        """What the grid holds, for the editor to step through."""
        audit, view = site.audit(), View(read_body(dict))
        picked = selection.picked(site, audit, view)
        order, start = selection.order_of(picked, view), view.whole("from")
        tiles = selection.tiles_between(audit, picked, order, start, start + _MOST_STEPS)
        return jsonify([{"image": audit.dataset.images[t.photo], "id": t.id} for t in tiles])

    @site.fragment("alike")
    def preview_alike(audit: Audit, view: View) -> str:
        state, detections = audit.state(), audit.dataset.detections
        rows = detections.rows_of([int(id) for id in view.numbers("ids") if abs(id) < 2**53])
        if not (rows >= 0).any():
            raise InputError("Select one or more wrong detections first.")
        shown = detections.id[rows[rows >= 0]]
        alike = audit.parts.queue.like(shown, audit.select(view.filter))
        found = detections[detections.rows_of(alike.ids)]
        doubtful = found[_PREVIEW_TILES:][-_PREVIEW_TILES:]
        return render(
            "dialogs/alike.html",
            shown=shown.tolist(),
            alike=alike,
            ids=found.id.tolist(),
            nearest=render_tiles(audit.dataset, box_tiles(state, found[:_PREVIEW_TILES]), side=128),
            farthest=len(doubtful)
            and render_tiles(audit.dataset, box_tiles(state, doubtful), side=128),
        )

    @site.action("reject-alike")
    def reject_alike(audit: Audit, order: Order) -> Decision | None:
        return audit.reject(order.arg("shown", list[int]), unseen=order.arg("ids", list[int]))


def _render(audit: Audit, view: View, picked: Picked) -> str:
    dataset, order = audit.dataset, selection.order_of(picked, view)
    pixels = _TILE_PIXELS[view.choice("tile", _TILE_PIXELS)]
    label = picked.label or view.filter.label
    references = reference_urls(dataset, label)[:3] if view.whole("width", 960) > _NARROW else []
    columns, rows, pixels = _fit(view, pixels, beside=bool(references))
    count = min(columns * rows, _MOST_TILES)
    start = view.whole("from", high=max(0, len(picked) - 1))
    learnt = order in LEARNT_ORDERS
    with leases.turn(audit.workspace):
        tiles = selection.tiles_between(audit, picked, order, start, start + 2 * count)
        tiles, following = tiles[:count], tiles[count:]
        held = [tile.id for tile in tiles if tile.id and learnt]
        leases.hold(audit.workspace, audit.reviewer, held)
    whole, side = view.get("show") == "photos", 192 if pixels <= 150 else 448
    return render(
        "grid.html",
        picked=picked,
        is_pick=bool(view.get("pick")),
        has_usual=bool(view.get("usual_pick")),
        order=ORDERS[order].lower() if order else "",
        batches=learnt or picked.batches,
        label=label,
        references=references,
        start=start,
        count=count,
        shown=len(tiles),
        waiting=sum(tile.status == "unreviewed" for tile in tiles),
        pixels=pixels,
        columns=columns,
        tiles=render_tiles(dataset, tiles, whole=whole, side=side),
        prefetch=[framing(dataset, tile, whole=whole, side=side).url for tile in following],
    )


def _fit(view: View, pixels: int, *, beside: bool) -> tuple[int, int, int]:
    """Columns, rows and side of the tiles that fill the browser's place without scrolling.

    "Reject the rest of the page" must reach only tiles that are in sight.
    """
    gap, caption, heading, reference = 6, 30, 30, 104  # pixels, as in tiles.css
    width = view.whole("width", 960, 200, 8000) - reference * beside
    height = view.whole("height", 480, 150, 8000) - heading + gap
    rows = max(1, round(height / (pixels + caption + gap)))
    pixels = min(height // rows - caption - gap, int(pixels * 1.15), width - gap)
    columns = max(1, round(width / (pixels + gap)))
    return columns, rows, min(pixels, width // columns - gap)
