"""What a writer is given, and how photos are named in what it writes."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from boxaudit.boxes import Boxes, Ints
from boxaudit.dataset import SourceId
from boxaudit.formats.names import file_name, folder_of, is_photo, stem_of

_ORDINARY = re.compile(r"(\w[\w .-]{0,99}/){0,8}\w[\w .-]{0,199}", re.ASCII)
_LONGEST_PART = 230  # bytes, which leaves room for a suffix within a file system's 255


@dataclass(frozen=True, eq=False)
class Selection:
    """Photos and boxes to write. Boxes lie inside their photo, and are in the photos' order."""

    images: Sequence[str]
    sizes: Ints
    captions: Sequence[str]
    labels: Sequence[str]
    boxes: Boxes
    image_ids: Sequence[SourceId]  # each of these three holds None where the source had no id
    label_ids: Sequence[SourceId]
    box_ids: Sequence[SourceId]
    highest_box_id: int  # of the source, so that a new box never takes a deleted one's id


@dataclass(frozen=True)
class Written:
    """A writer's result. Paths are relative, with forward slashes."""

    files: dict[str, str | bytes]
    photos: Sequence[str]  # where each photo belongs; "" if it was left out
    notes: Sequence[str] = ()


def class_list(labels: Sequence[str]) -> str:
    """A name a line, which keeps the order in formats that have none."""
    return "".join(" ".join(label.splitlines()) + "\n" for label in labels)


def safe_paths(names: Sequence[str]) -> list[str]:
    """The names as distinct paths that stay inside a folder. An ordinary name does not change."""
    paths = [_safe(name) for name in names]
    parents = set(map(folder_of, paths))
    folders = {path[:at].casefold() for path in parents for at in _slashes(path)}
    return _distinct(paths, folders)


def paired_paths(names: Sequence[str]) -> list[str]:
    """Like `safe_paths`, with distinct stems too: `a.png` beside `a.jpg` becomes `a.png.png`."""
    paths = [path if is_photo(path) else f"{path}.jpg" for path in safe_paths(names)]
    stems = Counter(stem_of(path).casefold() for path in paths)
    long = [stem_of(path) if stems[stem_of(path).casefold()] == 1 else path for path in paths]
    pairs = zip(_distinct(long, set()), paths, strict=True)
    return [stem + path[len(stem_of(path)) :] for stem, path in pairs]


def flattened(names: Sequence[str]) -> Sequence[str]:
    """Bare file names, which is all that some loaders find, unless two would be the same."""
    bare = [file_name(name) for name in names]
    return bare if len({name.casefold() for name in bare}) == len(bare) else names


def _safe(name: str) -> str:
    if _ORDINARY.fullmatch(name):
        return name
    parts = re.sub(r"[\x00-\x1f]|(?<=^[A-Za-z]):", "_", name).replace("\\", "/").split("/")
    kept = (part for part in parts[-16:] if part.strip(". "))
    return "/".join(p.encode()[-_LONGEST_PART:].decode(errors="ignore") for p in kept) or "photo"


def _slashes(path: str) -> list[int]:
    return [slash.start() for slash in re.finditer("/", path)]


def _distinct(paths: Sequence[str], taken: set[str]) -> list[str]:
    """Case does not count, as on the disks of macOS and Windows."""
    found = []
    repeats: Counter[str] = Counter()
    for path in paths:
        stem, unique = stem_of(path), path
        while unique.casefold() in taken:
            repeats[path] += 1
            unique = f"{stem} ({repeats[path] + 1}){path[len(stem) :]}"
        taken.add(unique.casefold())
        found.append(unique)
    return found
