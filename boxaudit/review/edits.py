"""What each thing that a reviewer can do changes, worked out against the current state."""

import math
import secrets
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from msgspec.structs import replace

from boxaudit import limits
from boxaudit.boxes import Boxes, Ints
from boxaudit.errors import InputError
from boxaudit.review import facts
from boxaudit.review.facts import Box, BoxRecord, change
from boxaudit.review.log import Change
from boxaudit.review.state import State
from boxaudit.wording import count

Ids = int | Iterable[int]


@dataclass(frozen=True)
class Edit:
    """The changes of one decision, and how the history tells of it."""

    action: str
    summary: str
    changes: Sequence[Change]

    def __add__(self, other: "Edit") -> "Edit":
        if not self.changes or not other.changes:
            return self if self.changes else other
        summary = f"{self.summary}, {other.summary[0].lower()}{other.summary[1:]}"
        return Edit(self.action, summary, [*self.changes, *other.changes])


def judge(state: State, ids: Ids, verdict: str, *, looked: bool = True) -> Edit:
    """Confirm or reject boxes. Rejecting a true or added box deletes it."""
    records = records_of(state, ids)
    if not looked:
        # A verdict that nobody looked at never replaces one that somebody gave.
        records = {id: record for id, record in records.items() if record.verdict == "unreviewed"}
    action = "confirm" if verdict == "confirmed" else "reject"
    summary = f"{verdict.capitalize()} {_describe(records)}{'' if looked else ' unseen'}"
    return Edit(action, summary, _updated(records, verdict=verdict, looked=looked))


def restore(state: State, ids: Ids) -> Edit:
    """Bring boxes back as they first were, with no verdict and no correction."""
    records = records_of(state, ids)
    changes = [
        change(facts.BOX, id, replace(record, verdict=verdict, new_label=None, new_box=None))
        for id, record in records.items()
        for verdict in ["confirmed" if record.origin == "added" else "unreviewed"]
    ]
    return Edit("restore", f"Restored {_describe(records)}", changes)


def relabel(state: State, ids: Ids, label: str) -> Edit:
    """Give boxes another class, which confirms them."""
    records, (label, new_class) = records_of(state, ids), _class(state, label)
    changes = _updated(records, verdict="confirmed", looked=True, new_label=label)
    summary = f"Relabelled {_describe(records)} as {label}"
    return Edit("relabel", summary, changes + new_class if changes else [])


def move(state: State, id: int, box: Iterable[float]) -> Edit:
    """Give a box another place or size, which confirms it."""
    records = records_of(state, id)
    (record,) = records.values()
    new_box = _checked_box(state, record.image, box)
    changes = _updated(records, verdict="confirmed", looked=True, new_box=new_box)
    return Edit("move", f"Redrew {_describe(records)} in {record.image}", changes)


def add(state: State, image: str, label: str, box: Iterable[float], id: int | None = None) -> Edit:
    """Box an object that the detector, or the truth, has missed."""
    label, new_class = _class(state, label)
    record = BoxRecord("added", image, label, _checked_box(state, image, box), "confirmed")
    changes = [change(facts.BOX, id or new_id(), record), *new_class]
    if (key := facts.pair_key(image, label)) in state.facts(facts.DISMISSED):
        changes.append(change(facts.DISMISSED, key, None))
    return Edit("add", f"Added {label} in {image}", changes)


def add_label(state: State, label: str) -> Edit:
    label, new_class = _class(state, label)
    return Edit("add class", f"Added the class {label}", new_class)


def mark_done(state: State, images: str | Iterable[str], done: bool = True) -> Edit:
    names = _photos(state, images)
    what = names[0] if len(names) == 1 else count(len(names), "photo")
    changes = [change(facts.DONE, image, done or None) for image in names]
    return Edit("done", f"Marked {what} {'done' if done else 'not done'}", changes)


def dismiss(state: State, images: str | Iterable[str], label: str) -> Edit:
    """Say that a class is not in these photos."""
    state.label_index(label)
    names = _photos(state, images)
    what = names[0] if len(names) == 1 else count(len(names), "photo")
    changes = [change(facts.DISMISSED, facts.pair_key(i, label), [i, label]) for i in names]
    return Edit("dismiss", f"Dismissed {label} in {what}", changes)


def new_id() -> int:
    """An id for a box that a reviewer draws."""
    return secrets.randbits(53)


def checked_text(text: str, what: str, limit: int = limits.NAME_CHARACTERS) -> str:
    """Typed text without its outer spaces, refused if it is empty or too long."""
    if not isinstance(text, str) or not text.strip():
        raise InputError(f"The {what} is empty.")
    if len(text) > limit:
        raise InputError(f"The {what} is longer than {limit:,} characters.")
    return text.strip()


def records_of(state: State, ids: Ids) -> dict[int, BoxRecord]:
    """The current record of each box, be it a detection, a true box or an added one."""
    try:
        wanted = [int(id) for id in ([ids] if isinstance(ids, int | str | np.number) else ids)]
        rows = state.dataset.detections.rows_of(wanted)
    except (ValueError, TypeError, OverflowError) as error:
        raise InputError("Box ids are the whole numbers in the `id` column.") from error
    decided = map(state.box_fact, wanted, rows.tolist())
    records = {id: fact.value for id, fact in zip(wanted, decided, strict=True) if fact}
    fresh = _first_records(state, "detection", state.dataset.detections, rows)
    if state.dataset.truth is not None and (rows < 0).any():
        truth = state.dataset.truth
        fresh |= _first_records(state, "truth", truth, truth.rows_of(wanted))
    if unknown := [id for id in wanted if id not in records and id not in fresh]:
        raise InputError(f"There is no box with the id {unknown[0]}. Nothing was saved.")
    return {id: records.get(id) or fresh[id] for id in wanted}


def _first_records(state: State, origin: Any, boxes: Boxes, rows: Ints) -> dict[int, BoxRecord]:
    found, dataset = boxes[rows[rows >= 0]], state.dataset
    columns = (found.id, found.photo, found.label, found.xywh, found.score)
    return {
        id: BoxRecord(
            origin,
            dataset.images[photo],
            dataset.labels[label],
            tuple(box),
            "unreviewed",
            None if math.isnan(score) else score,
        )
        for id, photo, label, box, score in zip(*(c.tolist() for c in columns), strict=True)
    }


def _updated(records: dict[int, BoxRecord], **fields: Any) -> list[Change]:
    return [change(facts.BOX, id, replace(record, **fields)) for id, record in records.items()]


def _describe(records: dict[int, BoxRecord]) -> str:
    labels = {record.final_label for record in records.values()}
    origins = {record.origin for record in records.values()}
    noun = {"detection": "detection", "truth": "true box"}.get("+".join(origins), "box")
    return count(len(records), f"{labels.pop()} {noun}" if len(labels) == 1 else noun)


def _class(state: State, label: str) -> tuple[str, list[Change]]:
    """A class's name, and the change that adds it if it is new."""
    if label not in state.labels:
        label = checked_text(label, "class name")
    return label, [] if label in state.labels else [change(facts.LABEL, label, True)]


def _photos(state: State, images: str | Iterable[str]) -> list[str]:
    names = [images] if isinstance(images, str) else list(images)
    return [state.dataset.images[state.dataset.photo_row(name)] for name in names]


def _checked_box(state: State, image: str, box: Iterable[float]) -> Box:
    photo_width, photo_height = state.dataset.sizes[state.dataset.photo_row(image)]
    try:
        x, y, width, height = map(float, box)
    except (TypeError, ValueError) as error:
        raise InputError("A box is four numbers: x, y, width, height.") from error
    if not all(map(math.isfinite, (x, y, width, height))) or width <= 0 or height <= 0:
        raise InputError("A box needs finite numbers, and a width and height above 0.")
    beyond = photo_width and (x >= photo_width or y >= photo_height)
    if beyond or x + width <= 0 or y + height <= 0:
        raise InputError(f"The box lies wholly outside {image}.")
    return x, y, width, height
