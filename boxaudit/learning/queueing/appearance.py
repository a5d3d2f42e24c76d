"""Clues from the pixels that need no verdict, and one vector a detection to compare with others."""

import numpy as np

from boxaudit.boxes import Boxes, Floats, Ints
from boxaudit.cache import Arrays
from boxaudit.dataset import Dataset
from boxaudit.features.patches import cover, spans_of, unit
from boxaudit.learning.queueing.layout import scores_of
from boxaudit.learning.queueing.templates import Sight, Templates, flat, heat
from boxaudit.rows import blocks

LENGTH = 127
"""Of a stored vector. Its coordinates are whole numbers, so dot products are exact."""

_WIDTH = 96  # leading coordinates kept
_FOCUS = 6  # a patch with half the heat of the box's best counts e**-3 as much
_SURROUNDINGS = np.array([-0.25, -0.25, 0.25, 0.25])  # of a box's sides
_PALETTE_TRUST = 1 / 3  # colour and texture tell far less of an object than the backbone does
_REFERENCE_CLUES = ("has reference", "peak", "resemblance", "margin", "aim")


def measure(dataset: Dataset, sight: Sight) -> Arrays:
    """(detections,) for each clue, and `vectors`. All are 0 in a photo with no pixels."""
    boxes = dataset.detections
    templates = Templates.learn(sight, dataset.labels)
    column = templates.columns(boxes.label)
    names = ("contrast", *(_REFERENCE_CLUES if len(templates.labels) else ()))
    clues = {name: np.zeros(len(boxes), np.float32) for name in names}
    vectors = np.zeros((len(boxes), min(len(sight.spread), _WIDTH)), np.int8)
    for photo in np.intersect1d(sight.photos, boxes.photo).tolist():
        grid, in_photo = (
            sight.levelled(sight.grid(photo)) - templates.centre,
            boxes.in_photos(photo),
        )
        shape, patches = grid.shape[:2], np.ascontiguousarray(flat(grid)[:, :_WIDTH])
        for rows in (in_photo[block] for block in blocks(len(in_photo))):
            spans = spans_of(boxes.xywh[rows], dataset.sizes[photo])
            wider = spans + np.tile(spans[:, 2:] - spans[:, :2], 2) * _SURROUNDINGS
            shares = cover(shape, spans)
            pooled, around = shares @ patches, (cover(shape, wider) - shares) @ patches
            clues["contrast"][rows] = 0.5 - (unit(pooled) * unit(around)).sum(axis=1)
            if (has := column[rows] >= 0).any():
                found, focused = _against_templates(templates, grid, column[rows[has]], shares[has])
                pooled[has] = focused[:, :_WIDTH]
                for name, values in zip(_REFERENCE_CLUES, found, strict=True):
                    clues[name][rows[has]] = values
            vectors[rows] = np.rint(unit(pooled) * LENGTH)
    if len(templates.labels) and not sight.backbone:
        for name in _REFERENCE_CLUES[1:]:
            clues[name] *= _PALETTE_TRUST
    return {**clues, **_against_classes(boxes, vectors), "vectors": vectors}


def _against_templates(
    templates: Templates, grid: Floats, column: Ints, shares: Floats
) -> tuple[tuple[Floats, ...], Floats]:
    """The reference clues of boxes that cover these shares of patches, and their hottest parts."""
    heats = heat(grid, templates.weights)
    own, inside = heats.T[column], shares / shares.max(axis=1, keepdims=True)
    peak = (own * inside).max(axis=1)
    second, first = np.sort(np.pad(heats, ((0, 0), (0, 1))), axis=1)[:, -2:].T
    rival = (np.where(own >= first, second, first) * inside).max(axis=1)
    # The object, if it is in this photo: patches with 50 to 70% of the highest heat, or more.
    figure = (5 * own / own.max(axis=1, keepdims=True).clip(min=0.1) - 2.5).clip(0, 1)
    focus = np.exp(_FOCUS * (own / peak[:, None].clip(min=0.5) - 1).clip(-2, 0))
    focused = unit((shares * focus) @ flat(grid))
    clues = (
        np.ones(len(own)),
        (peak - templates.usual[column]) / templates.spread[column],
        (focused * unit(templates.weights.T[column])).sum(axis=1),
        peak - rival,
        (figure * shares).sum(axis=1) / figure.sum(axis=1).clip(min=1e-6) - 0.5,
    )
    return clues, focused


def _against_classes(boxes: Boxes, vectors: Ints) -> dict[str, Floats]:
    """Likeness to the confident detections of a box's own class, and of the nearest other."""
    weight = (scores_of(boxes) ** 2 * vectors.any(axis=1)).astype(np.float32)
    classes, label = np.unique(boxes.label, return_inverse=True)
    by_axis = [np.bincount(label, weight * axis, len(classes)) for axis in vectors.T]
    sums: Floats = np.column_stack(by_axis).astype(np.float32) / LENGTH
    own, other = np.zeros((2, len(boxes)), np.float32)
    for block in blocks(len(boxes)):
        own_vectors = vectors[block] / np.float32(LENGTH)
        rest = sums[label[block]] - weight[block, None] * own_vectors
        # Half a detection's length is added, so that a box alone in its class is like nothing.
        own[block] = (rest * own_vectors).sum(axis=1) / (np.linalg.norm(rest, axis=1) + 0.5)
        likeness = own_vectors @ unit(sums).T
        likeness[np.arange(len(likeness)), label[block]] = 0
        other[block] = likeness.max(axis=1)
    usual = np.bincount(label, weight * own) / np.bincount(label, weight).clip(min=1e-9)
    return {
        "typical": (5 * (own - usual[label]) * (weight > 0)).astype(np.float32),
        "confusable": 5 * (other - own).clip(min=-0.1),
    }
