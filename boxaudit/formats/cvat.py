"""CVAT's XML for images: one file, with corners in pixels."""

from pathlib import Path
from xml.etree.ElementTree import Element, SubElement, tostring

import numpy as np

from boxaudit import limits
from boxaudit.boxes import Boxes, Floats, Ints
from boxaudit.errors import InputError
from boxaudit.formats import cells, markup
from boxaudit.formats.annotations import Annotations, as_xywh, declared_size
from boxaudit.formats.files import Files

FORMAT = "CVAT"
_CORNERS = ("xtl", "ytl", "xbr", "ybr")


def sniff(head: bytes) -> bool | None:
    """Whether a file has scores. None if it is not CVAT's."""
    if b"<annotations>" not in head and b"<annotations " not in head:
        return None
    return b'<attribute name="score"' in head or b'<attribute name="confidence"' in head


def read(file: Path, files: Files) -> Annotations:
    """A box's line is its number in the file. A polygon or turned box gives the box around it."""
    root = markup.parse(file, files.read(file, limits.ANNOTATION_FILE_BYTES))
    images = root.findall("image")
    if not images:
        raise InputError(f"{file} has no <image>. Export the task as 'CVAT for images'.")
    per_image = list(map(_shapes, images))
    shapes = [shape for found in per_image for shape in found]
    corners = np.column_stack([_attribute(shapes, name) for name in _CORNERS])
    for row, shape in enumerate(shapes):
        if shape.tag == "polygon":
            corners[row] = _around(shape.get("points", ""))
    listed = [(name.text or "").strip() for name in root.iterfind("meta/*/labels/label/name")]
    label, labels = cells.coded(markup.column([*listed, *(s.get("label") for s in shapes)]))
    boxes = Boxes.build(
        np.arange(1, len(shapes) + 1),
        np.repeat(np.arange(len(images)), list(map(len, per_image))),
        label[len(listed) :],
        _upright(as_xywh(corners, "xyxy"), _attribute(shapes, "rotation")),
        score=markup.scores([_value(shape, "score", "confidence") for shape in shapes]),
        crowd=cells.flags(
            markup.column([_value(shape, "iscrowd", "is_crowd") for shape in shapes])
        ),
        difficult=cells.flags(markup.column([_value(shape, "difficult") for shape in shapes])),
    )
    others = np.array([shape.tag not in ("box", "polygon") for shape in shapes], bool)
    found = Annotations(
        file,
        FORMAT,
        [image.get("name") or image.get("id", "") for image in images],
        labels,
        boxes,
        sizes=[declared_size(image.get("width"), image.get("height")) for image in images],
        background=(),
        declared=bool(listed),
    )
    return found.skipping(others, "it is neither a box nor a polygon").checked()


def rescored(file: Path, content: bytes, numbers: Ints, scores: Floats) -> bytes:
    """The same file with new scores in these shapes."""
    root = markup.parse(file, content)
    shapes = [shape for image in root.findall("image") for shape in _shapes(image)]
    for number, score in zip(numbers.tolist(), scores.tolist(), strict=True):
        shape = shapes[number - 1]
        tags = [tag for tag in shape if tag.get("name") in ("score", "confidence")]
        for tag in tags or [SubElement(shape, "attribute", name="score")]:
            tag.text = str(score)
    return tostring(root, "utf-8")


def _shapes(image: Element) -> list[Element]:
    return [shape for shape in image if shape.tag != "tag"]


def _attribute(shapes: list[Element], name: str) -> Floats:
    return cells.numbers(markup.column([shape.get(name) for shape in shapes]))


def _value(shape: Element, *names: str) -> str | None:
    return (
        next((tag.text for tag in shape if tag.get("name") in names), None) if len(shape) else None
    )


def _around(points: str) -> Floats:
    try:
        xy = np.array([point.split(",") for point in points.split(";")], float).reshape(-1, 2)
    except ValueError:
        return np.full(4, np.nan)
    return np.concatenate([xy.min(axis=0), xy.max(axis=0)])


def _upright(xywh: Floats, degrees: Floats) -> Floats:
    turn = np.radians(np.nan_to_num(degrees))[:, None]
    sides = xywh[:, 2:] * np.abs(np.cos(turn)) + xywh[:, :1:-1] * np.abs(np.sin(turn))
    return np.hstack([xywh[:, :2] + (xywh[:, 2:] - sides) / 2, sides])
