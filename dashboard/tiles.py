"""Tiles: the one way in which a box or a photo is shown small, on any page."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
from markupsafe import Markup

from boxaudit.boxes import Boxes, clip
from boxaudit.dataset import Dataset
from boxaudit.review.facts import Box
from boxaudit.review.state import State
from dashboard.crops import WHOLE, Window
from dashboard.markup import render
from dashboard.pictures import photo_url

_CONTEXT = 1.35  # a crop's side, in lengths of its box's longer side
_LEAST_SHARE = 0.06  # of the photo's longer side: a speck needs more around it to be recognised


@dataclass(frozen=True)
class Tile:
    """A whole photo, or a box in it. With an `id`, the tile shows the verdict and can take one."""

    photo: int
    box: Box | None = None
    id: int | None = None
    label: str = ""
    score: float | None = None
    note: str = ""  # why it is here
    status: str = ""  # a verdict, "unseen", "truth", or "" for none
    overlay: str = ""  # URL of a picture laid over the whole photo, such as a heat map
    other_box: Box | None = None  # drawn dashed, to compare with
    data: Mapping[str, str] = field(default_factory=dict)  # data-* attributes for a page's script


def box_tiles(state: State, boxes: Boxes, notes: Sequence[str] = ()) -> list[Tile]:
    """Detections, true boxes or reviewed boxes, each as it now is."""
    tiles = []
    rows = state.dataset.detections.rows_of(boxes.id).tolist()
    for i, (id, row) in enumerate(zip(boxes.id.tolist(), rows, strict=True)):
        fact = state.box_fact(id, row)
        score = boxes.score[i].item()
        tiles.append(
            Tile(
                photo=int(boxes.photo[i]),
                box=(fact and fact.value.new_box) or tuple(boxes.xywh[i].tolist()),
                id=id,
                label=fact.value.final_label if fact else state.labels[boxes.label[i]],
                score=None if np.isnan(score) else score,
                note=notes[i] if len(notes) else "",
                status=status_of(state, id, row),
            )
        )
    return tiles


def status_of(state: State, id: int, row: int) -> str:
    """A verdict; "unseen" for a rejection that nobody looked at; "truth" for a true box."""
    fact = state.box_fact(id, row)
    if fact is None:
        return "unreviewed" if row >= 0 else "truth"
    record = fact.value
    if record.verdict == "rejected":
        return "rejected" if record.looked else "unseen"
    return "truth" if record.origin == "truth" else record.verdict


def marks_of(state: State, ids: Sequence[int]) -> dict[int, dict[str, str]]:
    """What a browser needs to bring tiles up to date where they are."""
    ids = [id for id in ids if 0 <= id < 2**53]
    marks = {}
    for id, row in zip(ids, state.dataset.detections.rows_of(ids).tolist(), strict=True):
        fact = state.box_fact(id, row)
        marks[id] = {"status": status_of(state, id, row)}
        if fact:
            marks[id] |= {"label": fact.value.final_label, "who": fact.who}
        elif row >= 0:
            marks[id]["label"] = state.labels[state.dataset.detections.label[row]]
    return marks


def render_tiles(
    dataset: Dataset, tiles: Iterable[Tile], *, whole: bool = False, side: int = 256
) -> Markup:
    """Selectable tiles, cropped to their boxes unless `whole`, of `side` pixels at most."""
    framed = [framing(dataset, tile, whole=whole, side=side) for tile in tiles]
    return Markup(render("tiles.html", tiles=framed))


@dataclass(frozen=True)
class Framing:
    """A tile's picture, and where its boxes lie in it as CSS."""

    tile: Tile
    image: str
    url: str
    window: Window
    aspect: float
    box: str
    other_box: str
    photo: str  # where the whole photo would lie, for the overlay


def framing(dataset: Dataset, tile: Tile, *, whole: bool = False, side: int = 256) -> Framing:
    size = dataset.sizes[tile.photo].astype(float)
    boxes = np.array([box for box in (tile.box, tile.other_box) if box], float).reshape(-1, 4)
    if not size.all():  # no file and no declared size: the boxes are all that we know
        size = np.maximum((boxes[:, :2] + boxes[:, 2:]).max(axis=0, initial=0), 1)
    boxes = clip(boxes, size)
    corner, extent, window = np.zeros(2), size, WHOLE
    if len(boxes) and not whole:
        near, far = boxes[:, :2].min(axis=0), (boxes[:, :2] + boxes[:, 2:]).max(axis=0)
        extent = np.minimum(max((far - near).max() * _CONTEXT, size.max() * _LEAST_SHARE), size)
        corner = np.clip((near + far - extent) / 2, 0, size - extent)
        left, top, right, bottom = (np.r_[corner, corner + extent] / np.tile(size, 2)).tolist()
        window = (left, top, min(right, 1), min(bottom, 1))

    def place(box: np.ndarray) -> str:
        shares = np.r_[box[:2] - corner, box[2:]] / np.tile(extent, 2)
        return "left:{:.2%};top:{:.2%};width:{:.2%};height:{:.2%}".format(*shares)

    return Framing(
        tile,
        dataset.images[tile.photo],
        photo_url(dataset, tile.photo, side, window),
        window,
        round(extent[0] / extent[1], 4),
        place(boxes[0]) if tile.box else "",
        place(boxes[-1]) if tile.other_box else "",
        place(np.r_[0, 0, size]) if tile.overlay else "",
    )
