"""What the finder learns a class from: things that are one, and things that are not."""

from dataclasses import dataclass

import numpy as np

from boxaudit.boxes import Boxes, Floats, Ints
from boxaudit.features.features import Features
from boxaudit.features.foreground import foreground
from boxaudit.features.patches import Patches
from boxaudit.review.state import State

_BOXES = 64
_REFERENCES = 16
_GUESSES = 8
_PATCHES = 48  # of one example
_RIVAL_BOXES = 128
_RIVAL_REFERENCES = 256
_ABSENT_PHOTOS = 160


@dataclass(frozen=True, eq=False)
class Example:
    """The patches of one object, with some background among them."""

    patches: Floats  # (n, d)
    weights: Floats  # (n,)


@dataclass(frozen=True, eq=False)
class Examples:
    """`objects` are boxes and references or, with none, guesses from captions and detections."""

    objects: list[Example]
    sources: dict[str, int]  # how many there are of "reference", "box", "caption" and "detection"
    rivals: Floats  # (n, d) mean patches of things of other classes
    absent: Ints  # rows of photos without the class


def gather(
    state: State, features: Features, label: int, known: Boxes, named: Ints, absent: Ints
) -> Examples:
    """`known` are the boxes to be trusted, of any class. Captions name it in the photos `named`."""
    known = known[features.indexed[known.photo]]
    own = known[known.label == label]
    is_own = np.array(features.reference_labels, object) == state.labels[label]
    references = _spaced(np.flatnonzero(is_own), _REFERENCES)
    objects = _weighted(features.reference_patches, references, features.foreground[references])
    objects += _in_boxes(features, own[_spaced(np.arange(len(own)), _BOXES)])
    sources = {"reference": int(is_own.sum()), "box": len(own)}
    if not objects:
        captioned = np.setdiff1d(named[features.indexed[named]], absent)[:_GUESSES]
        detected = _best_detections(state, features, label, absent)
        objects = [_centre(features.patches, photo) for photo in captioned]
        objects += _in_boxes(features, detected)
        sources = {"caption": len(captioned), "detection": len(detected)}
    others = known[_spaced(np.flatnonzero(known.label != label), _RIVAL_BOXES)]
    rivals = [
        features.reference_means[_spaced(np.flatnonzero(~is_own), _RIVAL_REFERENCES)],
        features.patches.pooled(others.photo, features.spans(others.photo, others.xywh)),
    ]
    absent = absent[features.indexed[absent]][:_ABSENT_PHOTOS]
    return Examples(objects, sources, np.concatenate(rivals), absent)


def absent_photos(state: State, label: int, holding: Ints) -> Ints:
    """Photos in which the class was dismissed, the latest first, and then those done without it."""
    dismissed = state.dismissed[::-1]
    dismissed = dismissed[dismissed[:, 1] == label, 0]
    photos = np.concatenate([dismissed, np.setdiff1d(np.flatnonzero(state.done), dismissed)])
    return photos[~np.isin(photos, holding)]


def _best_detections(state: State, features: Features, label: int, absent: Ints) -> Boxes:
    boxes = state.dataset.detections
    rows = np.flatnonzero(boxes.label == label)
    photos = boxes.photo[rows]
    rows = rows[(state.evidence[rows] == 0) & features.indexed[photos] & ~np.isin(photos, absent)]
    return boxes[rows[np.argsort(-boxes.score[rows], kind="stable")[:_GUESSES]]]


def _in_boxes(features: Features, boxes: Boxes) -> list[Example]:
    shares = features.patches.cover(boxes.photo, features.spans(boxes.photo, boxes.xywh))
    return _weighted(features.patches, boxes.photo, shares)


def _centre(patches: Patches, photo: int) -> Example:
    """What a photo is most plainly of."""
    return _weighted(patches, np.array([photo]), foreground(patches.grid(photo)).reshape(1, -1))[0]


def _weighted(patches: Patches, rows: Ints, weights: Floats) -> list[Example]:
    examples = []
    for row, weight in zip(rows, weights, strict=True):
        slots = _spaced(np.flatnonzero(weight), _PATCHES)
        examples.append(Example(patches.picked(row, slots), weight[slots]))
    return examples


def _spaced(rows: Ints, most: int) -> Ints:
    return rows[np.linspace(0, len(rows) - 1, min(most, len(rows))).astype(np.intp)]
