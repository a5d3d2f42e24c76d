"""What an item of the agenda is about, as it now stands. The meeting and the report show it."""

from dataclasses import dataclass
from typing import Any

from boxaudit.errors import InputError
from boxaudit.review import agenda, edits
from boxaudit.review.state import State
from dashboard.tiles import Tile, status_of


@dataclass(frozen=True)
class Subject:
    title: str
    tile: Tile | None = None
    page: str | None = None  # of a view
    lost: str = ""  # why less is shown than was flagged


def subject_of(state: State, item: Any) -> Subject:
    """For a row of `Audit.agenda`."""
    if item.view is not None:
        return Subject("A view", page=agenda.page_of(item.view))
    photo = int(state.dataset.photo_rows([item.image])[0])
    if photo < 0:
        return Subject(item.image, lost="The photo is no longer in the data.")
    if item.box is None:
        return Subject(item.image, Tile(photo))
    try:
        record = edits.records_of(state, item.box)[item.box]
    except InputError:
        return Subject(item.image, Tile(photo), lost="The box is no longer in the files.")
    row = int(state.dataset.detections.rows_of([item.box])[0])
    fact = state.box_fact(item.box, row)
    tile = Tile(
        photo,
        record.final_box,
        item.box,
        record.final_label,
        record.score,
        note=f"{record.verdict} by {fact.who}" if fact and record.verdict != "unreviewed" else "",
        status=status_of(state, item.box, row),
    )
    return Subject(f"{record.final_label} in {item.image}", tile)
