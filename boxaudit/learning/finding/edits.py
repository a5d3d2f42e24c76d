"""A reviewer's answer to proposed boxes, as one decision."""

from collections.abc import Sequence

import numpy as np

from boxaudit.boxes import Boxes, Ints, iou
from boxaudit.review import edits
from boxaudit.review.edits import Edit
from boxaudit.review.facts import Box
from boxaudit.review.log import Change
from boxaudit.review.state import State
from boxaudit.wording import count

Place = tuple[str, Box]
"""A photo, and the box that was proposed in it."""

_SAME_BOX_IOU = 0.99


def answer(state: State, label: str, accepted: Sequence[Place], dismissed: Sequence[Place]) -> Edit:
    """Accepting twice leaves one box, and dismissing what was accepted takes its box away."""
    position = state.label_index(label)

    def ids(boxes: Boxes, place: Place) -> Ints:
        near = boxes[boxes.in_photos(state.dataset.photo_row(place[0]))]
        same = iou(near.xywh, np.array(place[1])) >= _SAME_BOX_IOU
        return near.id[same & (near.label == position)]

    changes: list[Change] = []
    for place in dict.fromkeys(accepted):
        if len(ids(state.reviewed, place)):
            continue
        # Only an added box joins the truth, where there is one.
        if state.truth is None and len(detected := ids(state.dataset.detections, place)):
            changes += edits.judge(state, detected[:1], "confirmed").changes
        else:
            changes += edits.add(state, place[0], label, place[1]).changes
    for place in dict.fromkeys(dismissed):
        changes += edits.judge(state, ids(state.reviewed, place), "rejected").changes
        changes += edits.dismiss(state, place[0], label).changes
    parts = {f"accepted {label} in": accepted, f"dismissed {label} in": dismissed}
    summary = ", ".join(f"{did} {_where(places)}" for did, places in parts.items() if places)
    return Edit("add" if accepted else "dismiss", summary[:1].upper() + summary[1:], changes)


def _where(places: Sequence[Place]) -> str:
    return places[0][0] if len(places) == 1 else count(len(places), "photo")
