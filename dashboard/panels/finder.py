"""The finder: a class, and the photos most likely to hold it unboxed."""

import base64
import io
from dataclasses import replace

import numpy as np
from dash import html
from PIL import Image

from boxaudit.audit import Audit
from boxaudit.boxes import Floats
from boxaudit.errors import InputError
from boxaudit.people.hunt import Hunt
from boxaudit.review.filter import Filter
from boxaudit.review.log import Decision
from boxaudit.wording import count
from dashboard import components as ui
from dashboard.actions import Item, Order
from dashboard.markup import render
from dashboard.panels.people.inquiry import GROUP_SIZE, LARGEST_GROUP
from dashboard.pictures import reference_urls
from dashboard.site import Site
from dashboard.tiles import Tile, framing, render_tiles
from dashboard.view import View

KEYS = {
    "← ↑ → ↓": "Move among the tiles; with Shift, select on the way",
    "Space": "Select or deselect a tile (or click, Shift-click, drag)",
    "Enter": "Open the photo in the editor, to mend the proposed box",
}
_BATCH = 12
_MOST_SKIPPED = 600
_CLASSES = 300
_FOLLOWS = ("label", "owner", "new_owners", "truth", "show", "from", "hunt", "size")
# Cold is dimmed and hot is left nearly clear, so that the heat does not hide the object.
_HEAT_STOPS = [0, 0.25, 0.55, 1]
_HEAT_COLOURS = np.array(
    [[8, 12, 40, 105], [60, 16, 90, 90], [240, 110, 20, 80], [255, 220, 60, 25]]
)


def layout(audit: Audit, view: View) -> html.Section:
    hunting = _is_hunting(view)
    if not (view.filter.label or hunting):
        return html.Section(
            ui.fragment("finder-classes"), id="classes-panel", className="panel grid"
        )
    answers = [
        ui.button(
            "Dismiss",
            symbol="x-lg",
            key="r",
            tone="reject",
            title="The class is not in this photo",
            action="dismiss-found",
            needs="items",
        ),
        ui.button(
            "Accept",
            symbol="check-lg",
            key="c",
            tone="confirm",
            title="Keep the proposed box",
            action="accept-found",
            needs="items",
        ),
        ui.button(
            "Accept, dismiss rest",
            key="x",
            title="Accept the selected tiles, and dismiss the other undecided ones",
            action="keep-found",
            rest="too",
        ),
        ui.button(
            "Mend",
            symbol="pencil",
            key="e",
            title="Open in the editor",
            edit="",
            needs="items",
        ),
    ]
    owners = ui.choice("new_owners", {"": "Any owner", "1": "New owners first"})
    truth = ui.choice("truth", {"": "Beyond the truth", "ignore": "Ignore the truth"})
    looks = [
        owners if audit.dataset.owners and not hunting else None,
        truth if audit.dataset.truth is not None and not hunting else None,
        ui.choice("show", {"": "Photos", "crops": "Crops"}),
        ui.button("Heat", symbol="fire", key="h", title="Show or hide the heat maps", heat=""),
    ]
    bar = [html.Div(answers, className="verdicts"), html.Div(looks, className="looks")]
    return html.Section(
        [html.Div(bar, className="grid-bar"), ui.fragment("finder")],
        id="finder-panel",
        className="panel grid tile-scope",
    )


def wire(site: Site) -> None:
    @site.fragment("finder", follows=_FOLLOWS)
    def finder(audit: Audit, view: View) -> str:
        if not _is_hunting(view):
            return _batch(audit, view, label) if (label := view.filter.label) else ""
        hunt = audit.parts.people.hunt(view.whole("size", GROUP_SIZE, 1, LARGEST_GROUP))
        if hunt.step is None or hunt.rounds >= view.whole("hunt", 1, 1):
            return render("find/hunted.html", hunt=hunt)
        return _batch(audit, view, hunt.step.label, hunt)

    site.fragment("finder-classes", follows=(), live=True)(_classes)

    @site.fragment("finder-tally", follows=("label",), live=True)
    def tally(audit: Audit, view: View) -> str:
        label = view.filter.label
        return render("find/tally.html", tally=audit.parts.finder.tally(label)) if label else ""

    site.action("accept-found")(lambda audit, order: _answer(audit, order.items, []))
    site.action("dismiss-found")(lambda audit, order: _answer(audit, [], order.items))

    @site.action("keep-found")
    def keep(audit: Audit, order: Order) -> Decision | None:
        return _answer(audit, order.items, [i for i in order.rest if i.verdict == "unreviewed"])


def _is_hunting(view: View) -> bool:
    """The totem hunt chooses each batch, up to the round that `hunt` names, unless a class is."""
    return bool(view.get("hunt")) and not view.filter.label


def _answer(audit: Audit, accepted: list[Item], dismissed: list[Item]) -> Decision | None:
    from boxaudit.learning.finding.edits import answer

    labels = {item.label for item in (*accepted, *dismissed)}
    if len(labels) != 1:
        raise InputError("Select one or more proposed boxes of a class first.")
    (label,) = labels
    yes, no = ([(i.image, i.box) for i in items if i.box] for items in (accepted, dismissed))
    return audit.decide(lambda state: answer(state, label, yes, no))


def _classes(audit: Audit, view: View) -> str:
    dataset, state = audit.dataset, audit.state()
    reviewed, classes = state.reviewed, len(state.labels)
    pairs = np.unique(np.column_stack([reviewed.label, reviewed.photo]), axis=0)
    found = np.bincount(pairs[:, 0], minlength=classes)
    detected = np.bincount(dataset.detections.label, minlength=classes)
    cards = [
        {
            "label": state.labels[at],
            "url": next(iter(reference_urls(dataset, state.labels[at])), ""),
            "found": found[at],
            "detected": detected[at],
        }
        for at in np.argsort(detected, kind="stable")[:_CLASSES]
    ]
    unseen = int(np.count_nonzero(detected == 0))
    return render("find/classes.html", cards=cards, classes=classes, unseen=unseen)


def _batch(audit: Audit, view: View, label: str, hunt: Hunt | None = None) -> str:
    dataset, status = audit.dataset, audit.parts.index.status()
    start = view.whole("from", high=_MOST_SKIPPED)
    try:
        if hunt and hunt.step:
            search = audit.parts.finder.search(label, _BATCH, True, among=hunt.step.among)
        else:
            search = audit.parts.finder.search(
                label,
                start + _BATCH,
                new_owners=view.get("new_owners") == "1",
                beyond_truth=view.get("truth") != "ignore",
                among=audit.select_photos(Filter(owner=view.filter.owner)),
            )
    except InputError as error:
        return render("find/waiting.html", label=label, reason=str(error), status=status)
    tiles = []
    for found in search.proposals[start:]:
        note = " · ".join(filter(None, [dataset.photos["owner"].iat[found.photo], found.reason]))
        tile = Tile(found.photo, found.box, label=label, note=note, status="unreviewed")
        close = framing(dataset, tile, side=448)
        data = {"close": close.url, "place": close.box, "aspect": str(close.aspect)}
        data |= {"draw": label, "proposed": ",".join(map(str, found.box))}
        tiles.append(replace(tile, overlay=_heat_url(found.heat), data=data))
    columns, width, height = _fit(view)
    whole = view.get("show") != "crops"
    return render(
        "find/batch.html",
        label=label,
        search=search,
        hunt=hunt,
        sources=" and ".join(count(n, source) for source, n in search.sources.items() if n),
        references=reference_urls(dataset, label, 448)[:1],
        status=status,
        start=start,
        batch=_BATCH,
        shown=len(tiles),
        more=start + len(tiles) < search.left and start < _MOST_SKIPPED,
        columns=columns,
        width=width,
        height=height,
        tiles=render_tiles(dataset, tiles, whole=whole, side=448),
    )


def _fit(view: View) -> tuple[int, int, int]:
    """Columns, width and height at which a batch is largest with all of it in sight."""
    gap, caption, heading, aside = 6, 30, 30, 216  # pixels, as in find.css
    width = view.whole("width", 1300, 400, 8000) - aside
    height = view.whole("height", 560, 200, 8000) - heading
    fits = [
        (columns, width // columns - gap, height * columns // _BATCH - caption - gap)
        for columns in (3, 4, 6)
    ]
    return max(fits, key=lambda fit: min(fit[1] * 3, fit[2] * 4))


def _heat_url(heat: Floats) -> str:
    """A pixel a patch, which the browser smooths."""
    channels = [np.interp(heat, _HEAT_STOPS, levels) for levels in _HEAT_COLOURS.T]
    file = io.BytesIO()
    Image.fromarray(np.dstack(channels).astype(np.uint8)).save(file, "PNG")
    return f"data:image/png;base64,{base64.b64encode(file.getvalue()).decode()}"
