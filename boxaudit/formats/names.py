"""Which photo a name in a file means. Only a listed photo can be the answer, never another path."""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path

import numpy as np

from boxaudit.boxes import Ints
from boxaudit.photos import SUFFIXES

MISSING, AMBIGUOUS = -1, -2
LAYOUT_FOLDERS = frozenset({"images", "labels", "annotations", "jpegimages"})
"""Folders that sort files by kind, and so do not tell one photo from another."""

_SPLIT = r"(?i:(trainval|train|val|test)(?:id|idation|ing)?)[0-9]*"
Key = tuple[str, ...]


def tidy(name: str) -> str:
    """A relative path with forward slashes."""
    if not ("\\" in name or "//" in f"/{name}" or "./" in name or ":/" in name):
        return name
    parts = re.sub(r"^[A-Za-z]:(?=[\\/])", "", name).replace("\\", "/").split("/")
    return "/".join(part for part in parts if part not in ("", "."))


def is_photo(name: str) -> bool:
    return name[name.rfind(".") :].lower() in SUFFIXES


def stem_of(name: str) -> str:
    """The name without a photo's suffix. Other dots belong to it."""
    return name[: name.rfind(".")] if is_photo(name) else name


def folder_of(name: str) -> str:
    """With its closing slash, or "" for a bare name."""
    return name[: name.rfind("/") + 1]


def file_name(name: str) -> str:
    return name[name.rfind("/") + 1 :]


def split_named(word: str) -> str:
    """`valid` and `val2017` are both "val". "" for a word that names no split."""
    found = re.fullmatch(_SPLIT, word)
    return found[1].lower() if found else ""


def split_of(name: str) -> str:
    """The split of the innermost folder that names one."""
    return next(filter(None, map(split_named, reversed(name.split("/")[:-1]))), "")


def split_of_file(path: Path) -> str:
    """The split in a name like `instances_val2017.json`, or else in a folder close above."""
    words = [*path.parts[-3:-1], *re.split(r"[-_. ]", path.stem)]
    return next(filter(None, map(split_named, reversed(words))), "")


def is_run_output(name: str) -> bool:
    """Whether a file lies where Ultralytics and YOLOv5 put plots, marked photos and detections."""
    return bool(re.search(r"(^|/)runs/(detect|segment|pose|obb|train|val)/", name))


def id_key(id: object) -> str:
    """Equal for 7, 7.0 and "7"."""
    if isinstance(id, float) and id.is_integer():
        id = int(id)
    text = str(id)
    return text[:-2] if text.endswith(".0") and text[:-2].isdecimal() else text


class PhotoNames:
    """Photos by path relative to `root`, to be found by path, file name or stem."""

    def __init__(self, images: Sequence[str], root: Path) -> None:
        self.images = images
        self.root = root
        self._exact = {_composed(image): row for row, image in enumerate(images)}
        self._exact |= {image: row for row, image in enumerate(images)}

    def match(self, names: Sequence[str], near: Path, *, stems: bool = False) -> Ints:
        """Each name's row, MISSING or AMBIGUOUS. `near` is the file or folder that names them.

        With `stems` they are the stems of annotation files. A closer way of matching goes first,
        and a photo that one name has is not given to another.
        """
        folder = near if near.is_dir() else near.parent
        inside = folder != self.root and folder.is_relative_to(self.root)
        prefix = f"{folder.relative_to(self.root).as_posix()}/" if inside else ""
        split = split_of_file(near)
        tidied = [tidy(name) for name in names]
        rows = dict.fromkeys(tidied, MISSING)

        def attempt(candidates: Callable[[str], Sequence[int]]) -> None:
            taken = set(rows.values())
            found = {
                name: self._only(candidates(name), name, split)
                for name, row in rows.items()
                if row == MISSING
            }
            claims = Counter(found.values())
            for name, row in found.items():
                if row >= 0 and (row in taken or claims[row] > 1):
                    row = MISSING if row in taken else AMBIGUOUS
                rows[name] = row

        if self.images and names:
            starts = dict.fromkeys([prefix, "", *[f"{prefix}images/"] * (not stems)])
            start = max(starts, key=lambda start: sum(start + n in self._exact for n in rows))
            rows |= {name: self._exact.get(start + name, MISSING) for name in rows}
            attempt(lambda name: self._stems.get(prefix + name, ()))
            attempt(lambda name: self._by_path(_key(name), _key(prefix + name)))
            attempt(lambda name: self._ending.get(("#", name.lstrip("0")), ()))
            if all(row == MISSING for row in rows.values()):
                attempt(lambda name: self._by_file_name(_key(name)))
                attempt(lambda name: self._by_file_name(_key(stem_of(name))))
        return np.array([rows[name] for name in tidied], np.int64)

    def _by_path(self, key: Key, beside: Key) -> Sequence[int]:
        """Photos whose path ends with this one, or is the end of it."""
        whole = [self._ending.get(("/", *key[start:])) for start in range(len(key))]
        ways = [self._ending.get(("/", *beside)), whole[0], self._ending.get(key), *whole]
        return next(filter(None, ways), ())

    def _by_file_name(self, key: Key) -> Sequence[int]:
        """For paths of another machine: the photos with most of the same ending."""
        return next(filter(None, (self._ending.get(key[start:]) for start in range(len(key)))), ())

    def _only(self, rows: Sequence[int], name: str, split_nearby: str) -> int:
        if rows and (split := split_of(name)):
            rows = [row for row in rows if self._splits[row] in ("", split)]
        if len(rows) > 1 and split_nearby:
            rows = [row for row in rows if self._splits[row] == split_nearby] or rows
        return AMBIGUOUS if len(rows) > 1 else rows[0] if rows else MISSING

    @cached_property
    def _stems(self) -> dict[str, list[int]]:
        rows = defaultdict(list)
        for row, image in enumerate(self.images):
            rows[stem_of(image)].append(row)
        return dict(rows)

    @cached_property
    def _splits(self) -> list[str]:
        above = "/".join(self.root.parts[-2:] if self.root.name == "images" else [self.root.name])
        return [split_of(f"{above}/{image}") for image in self.images]

    @cached_property
    def _ending(self) -> dict[Key, list[int]]:
        """Rows by each ending of their path; after "/" by all of it; after "#" by their number."""
        rows = defaultdict(list)
        for row, image in enumerate(self.images):
            *folders, name = _key(image)
            stem = stem_of(name)
            for last in {name, stem}:
                path = ("/", *folders, last)
                for start in range(len(path)):
                    rows[path[start:]].append(row)
            if stem.isdecimal():
                rows["#", stem.lstrip("0")].append(row)
        return dict(rows)


def _composed(name: str) -> str:
    return unicodedata.normalize("NFC", name)


def _key(name: str) -> Key:
    *folders, last = _composed(name).split("/")[-32:]
    stem = stem_of(last)
    return *(f for f in folders if f.lower() not in LAYOUT_FOLDERS), stem + last[
        len(stem) :
    ].lower()
