"""The facts that a review keeps about boxes and photos, as they are stored in the log."""

from enum import IntEnum
from typing import Any, Literal, NamedTuple

import msgspec

from boxaudit.review.log import Change

Box = tuple[float, float, float, float]

BOX = "box"  # key: the box's id; value: a BoxRecord
DONE = "done"  # key: the image; value: true
DISMISSED = "dismissed"  # key: `pair_key`; value: [image, label]
LABEL = "label"  # key: a class that a reviewer added; value: true
DISPUTE = "dispute"  # key: the box's id; value: see `boxaudit.review.agenda`


class Verdict(IntEnum):
    UNREVIEWED = 0
    CONFIRMED = 1
    REJECTED = 2


VERDICT_NAMES = tuple(verdict.name.lower() for verdict in Verdict)


class BoxRecord(msgspec.Struct, frozen=True, omit_defaults=True, gc=False):
    """A box as it first was, and what a reviewer made of it.

    It is whole in itself, so it outlives the file that the box came from.
    """

    origin: Literal["detection", "truth", "added"]
    image: str
    label: str
    box: Box
    verdict: Literal["unreviewed", "confirmed", "rejected"]
    score: float | None = None
    new_label: str | None = None
    new_box: Box | None = None
    looked: bool = True  # False when the verdict was given in bulk, to a tile that nobody saw

    @property
    def final_label(self) -> str:
        return self.new_label or self.label

    @property
    def final_box(self) -> Box:
        return self.new_box or self.box


class Fact(NamedTuple):
    """A value in force, and the decision that chose it."""

    value: Any
    decision: int
    who: str
    at: str


def change(kind: str, key: str | int, value: Any) -> Change:
    """Set a fact to anything that JSON holds, or remove it with None."""
    return Change(kind, str(key), None if value is None else msgspec.json.encode(value).decode())


def pair_key(image: str, label: str) -> str:
    return msgspec.json.encode([image, label]).decode()


_decode_box = msgspec.json.Decoder(BoxRecord).decode


def decode(kind: str, value: str) -> Any:
    return _decode_box(value) if kind == BOX else msgspec.json.decode(value)
