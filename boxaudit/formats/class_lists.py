"""Lists of class names, and the order that they give to a set of annotations."""

import csv
import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import msgspec
import numpy as np

from boxaudit import limits
from boxaudit.errors import InputError
from boxaudit.formats import box_table, text, vast, yolo
from boxaudit.formats.annotations import Annotations, Problem
from boxaudit.formats.files import Files, natural
from boxaudit.formats.tables import decoded

NAMES = (
    "obj.names",
    "classes.names",
    "classes.txt",
    "labels.txt",
    "_darknet.labels",
    "data.yaml",
    "dataset.yaml",
)
_NUMBERED = (
    r"(?P<number>[0-9]{1,9})[\s:,]+(?P<name>.+)",
    r"(?P<name>.+), ?(?P<number>[0-9]{1,9})",
)


def read(file: Path, files: Files) -> list[str]:
    """A name a line, perhaps with its number; the `names` of a YAML file; or a list in JSON."""
    if file.suffix.lower() in yolo.SUFFIXES:
        return yolo.classes(file, files)
    names = _from_json(file, files) if file.suffix.lower() == ".json" else _from_lines(file, files)
    if len(names) > limits.CLASSES:
        raise InputError(f"{file} has more than the limit of {limits.CLASSES:,} classes.")
    return names


def titles(file: Path, files: Files) -> dict[str, str]:
    """The name of each class code, if this is a CSV file of those, as Open Images has."""
    if file.suffix.lower() != ".csv":
        return {}
    try:
        rows = list(csv.reader(_lines(file, files)))
    except csv.Error as error:
        raise InputError(f"{file} is not a list of classes: {error}.") from error
    if {len(row) for row in rows} != {2} or any(cell.strip().isdecimal() for cell in rows[-1]):
        return {}
    return {code.strip(): name.strip() for code, name in rows}


def _lines(file: Path, files: Files) -> list[str]:
    lines = decoded(file, files.read(file, limits.SMALL_FILE_BYTES)).split("\n")
    return list(filter(None, map(str.strip, lines)))


def _from_lines(file: Path, files: Files) -> list[str]:
    lines = _lines(file, files)
    has_header = file.suffix.lower() == ".csv" and not re.search("[0-9]", "".join(lines[:1]))
    rows = lines[has_header:]
    for pattern in _NUMBERED:
        found = list(filter(None, (re.fullmatch(pattern, row) for row in rows)))
        names, numbers = [m["name"] for m in found], [int(m["number"]) for m in found]
        from_one = numbers == [*range(1, len(rows) + 1)] and len(set(names)) > 1  # not `1 euro`
        if rows and (from_one or numbers == [*range(len(rows))]):
            return names
    return lines


def _from_json(file: Path, files: Files) -> list[str]:
    text = decoded(file, files.read(file, limits.SMALL_FILE_BYTES))
    with suppress(msgspec.DecodeError):
        names = msgspec.json.decode(text, type=list[str] | dict[int, str])
        if isinstance(names, list):
            return names
        if not names or max(names) - min(names) == len(names) - 1:
            return [names[number] for number in sorted(names)]
    raise InputError(
        f'{file} is not a list of classes like ["cat", "dog"] or {{"0": "cat", "1": "dog"}}. '
        "Check --classes."
    )


def nearest(folders: Sequence[Path], files: Files) -> list[str]:
    """The list in the first of these folders to have one."""
    for file in (folder / name for folder in folders for name in NAMES):
        if file.suffix == ".yaml" and not yolo.is_layout(files.peek(file)):
            continue
        if files.is_file(file):
            return read(file, files)
    return []


def are_names(found: Annotations, listed: Sequence[str]) -> bool:
    """Whether a table's numbers are themselves the names, as in a data set of digits."""
    is_table = found.format in (box_table.FORMAT, vast.FORMAT)
    return is_table and bool(listed) and set(found.labels) - {""} <= set(listed)


def ordered(found: Annotations, listed: Sequence[str] = ()) -> Annotations:
    """With classes in their final order: their own, else the list's, else alphabetical."""
    if found.declared:
        return found
    used = [found.labels[at] for at in found.used_labels()]
    if not found.numbered or are_names(found, listed):
        labels = list(dict.fromkeys([*listed, *sorted(used, key=natural)]))
        return replace(found.relabelled(labels, found.labels), declared=bool(listed))
    numbers = sorted(set(map(int, used)))
    positions = found.format in (text.FORMAT, yolo.FORMAT)
    if not listed and not positions:
        return replace(found.relabelled(list(map(str, numbers)), found.labels), label_ids=numbers)
    start = int(not positions and bool(numbers) and numbers[0] > 0 and numbers[-1] == len(listed))
    beyond = [number for number in numbers if not start <= number < start + len(listed)]
    if listed and beyond:
        reason = f"Added a class for each number that the class list lacks: {beyond[:20]}"
        found = found.reporting(Problem(found.path, 0, reason))
    if positions:
        beyond = list(range(len(listed), max(beyond, default=-1) + 1))
    keys = list(map(str, [*range(start, start + len(listed)), *beyond]))
    named = [*listed, *map(str, beyond)]
    return replace(found.relabelled(keys, found.labels), labels=named, declared=True)


def distinct(found: Annotations) -> tuple[Annotations, dict[str, str]]:
    """Classes that share a name told apart, and the first name of each that was changed.

    The one with most boxes keeps the name: Roboflow adds an empty class named like a real one.
    """
    repeats, taken = Counter(found.labels), set()
    labels, renamed = list(found.labels), {}
    boxes = np.bincount(found.boxes.label, minlength=len(labels))
    for at in np.argsort(-boxes, kind="stable").tolist():
        name = labels[at]
        while labels[at] in taken or (labels[at] != name and labels[at] in repeats):
            labels[at] += f" ({found.label_ids[at] if found.label_ids else at})"
        taken.add(labels[at])
        if labels[at] != name:
            renamed[labels[at]] = name
    problems = [
        Problem(found.path, 0, f"Two classes are called {name!r}; one is shown as {shown!r}")
        for shown, name in renamed.items()
    ]
    return replace(found, labels=labels).reporting(*problems), renamed
