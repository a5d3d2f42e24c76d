"""The VAST layout: beside each photo a CSV of its boxes, and perhaps a caption."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from boxaudit.boxes import Boxes
from boxaudit.errors import InputError
from boxaudit.formats import box_table, cells, small_files, tables
from boxaudit.formats.annotations import Annotations, Problem
from boxaudit.formats.files import Files
from boxaudit.formats.names import stem_of
from boxaudit.formats.selection import Selection, Written, class_list, paired_paths
from boxaudit.formats.source import Source

FORMAT = "one CSV a photo"
REFERENCE_FOLDER = "TrainingImages"
CAPTION = re.compile(r"[_.]?caption\.txt$", re.IGNORECASE)
FREE_TEXT = re.compile(r"_text[0-9]*\.txt$", re.IGNORECASE)

_CELL = r'("([^"]|"")*"([^"D][^D]*)?|[^"D][^D]*|)'  # D is the delimiter


def read(folder: Path, names: Sequence[str], source: Source, files: Files) -> Annotations:
    """Files with the same header are parsed as one."""
    problems: list[Problem] = []
    known: dict[str, tables.Header] = {}
    groups: dict[tables.Header, dict[int, str]] = defaultdict(dict)
    for photo, text in enumerate(small_files.texts(folder, names, files, problems)):
        first = text.partition("\n")[0]
        if header := known.get(first) or tables.find_header(text, box_table.roles):
            groups[header][photo] = text
            if header.line == 1:
                known[first] = header
        elif text.strip():
            problems.append(Problem(folder / names[photo], 1, "Skipped: no columns for a box"))
    if problems and not groups:
        raise InputError(
            f"{problems[0].file}: {problems[0].reason}. Name them x, y, width, height."
        )
    empty = Annotations(folder, FORMAT, small_files.stems(names), [], Boxes.build(), files=names)
    parts = [_read_group(empty, header, texts, source) for header, texts in groups.items()]
    labels = list(dict.fromkeys(label for part in parts for label in part.labels))
    filled = [part for part in parts if len(part.boxes)]
    if len({part.fractions for part in filled}) > 1:
        raise InputError(f"Some CSV files in {folder} hold pixels and some fractions. Use one.")
    boxes = Boxes.join(empty.boxes, *(p.relabelled(labels, p.labels).boxes for p in parts))
    return replace(
        filled[0] if filled else empty,
        labels=labels,
        boxes=boxes,
        numbered=bool(filled) and all(part.numbered for part in filled),
        problems=[*problems, *(problem for part in parts for problem in part.problems)],
    ).checked()


def read_texts(
    root: Path, names: Sequence[str], photos: Sequence[str], files: Files, problems: list[Problem]
) -> tuple[dict[str, str], dict[str, str]]:
    """Captions by photo, and free texts by file."""
    wanted = [name for name in names if CAPTION.search(name) or FREE_TEXT.search(name)]
    read = zip(wanted, small_files.texts(root, wanted, files, problems), strict=True)
    photo_of = {stem_of(photo): photo for photo in photos} if wanted else {}
    captions, texts = {}, {}
    for name, text in read:
        stem = CAPTION.sub("", name)
        if stem == name:
            texts[name] = text.strip()
        elif photo := photo_of.get(stem) or photo_of.get(stem_of(stem)):
            captions[photo] = text.strip()
        else:
            problems.append(Problem(root / name, 0, "Skipped: there is no photo for this caption"))
    return captions, texts


def write(selection: Selection) -> Written:
    """The layout has a score in every row: a box that a person drew gets 1."""
    boxes = selection.boxes
    quoted = pa.array(
        ['"' + label.replace('"', '""') + '"' for label in selection.labels], "string"
    )
    columns = {
        name: cells.decimals(side, 6)
        for name, side in zip(("x", "y", "Width", "Height"), boxes.xywh.T, strict=True)
    }
    columns["Score"] = cells.decimals(np.nan_to_num(boxes.score, nan=1), 8)
    columns["Label"] = quoted.take(boxes.label)
    for name, flags in (("Crowd", boxes.crowd), ("Difficult", boxes.difficult)):
        if flags.any():
            columns[name] = cells.decimals(flags * 1.0, 0)
    rows = cells.joined(cells.joined(*columns.values(), by=","), "\n")
    paths = paired_paths(selection.images)
    files: dict[str, str | bytes] = {"classes.txt": class_list(selection.labels)}
    texts = cells.by_photo(rows, boxes.photo, len(paths))
    for path, text, caption in zip(paths, texts, selection.captions, strict=True):
        files[f"{stem_of(path)}.csv"] = ",".join(columns) + "\n" + text
        if caption:
            files[f"{stem_of(path)}caption.txt"] = caption + "\n"
    return Written(files, paths)


def _read_group(
    empty: Annotations, header: tables.Header, texts: dict[int, str], source: Source
) -> Annotations:
    photos = np.array(list(texts))
    starts = np.cumsum([0, *(text.count("\n") + 1 for text in texts.values())])
    lines = pc.split_pattern(pa.array(list(texts.values()), pa.large_string()), "\n").flatten()
    file = np.repeat(np.arange(len(texts)), np.diff(starts))
    number = np.arange(len(lines)) - starts[file] + 1
    # An open quote would swallow the files after it.
    pattern = f"^{_CELL}([D]{_CELL})*$".replace("D", header.delimiter)
    body, closed = number > header.line, cells.matching(lines, pattern)
    kept = np.flatnonzero(body & closed)
    text = "\n".join(["", *lines.take(kept).to_pylist()])
    found = box_table.roles(header.names, source.owners)
    rows = tables.parse(empty.path, text, replace(header, line=1), list(found.values()))
    at = kept[rows.lines - 2]
    columns = dict(zip(found, rows.columns, strict=True))
    faults = [(line, "Skipped: a quote is not closed") for line in np.flatnonzero(body & ~closed)]
    faults += [(kept[line - 2], box_table.OVERLONG) for line in rows.overlong]
    return box_table.boxes_of(empty, columns, photos[file[at]], number[at], source).reporting(
        *(Problem(empty.file_of(photos[file[at]]), int(number[at]), why) for at, why in faults)
    )
