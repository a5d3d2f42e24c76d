"""COCO JSON: a data set, or a list of results."""

import json
import math
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Any, TypeVar

import msgspec
import numpy as np

from boxaudit import limits
from boxaudit.boxes import Boxes, Floats, Ints
from boxaudit.dataset import SourceId
from boxaudit.errors import InputError
from boxaudit.formats.annotations import (
    DAMAGED,
    Annotations,
    Problem,
    are_fractions,
    declared_size,
    require_rows,
)
from boxaudit.formats.files import Files
from boxaudit.formats.names import file_name, id_key
from boxaudit.formats.selection import Selection, Written, safe_paths

FORMAT, RESULTS = "COCO", "COCO results"
T = TypeVar("T")

_BOM = b"\xef\xbb\xbf"
_CHUNK_BYTES = 2**17  # small enough that its objects stay in the processor's cache
_SAMPLED_BOXES = 10_000
_BETWEEN_ENTRIES = re.compile(rb"\}\s*,(?=\s*\{)")
_STRING = re.compile(rb'"(?:[^"\\]|\\.)*+(?:"|\\?\Z)', re.DOTALL)
_A_SCORE = re.compile(rb'"score"\s*+:\s*+(?!1(\.0*)?\s*[,}])')  # some tools give the truth all 1
_PACKED_BOX = np.dtype([("tag", "u1"), ("sides", [("tag", "u1"), ("value", ">f8")], 4)])
_ABSENT = -math.inf  # no JSON number, so that a NaN in the file can be told from no score


class _Result(msgspec.Struct, gc=False):
    image_id: int | float | str
    category_id: int | float | str
    bbox: tuple[float, float, float, float]
    score: float = _ABSENT
    file_name: str = ""


class _Annotation(_Result, gc=False):
    id: int | float | str | None = None
    area: float = 0
    iscrowd: bool | float = False
    difficult: bool | float = False


class _Document(msgspec.Struct):
    images: list[dict[str, Any]] = []
    categories: list[dict[str, Any]] = []
    annotations: msgspec.Raw = msgspec.Raw(b"[]")


class _Written(msgspec.Struct, gc=False, omit_defaults=True):
    id: SourceId
    image_id: SourceId
    category_id: SourceId
    bbox: list[float]
    area: float
    iscrowd: int
    difficult: int = 0


def sniff(ends: bytes) -> bool | None:
    """Whether a file has scores, by its start and end. None if it is not COCO."""
    boxes = b'"bbox"' in ends and b'"image_id"' in ends
    if boxes or (b'"categories"' in ends and b'"file_name"' in ends):
        return boxes and bool(_A_SCORE.search(ends) or _is_list(ends))
    return None


def read(file: Path, owner_field: str, files: Files) -> Annotations:
    content = _content(file, files)
    if _is_list(content):
        results = _entries(file, content, _Result, files).checked(keep_empty=True)
        sample = results.boxes.xywh[:_SAMPLED_BOXES]
        if are_fractions(sample) and (sample % 1).any():
            note = f"The boxes in {file.name} are fractions of their photos."
            return replace(results, fractions=True).saying(note)
        return results
    try:
        document = msgspec.json.decode(content, type=_Document)
        entries: bytes | list[Any] = bytes(document.annotations)
    except (msgspec.DecodeError, RecursionError, UnicodeError):
        loose = _loads(file, content)
        if not isinstance(loose, dict):
            raise InputError(f"{file} is not COCO: it is neither an object nor a list.") from None
        entries = loose.pop("annotations", None) or []
        try:
            document = msgspec.convert({k: v for k, v in loose.items() if v}, _Document)
        except (msgspec.ValidationError, UnicodeError) as error:
            raise InputError(f"{file} is not COCO: {error}.") from error
    found = _entries(file, entries, _Annotation, files)
    if not (document.images or found.images):
        raise InputError(f"{file} is not COCO: it has no `images` and no `annotations`.")
    if document.images:
        found = _with_images(found, document.images, owner_field or "owner")
    if document.categories:
        found = _with_categories(found, document.categories)
    return found.checked(keep_empty=True)


def write(selection: Selection) -> Written:
    boxes, paths = selection.boxes, safe_paths(selection.images)
    image_ids, label_ids = _filled(selection.image_ids), _filled(selection.label_ids)
    columns = (
        _filled(selection.box_ids, selection.highest_box_id),
        np.array(image_ids, object)[boxes.photo].tolist(),
        np.array(label_ids, object)[boxes.label].tolist(),
        *(column.tolist() for column in (boxes.xywh, boxes.area, boxes.crowd * 1)),
        (boxes.difficult * 1).tolist(),
    )
    photos = zip(image_ids, paths, selection.sizes.tolist(), strict=True)
    document = {
        "info": {"description": "Reviewed with Boxaudit"},
        "licenses": [],
        "images": [{"id": i, "file_name": n, "width": w, "height": h} for i, n, (w, h) in photos],
        "categories": [
            {"id": id, "name": name} for id, name in zip(label_ids, selection.labels, strict=True)
        ],
        "annotations": list(map(_Written, *columns)),
    }
    files: dict[str, str | bytes] = {"annotations.json": msgspec.json.encode(document)}
    return Written(files, [f"images/{path}" for path in paths])


def rescored(file: Path, content: bytes, numbers: Ints, scores: Floats) -> bytes:
    """The same document with new scores in these entries."""
    document = _loads(file, content)
    entries = document if isinstance(document, list) else document.get("annotations")
    for number, score in zip(numbers.tolist(), scores.tolist(), strict=True):
        entries[number - 1]["score"] = score
    return json.dumps(document).encode()


def _content(file: Path, files: Files) -> bytes:
    content = files.read(file, limits.ANNOTATION_FILE_BYTES).removeprefix(_BOM)
    # Further on, the parsers' own guard against recursion gives the same refusal.
    marks = np.frombuffer(_STRING.sub(b"", content[:_CHUNK_BYTES]), np.uint8)
    steps = np.isin(marks, list(b"[{")) * 1 - np.isin(marks, list(b"]}"))
    if steps.cumsum().max(initial=0) > limits.NESTING_LEVELS:
        raise _too_deep(file)
    return content


def _too_deep(file: Path) -> InputError:
    return InputError(f"{file} is nested deeper than {limits.NESTING_LEVELS} levels.")


def _is_list(content: bytes) -> bool:
    return bool(re.match(rb"\s*\[", content.removeprefix(_BOM)))


def _loads(file: Path, content: bytes) -> Any:
    """The slow parser, which takes the NaN that Python writes, and names the line of a fault."""
    try:
        document = json.loads(content.decode("utf-8-sig"))
        if re.search(rb"\\u[dD]", content):  # half of a surrogate pair is no character
            json.dumps(document, ensure_ascii=False).encode()
    except RecursionError:
        raise _too_deep(file) from None
    except json.JSONDecodeError as error:
        raise InputError(f"{file} is not valid JSON. {error}.") from error
    except ValueError as error:
        raise InputError(f"{file} is not JSON in UTF-8: {error}.") from error
    return document


def _box_array(boxes: list[tuple[float, float, float, float]]) -> Floats:
    """(n, 4), by way of MessagePack, which lays floats out several times faster than NumPy."""
    packed = msgspec.msgpack.encode(boxes)
    start = len(packed) - len(boxes) * _PACKED_BOX.itemsize
    return np.frombuffer(packed, _PACKED_BOX, offset=start)["sides"]["value"].astype(float)


def _entries(
    file: Path, entries: bytes | list[Any], kind: type[_Result], files: Files
) -> Annotations:
    images: dict[Any, int] = defaultdict(count().__next__)
    labels: dict[Any, int] = defaultdict(count().__next__)
    problems: list[Problem] = []
    parts, ids, total = [Boxes.build()], [], 0
    for rows, numbers in _chunks(file, entries, kind, problems, files):
        require_rows(file, total := total + len(rows))
        n = len(rows)
        score = np.fromiter([row.score for row in rows], float, n)
        boxes = Boxes.build(
            numbers,
            np.fromiter([images[row.file_name or row.image_id] for row in rows], np.int32, n),
            np.fromiter([labels[row.category_id] for row in rows], np.int32, n),
            _box_array([row.bbox for row in rows]),
            score=np.where(score == _ABSENT, np.nan, np.where(np.isnan(score), DAMAGED, score)),
        )
        if kind is _Annotation:
            area = np.array([row.area for row in rows], float)
            crowd, difficult = np.array([(r.iscrowd, r.difficult) for r in rows]).reshape(-1, 2).T
            area = np.where(np.isfinite(area) & (area > 0), area, boxes.area)
            boxes = replace(boxes, area=area, crowd=crowd > 0, difficult=difficult > 0)
            ids += [row.id for row in rows]
        parts.append(boxes)
    if problems and not total:
        raise InputError(f"No entry of {file} is a COCO box. {problems[0].reason}.")
    names = [id_key(label) for label in labels]
    return Annotations(
        file,
        RESULTS,
        [id_key(image) for image in images],
        names,
        Boxes.join(*parts),
        problems,
        box_ids=ids if set(map(type, ids)) <= {int} else [_source_id(id) for id in ids],
        keyed=True,
        numbered=all(re.fullmatch("-?[0-9]{1,18}", name) for name in names),
    )


def _chunks(
    file: Path, entries: bytes | list[Any], kind: type[T], problems: list[Problem], files: Files
) -> Iterator[tuple[list[Any], Ints]]:
    """Entries with their numbers, a few at a time. A clean list never leaves the fast parser."""
    done = 0
    if isinstance(entries, bytes):
        decoder = msgspec.json.Decoder(list[kind])  # type: ignore[valid-type]
        content, start, reach = entries, 0, _CHUNK_BYTES
        while start < len(content):
            files.progress(f"Reading {file.name}", start, len(content))
            cut = _BETWEEN_ENTRIES.search(content, start + reach)
            end = cut.end() if cut else len(content)
            inner = memoryview(content)[start : end - bool(cut)]
            piece = b"".join((b"[" * bool(start), inner, b"]" * bool(cut)))
            try:
                rows = decoder.decode(piece)
                yield rows, np.arange(done + 1, done + len(rows) + 1)
            except (msgspec.DecodeError, RecursionError, UnicodeError):
                try:
                    rows = _loads(file, piece)
                except InputError:
                    if not cut:
                        _loads(file, content)  # for the fault's line in the whole
                        raise
                    reach *= 4  # the cut was inside an entry
                    continue
                yield _converted(file, rows, done, kind, problems)
            done, start, reach = done + len(rows), end, _CHUNK_BYTES
    else:
        yield _converted(file, entries, done, kind, problems)


def _converted(
    file: Path, entries: object, done: int, kind: type[T], problems: list[Problem]
) -> tuple[list[T], Ints]:
    if not isinstance(entries, list | None):
        raise InputError(f"{file} is not COCO: its `annotations` are not a list.")
    rows, numbers = [], []
    for number, entry in enumerate(entries or (), done + 1):
        if isinstance(entry, dict):
            entry = {key: value for key, value in entry.items() if value is not None}
        try:
            rows.append(msgspec.convert(entry, kind, strict=False))
            numbers.append(number)
        except (msgspec.ValidationError, UnicodeError, OverflowError) as error:
            if len(problems) < limits.LISTED_PROBLEMS:
                problems.append(Problem(file, number, f"Skipped: {error}"))
            elif problems[-1].line:
                problems.append(Problem(file, 0, "Skipped: more entries that are not boxes"))
    return rows, np.array(numbers, np.int64)


def _with_images(found: Annotations, images: list[dict[str, Any]], owner: str) -> Annotations:
    ids = [_source_id(image.get("id")) for image in images]
    names = [
        str(image.get("file_name") or file_name(str(image.get("coco_url") or "")) or id)
        for image, id in zip(images, ids, strict=True)
    ]
    row_of = {name: row for row, name in enumerate(names)} | _positions(found.path, ids, "photos")
    rows = np.array([row_of.get(key, -1) for key in found.images], np.int64)
    found = found.skipping(rows[found.boxes.photo] < 0, "its image_id is not among the images")
    owned = any(owner in image for image in images)
    return replace(
        found.regrouped(names, rows),
        format=FORMAT,
        sizes=[declared_size(image.get("width"), image.get("height")) for image in images],
        image_ids=ids,
        owners=[str(_source_id(i.get(owner, "")) or "") for i in images] if owned else (),
        background=(),
        keyed=False,
    )


def _with_categories(found: Annotations, categories: list[dict[str, Any]]) -> Annotations:
    pairs = ((_source_id(c.get("id")), str(c.get("name") or c.get("id"))) for c in categories)
    listed = list(dict.fromkeys(pairs))
    position = _positions(found.path, [id for id, _ in listed], "categories")
    for key in found.labels:
        if key not in position:
            position[key] = len(listed)
            listed.append((int(key) if re.fullmatch("-?[0-9]{1,18}", key) else key, key))
            reason = f"Added a class for category_id {key}, which is not among the categories"
            found = found.reporting(Problem(found.path, 0, reason))
    label = np.array([position[key] for key in found.labels], np.int32)[found.boxes.label]
    return replace(
        found,
        labels=[name for _, name in listed],
        label_ids=[id for id, _ in listed],
        boxes=replace(found.boxes, label=label),
        numbered=False,
        declared=True,
    )


def _positions(file: Path, ids: Sequence[SourceId], what: str) -> dict[str, int]:
    position: dict[str, int] = {}
    for row, id in enumerate(ids):
        if id is not None and position.setdefault(id_key(id), row) != row:
            raise InputError(f"In {file}, two {what} have the id {id!r}. Give each its own.")
    return position


def _source_id(value: object) -> SourceId:
    if isinstance(value, float) and value.is_integer():
        return int(value)
    return value if isinstance(value, int | str | None) else str(value)


def _filled(ids: Sequence[SourceId], highest: int = 0) -> list[SourceId]:
    """The source's ids. Where one is absent or repeated, the next after the highest, from 1."""
    if None not in ids and len(set(ids)) == len(ids):
        return list(ids)
    numbers = (int(id) for id in ids if id is not None and re.fullmatch("[0-9]{1,99}", str(id)))
    fresh = count(max(highest, 0, *numbers) + 1)
    first = {id: at for at, id in reversed(list(enumerate(ids)))} | {None: -1}
    return [id if first[id] == at else next(fresh) for at, id in enumerate(ids)]
