"""What the grid holds: the things behind a mark, in the order asked for.

The URL names a *pick* and its argument (`?pick=error&of=duplicate`). With none, the grid holds the
detections that pass the filter.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from boxaudit.audit import Audit
from boxaudit.boxes import Boxes, Ints
from boxaudit.errors import InputError
from boxaudit.learning.queueing.queue import smallest
from boxaudit.review import leases
from dashboard.site import Site
from dashboard.tiles import Tile, box_tiles
from dashboard.view import FILTER, View

PARAMETERS = (*FILTER, "pick", "of", "order", "source", "size")
"""All that a pick may depend on. The last two are the People page's evidence and group size."""

ORDERS = {
    "": "Best order",
    "real": "Likely real first",
    "wrong": "Likely wrong first",
    "unsure": "Least sure first",
    "high": "Highest score",
    "low": "Lowest score",
    "large": "Largest",
    "small": "Smallest",
    "photo": "By photo",
    "latest": "Last decided",
}
LEARNT_ORDERS = ("real", "wrong", "unsure")


def _no_rows() -> Ints:
    return np.zeros(0, np.int64)


@dataclass(frozen=True)
class Picked:
    """Detections, then other boxes, then whole photos. Most picks have only one of them."""

    title: str
    detections: Ints = field(default_factory=_no_rows)  # rows of `dataset.detections`
    boxes: Boxes = field(default_factory=Boxes.build)  # true or reviewed ones
    photos: Ints = field(default_factory=_no_rows)
    ranked: bool = False  # the detections' order means something, and is the default
    fixed: bool = False  # and no other order is allowed
    annotate: Callable[[Tile], Tile] | None = None  # adds a note or another box to a shown tile
    label: str | None = None  # the class whose reference is shown, if not the filter's
    empty: str = "Nothing here passes the filter. Lower the score, or clear the filter."
    batches: bool = False  # decided tiles leave the pick, so a finished page is replaced

    def __len__(self) -> int:
        return len(self.detections) + len(self.boxes) + len(self.photos)


def picked(site: Site, audit: Audit, view: View) -> Picked:
    if name := view.get("pick") or view.get("usual_pick"):
        if name not in site.picks:
            raise InputError("This link names a selection that does not exist.")
        return site.picks[name](audit, view)
    label, state = view.filter.label, audit.state()
    title = label or "All classes"
    if len(audit.dataset.detections):
        rows = np.flatnonzero(audit.select(view.filter))
        if len(rows) or label is None or view.filter.verdict:
            return Picked(title, rows)
    # With no predictions, there are still the truth and the photos to look through.
    photos = audit.select_photos(view.filter)
    boxes = state.reviewed if state.truth is None else state.truth
    boxes = boxes[photos[boxes.photo]]
    if label is not None:
        return Picked(title, boxes=boxes[boxes.label == state.label_index(label)])
    bare = np.setdiff1d(np.flatnonzero(photos), boxes.photo)
    return Picked(title, boxes=boxes, photos=bare)


def order_of(selection: Picked, view: View) -> str:
    """The order in force: "" keeps the pick's own."""
    if selection.fixed:
        return ""
    order = view.choice("order", ORDERS)
    return order or ("" if selection.ranked or not len(selection.detections) else "real")


def first_rows(audit: Audit, selection: Picked, order: str, n: int) -> Ints:
    """The first n detections of a selection in an order."""
    rows, state = selection.detections, audit.state()
    if not order or not len(rows):
        return rows[:n]
    if order not in LEARNT_ORDERS:
        boxes = audit.dataset.detections
        keys: dict[str, Callable[[], np.ndarray]] = {
            "high": lambda: -boxes.score[rows],
            "low": lambda: boxes.score[rows],
            "large": lambda: -boxes.area[rows],
            "small": lambda: boxes.area[rows],
            "photo": lambda: boxes.photo[rows],
            "latest": lambda: -state.decided[rows],
        }
        return rows[smallest(keys[order](), n)]
    waiting = np.zeros(len(state.verdict), bool)
    waiting[rows] = True
    waiting &= state.waiting
    # Tiles on a colleague's screen, and those with a verdict, come after the queue.
    taken = audit.dataset.detections.rows_of(leases.held_by_others(audit.workspace, audit.reviewer))
    taken = taken[(taken >= 0) & waiting[taken]]
    waiting[taken] = False
    first = np.r_[audit.parts.queue.rank(waiting, order, n), np.unique(taken)].astype(np.int64)
    if len(first) < n:
        decided = rows[~state.waiting[rows]]
        first = np.r_[first, decided[smallest(-state.decided[decided], n - len(first))]]
    return first[:n]


def tiles_between(
    audit: Audit, selection: Picked, order: str, start: int, stop: int
) -> Sequence[Tile]:
    state = audit.state()
    rows = first_rows(audit, selection, order, stop)[start:]
    reasons = audit.parts.queue.reasons(rows, order) if order in LEARNT_ORDERS and len(rows) else []
    tiles = box_tiles(state, audit.dataset.detections[rows], reasons)
    tiles = [tile if tile.status == "unreviewed" else replace(tile, note="") for tile in tiles]
    start, stop = (max(0, edge - len(selection.detections)) for edge in (start, stop))
    tiles += box_tiles(state, selection.boxes[start:stop])
    start, stop = (max(0, edge - len(selection.boxes)) for edge in (start, stop))
    captions = audit.dataset.photos["caption"].array
    tiles += [Tile(photo, note=captions[photo]) for photo in selection.photos[start:stop].tolist()]
    return list(map(selection.annotate, tiles)) if selection.annotate else tiles
