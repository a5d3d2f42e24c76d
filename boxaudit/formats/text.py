"""One text file a photo, with a box a line: YOLO's labels, and detectors' `class score a b c d`."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from boxaudit import limits
from boxaudit.boxes import Boxes, Floats, Ints, Mask
from boxaudit.errors import InputError
from boxaudit.formats import cells, small_files
from boxaudit.formats.annotations import (
    DAMAGED,
    LARGEST_FRACTION,
    Annotations,
    Problem,
    are_fractions,
    as_xywh,
    require_rows,
    share_inside,
)
from boxaudit.formats.files import Files
from boxaudit.formats.source import BOX_FORMATS, Source
from boxaudit.formats.tables import decoded

FORMAT = "one text file a photo"
_BATCH_CHARACTERS = 2**22
_NUMBER = re.compile(rb"[-+]?[0-9.,]+([eE][-+]?[0-9]+)?")


@dataclass(frozen=True)
class _Shape:
    """What all the lines of a folder have in common."""

    named: int  # how many numbers follow a class's name; 0 where classes are numbers
    extra: int  # numbers at the end that are not the box's: key points, or a tracker's id


@dataclass(frozen=True, eq=False)
class _Lines:
    photo: Ints
    line: Ints
    label: pa.Array
    numbers: Floats  # (n, 5); the last is NaN where there are four
    polygon: Mask  # `numbers` is then the centre and size of its box, and its score
    whole: Mask


def sniff(head: bytes) -> bool | None:
    """Whether a file has scores. None if it does not start with boxes."""
    for line in head.splitlines()[:5]:
        words = line.split()
        numbers = sum(bool(_NUMBER.fullmatch(word)) for word in words[1:])
        if numbers >= 4 and len(words) - numbers <= 5 and _NUMBER.fullmatch(words[-1]):
            return numbers % 2 == 1
    return None


def read(
    folder: Path, names: Sequence[str], source: Source, files: Files, *, key_points: int = 0
) -> Annotations:
    problems: list[Problem] = []
    shape, parts, total = None, [], 0
    for first, texts in _batches(small_files.texts(folder, names, files, problems)):
        per_file = pc.split_pattern(pa.array(texts, pa.large_string()), "\n")
        lines = pc.utf8_trim_whitespace(per_file.flatten())
        kept = np.flatnonzero(pc.binary_length(lines).to_numpy())
        if not len(kept):
            continue
        require_rows(folder, total := total + len(kept))
        file = per_file.value_parent_indices().to_numpy()[kept]
        words = pc.utf8_split_whitespace(lines.take(kept))
        values = _numbers(words)
        shape = shape or _shape(words, values, key_points)
        line = kept - per_file.offsets.to_numpy()[file] + 1
        parts.append(_Lines(file + first, line, *_fields(words, values, shape)))
    found = Annotations(
        folder, FORMAT, small_files.stems(names), [], Boxes.build(), problems, files=names
    )
    if shape is None:
        return replace(found, numbered=True)
    label, labels = cells.coded(pa.concat_arrays([part.label for part in parts]))
    photo, line, numbers, polygon, whole = (
        np.concatenate([getattr(part, name) for part in parts])
        for name in ("photo", "line", "numbers", "polygon", "whole")
    )
    five = ~np.isnan(numbers[:, 4]) & ~polygon
    score_first = _score_first(folder, numbers[five & whole], source)
    if score_first:
        numbers[five] = np.roll(numbers[five], -1, axis=1)
    fractions = are_fractions(numbers[whole, :4])
    box_format = source.box_format
    if fractions and not (five & whole).any():
        box_format = "cxcywh"
    elif not box_format and whole.any() and (score_first or not fractions):
        raise InputError(
            f"The four numbers of a box in {folder} could be corners or sizes. Pass --box-format "
            "xyxy (two corners), xywh (top left and size) or cxcywh (centre and size)."
        )
    box = numbers[:, :4]
    xywh = np.where(polygon[:, None], as_xywh(box, "cxcywh"), as_xywh(box, box_format or "cxcywh"))
    found = replace(
        found,
        labels=labels,
        boxes=Boxes.build(line, photo, label, xywh, score=numbers[:, 4]),
        fractions=fractions,
        numbered=not shape.named,
        score_at=-5 if score_first else -1 - shape.extra * (not key_points),
    )
    if not whole.any() and len(set(photo)) > 1:
        raise InputError(
            f"No line in {folder} is a class and a box. See {found.file_of(photo[0])}."
        )
    found = found.skipping(~whole, "it is not a class and four numbers, or a polygon")
    if fractions:
        far = (np.abs(box[whole]) > LARGEST_FRACTION).any(axis=1)
        found = found.skipping(far, "it is far outside 0 to 1, unlike the others")
    if polygon.any():
        found = found.saying("Each polygon gives the box around it.")
    return found.checked()


def rescored(file: Path, content: bytes, lines: Ints, scores: Floats, at: Ints) -> bytes:
    """The same file with a new score at `at` from the end of these lines, or for 0 after it."""
    rows = decoded(file, content, "replace").split("\n")
    for line, score, position in zip(lines.tolist(), scores.tolist(), at.tolist(), strict=True):
        words = rows[line - 1].split() + [""] * (position == 0)
        words[position or -1] = str(score)
        rows[line - 1] = " ".join(words)
    return "\n".join(rows).encode()


def _batches(texts: Iterator[str]) -> Iterator[tuple[int, list[str]]]:
    first, size = 0, 0
    batch: list[str] = []
    for text in texts:
        batch.append(text)
        if (size := size + len(text)) > _BATCH_CHARACTERS:
            yield first, batch
            first, size, batch = first + len(batch), 0, []
    yield first, batch


def _numbers(words: pa.Array) -> Floats:
    """Of every word. Classes go apart, so that names do not send all through the slow way."""
    flat = words.flatten()
    leading = np.zeros(len(flat), bool)
    leading[words.offsets.to_numpy()[:-1]] = True
    values = np.empty(len(flat))
    for part in (leading, ~leading):
        values[part] = cells.numbers(flat.filter(part))
    return values


def _shape(words: pa.Array, values: Floats, key_points: int) -> _Shape:
    offsets = words.offsets.to_numpy()
    starts, ends = offsets[:-1], offsets[1:]
    last_word = np.maximum.reduceat(np.where(np.isnan(values), np.arange(len(values)), -1), starts)
    after_name = ends - 1 - last_word
    named = (last_word >= starts) & (after_name >= 4)
    if named.sum() > (last_word < starts).sum():
        return _Shape(5 if np.median(after_name[named]) >= 4.5 else 4, 0)
    last = values[ends - 1]
    tracked = ((ends - starts == 7) & (last >= 1) & (last == last.round())).all() and last.max() > 1
    return _Shape(0, key_points or int(tracked))


def _fields(words: pa.Array, values: Floats, shape: _Shape) -> tuple[pa.Array, Floats, Mask, Mask]:
    offsets = words.offsets.to_numpy()
    starts, ends = offsets[:-1], offsets[1:]
    first = np.maximum(ends - shape.named, starts) if shape.named else starts + 1
    length = ends - first
    length = np.where(length >= 4 + shape.extra, length - shape.extra, length)
    numbers = values[(first[:, None] + np.arange(5)).clip(max=len(values) - 1)]
    numbers[:, 4] = np.where(length < 5, np.nan, np.nan_to_num(numbers[:, 4], nan=DAMAGED))
    whole, polygon = (length >= 4) & (first > starts), length > 5
    if polygon.any():
        numbers[polygon] = _around(values, first[polygon], length[polygon])
    whole &= ~np.isnan(numbers[:, :4]).any(axis=1)
    if shape.named:
        name_words = np.arange(len(values)) < np.repeat(first, ends - starts)
        bounds = np.append(0, np.cumsum(first - starts))
        names = pa.LargeListArray.from_arrays(bounds, words.flatten().filter(name_words))
        label = pc.binary_join(names, pa.scalar(" ", pa.large_string()))
        return pc.if_else(whole, label, None), numbers, polygon, whole
    number = values[starts]
    whole &= (number == number.round()) & (number >= 0) & (number < limits.CLASSES)
    label = pa.array(np.where(whole, number, 0).astype(np.int64), mask=~whole)
    return label, numbers, polygon, whole


def _around(values: Floats, first: Ints, length: Ints) -> Floats:
    """Centre, size and score of polygons. An odd number at the end is the score."""
    points = length // 2
    starts = np.cumsum(points) - points
    x = np.repeat(first - 2 * starts, points) + 2 * np.arange(points.sum())
    xy = np.column_stack([values[x], values[x + 1]])
    near, far = np.minimum.reduceat(xy, starts), np.maximum.reduceat(xy, starts)
    score = np.where(length % 2, values[first + length - 1], np.nan)
    return np.column_stack([(near + far) / 2, far - near, score])


def _score_first(folder: Path, numbers: Floats, source: Source) -> bool:
    """Of five numbers, the score is the one that is no pixel, or that leaves boxes in the photo."""
    if source.score_first is not None or not len(numbers):
        return bool(source.score_first)
    before, after = numbers[:, :4], numbers[:, 1:]
    if are_fractions(before) and are_fractions(after):
        as_last = share_inside(as_xywh(before, source.box_format or "cxcywh"))
        formats = [source.box_format] if source.box_format else BOX_FORMATS
        as_first = max(share_inside(as_xywh(after, format)) for format in formats)
        if abs(as_first - as_last) > 0.1:
            return as_first > as_last
        if source.box_format in ("", "cxcywh"):
            return False
    else:
        first, last = (np.mean(np.abs(numbers[:, at]) <= 1) for at in (0, 4))
        if max(first, last) > 0.9 and first != last:
            return bool(first > last)
    box = source.box_format or "xyxy"
    raise InputError(
        f"In {folder} the score could come before or after the box. "
        f"Pass --box-format score,{box} or {box},score; the box may be {' or '.join(BOX_FORMATS)}."
    )
