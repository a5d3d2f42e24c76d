"""Each photo's upright size, and boxes in its pixels."""

import os
import struct
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from boxaudit import limits, photos
from boxaudit.boxes import Ints
from boxaudit.errors import InputError
from boxaudit.formats.annotations import Annotations, Problem
from boxaudit.formats.files import Files

_NOMINAL_SIDE = 1000
_HEAD_BYTES = 8192
_FRAMES, _SCAN, _METADATA = (0xC0, 0xC2), 0xDA, 0xE1  # JPEG's markers
_ENDINGS = {b"\xff\xd8": b"\xff\xd9", b"\x89P": b"IEND\xaeB`\x82", b"GI": b";"}


def measure(
    paths: Sequence[str], sets: Sequence[Annotations], files: Files
) -> tuple[Ints, list[Problem]]:
    """(photos, 2) sizes: the file's own, else the first that a set declares, else 0."""
    sizes, problems = np.zeros((len(paths), 2), np.int64), []
    for row, path in enumerate(files.each("Measuring photos", paths)):
        if not path:
            continue
        try:
            if not files.is_file(path):
                raise InputError("The photo cannot be read: it is not an ordinary file")
            head, whole = _look_at(path)
            sizes[row] = _plain_jpeg_size(head) or photos.upright_size(path)
            if not whole:
                photos.decode(path, at_least=1)
        except InputError as error:
            problems.append(Problem(path, 0, str(error)))
    measured = sizes.all(axis=1)
    for found in sets:
        declared = found.size_array()
        differing = measured & declared.all(axis=1) & (declared != sizes).any(axis=1)
        for row in np.flatnonzero(differing).tolist():
            said, real = (" by ".join(map(str, s[row].tolist())) for s in (declared, sizes))
            swapped = (declared[row, ::-1] == sizes[row]).all()
            doubt = "boxes may be drawn on the unturned photo" if swapped else "boxes may not fit"
            reason = f"{found.images[row]} is declared as {said}, but is {real} upright: {doubt}"
            problems.append(Problem(found.file_of(row), 0, reason))
        sizes = np.where(sizes > 0, sizes, declared)
    return sizes, problems


def assumed(sizes: Ints, sets: Sequence[Annotations]) -> tuple[Ints, list[str]]:
    """Sizes for photos that have none, where fractions need one, and a note that says so."""
    unknown, filled = sizes.min(axis=1) == 0, [found for found in sets if len(found.boxes)]
    relative = [found for found in filled if found.fractions]
    if not relative or not unknown.any():
        return sizes, []
    if not unknown.all():
        known, photos = np.unique(sizes[~unknown], axis=0, return_counts=True)
        size = known[photos.argmax()]
    elif len(relative) == len(filled):
        size = np.full(2, _NOMINAL_SIDE)
    else:
        raise InputError(
            f"{relative[0].path} gives boxes as fractions of photos whose sizes are unknown, so "
            "they cannot be compared with pixels. Pass --images."
        )
    note = f"Photos of unknown size are taken as {size[0]} by {size[1]} pixels."
    return np.where(unknown[:, None], size, sizes), [note]


def in_pixels(found: Annotations, sizes: Ints) -> Annotations:
    if not found.fractions:
        return found
    xywh = (found.boxes.xywh * np.tile(sizes, 2)[found.boxes.photo]).round(9)
    boxes = replace(found.boxes, xywh=xywh, area=xywh[:, 2] * xywh[:, 3])
    return replace(found, boxes=boxes, fractions=False)


def _look_at(path: str) -> tuple[bytes, bool]:
    """A photo's start, and whether it ends as its format should, so need not be decoded to tell."""
    try:
        with open(path, "rb", buffering=0) as stream:  # noqa: PTH123 - a Path a photo is slow
            head = stream.read(_HEAD_BYTES)
            length = stream.seek(0, os.SEEK_END)
            stream.seek(max(length - 32, 0))
            tail = stream.read(32).rstrip(b"\0")
    except OSError:
        return b"", False
    if head.startswith(b"BM"):
        return head, length >= int.from_bytes(head[2:6], "little")
    return head, tail.endswith(_ENDINGS.get(head[:2], b""))


def _plain_jpeg_size(head: bytes) -> tuple[int, int] | None:
    """The size of a JPEG with no metadata that could turn it, several times faster than Pillow."""
    at, size = 2, None
    while head.startswith(b"\xff\xd8") and at + 9 <= len(head) and head[at] == 0xFF:
        marker, length, height, width = struct.unpack_from(">xBHxHH", head, at)
        if marker in (_SCAN, _METADATA):
            return size if marker == _SCAN else None
        if marker in _FRAMES and 0 < width * height <= limits.PHOTO_PIXELS:
            size = width, height
        at += 2 + length
    return None
