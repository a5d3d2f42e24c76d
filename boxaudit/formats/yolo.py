"""YOLO data sets: a YAML file that names classes and splits, and a text file of boxes a photo."""

import os
import re
from collections import defaultdict
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

import numpy as np
import yaml

from boxaudit import limits
from boxaudit.errors import InputError
from boxaudit.formats import cells, text
from boxaudit.formats.annotations import Annotations
from boxaudit.formats.files import Files
from boxaudit.formats.names import file_name, folder_of, is_photo, split_of, stem_of, tidy
from boxaudit.formats.selection import Selection, Written, flattened, paired_paths, safe_paths
from boxaudit.formats.source import Source
from boxaudit.formats.tables import decoded
from boxaudit.wording import count

FORMAT = "YOLO"
SUFFIXES = (".yaml", ".yml")
_SPLITS = ("train", "val", "test")
_LOADER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)  # all is text, so class `no` is not False


@dataclass(frozen=True)
class Layout:
    """Where a YAML file's photos and labels lie, relative to `base`."""

    file: Path
    base: Path
    classes: list[str]
    splits: dict[str, tuple[list[str], list[str]]]  # photos and label files
    folders: list[Path]
    absent: list[str]
    key_points: int

    @classmethod
    def read(cls, file: Path, files: Files) -> Self:
        document = _document(file, files)
        bases = [file.parent]
        if isinstance(path := document.get("path"), str):
            bases.insert(0, _joined(file.parent, path))
        if "valid" in document:
            document.setdefault("val", document["valid"])
        named = {split: entries for split in _SPLITS if (entries := _texts(document.get(split)))}
        places = {
            split: list(filter(None, (_locate(entry, bases, files) for entry in entries)))
            for split, entries in named.items()
        }
        found = [place for split in places.values() for place in split]
        base = file.parent
        if not all(place.is_relative_to(base) for place in found):
            base = Path(os.path.commonpath([_above_images(place) for place in found]))
        splits: dict[str, tuple[list[str], list[str]]] = {}
        for split in sorted(places, key=lambda split: split != "val"):
            members = [_members(place, base, files) for place in places[split]]
            photos, labels = ([name for pair in members for name in pair[at]] for at in (0, 1))
            if (photos or labels) and (photos, labels) not in splits.values():
                splits[split] = photos, labels
        sides = document.get("kpt_shape")
        sides = sides if isinstance(sides, list) else []
        shape = [int(n) for n in sides if isinstance(n, str) and re.fullmatch("[0-9]{1,4}", n)]
        tops = {name.partition("/")[0] for pair in splits.values() for ns in pair for name in ns}
        return cls(
            file,
            base,
            _classes(file, document),
            {split: splits[split] for split in _SPLITS if split in splits},
            [base / top for top in sorted(tops)],
            [split for split in named if not places[split]],
            shape[0] * shape[1] if len(shape) == 2 else 0,
        )

    @property
    def photos(self) -> list[str]:
        return list(dict.fromkeys(name for photos, _ in self.splits.values() for name in photos))

    def annotations(self, split: str, source: Source, files: Files) -> Annotations:
        photos, labels = self.splits[split]
        found = text.read(self.base, labels, source, files, key_points=self.key_points)
        absent = [f"The {name} split of {self.file.name} is not there." for name in self.absent]
        return replace(
            found,
            format=FORMAT,
            split=split,
            background=photos or None,
            notes=[*found.notes, *absent],
        )


def is_layout(head: bytes) -> bool:
    return bool(re.search(rb"\bnames[\"']?\s*:", head) and re.search(rb"(train|val|test)", head))


def classes(file: Path, files: Files) -> list[str]:
    return _classes(file, _document(file, files))


def write(selection: Selection) -> Written:
    """A crowd is left out, as YOLO would learn it as one object."""
    sized = selection.sizes.min(axis=1) > 0
    if len(sized) and not sized.any():
        raise InputError("YOLO's boxes need the photos' sizes, which are unknown. Pass --images.")
    boxes = selection.boxes[~selection.boxes.crowd & sized[selection.boxes.photo]]
    near, sides = boxes.xywh[:, :2], boxes.xywh[:, 2:]
    fractions = np.hstack([near + sides / 2, sides]) / np.tile(selection.sizes[boxes.photo], 2)
    words = [cells.decimals(boxes.label * 1.0, 0), *(cells.decimals(f, 9) for f in fractions.T)]
    lines = cells.joined(cells.joined(*words, by=" "), "\n")
    paths = [path if ok else "" for path, ok in zip(_paths(selection), sized, strict=True)]
    texts = cells.by_photo(lines, boxes.photo, len(paths))
    files: dict[str, str | bytes] = {
        _label_file(path): lines for path, lines in zip(paths, texts, strict=True) if path
    }
    files["data.yaml"] = _description(list(filter(None, paths)), selection)
    notes = []
    if crowds := int(selection.boxes.crowd.sum()):
        notes.append(f"Left out {count(crowds, 'crowd box')}: YOLO has no crowds.")
    if unsized := int((~sized).sum()):
        notes.append(f"Left out {count(unsized, 'photo')} of unknown size.")
    return Written(files, paths, notes)


def _paths(selection: Selection) -> list[str]:
    """Photos that lie in a YOLO layout keep their path. Others keep their split."""
    names = safe_paths(selection.images)
    if all("images" in name.split("/")[:-1] for name in names):
        return paired_paths(names)
    folders = [f"images/{split_of(name)}/".replace("//", "/") for name in names]
    within = [re.sub(r"(^|(?<=/))images/", "", name) for name in flattened(names)]
    return paired_paths([folder + name for folder, name in zip(folders, within, strict=True)])


def _description(paths: list[str], selection: Selection) -> str:
    folders = defaultdict(set)
    for folder in set(map(folder_of, paths)):
        split = split_of(folder)
        whole = folder if split else folder[: folder.rfind("images/") + len("images")]
        folders[split if split in _SPLITS else "train"].add(whole.rstrip("/"))
    shared = not (folders["train"] and folders["val"])
    folders["train"] = folders["train"] or folders["val"] or folders["test"] or {"images"}
    folders["val"] = folders["val"] or folders["train"]
    document: dict[str, Any] = {
        split: sorted(names) if len(names) > 1 else min(names)
        for split in _SPLITS
        if (names := folders[split])
    }
    document |= {"nc": len(selection.labels), "names": dict(enumerate(selection.labels))}
    warning = "# train and val are the same photos. Hold some out before you trust a score.\n"
    return warning * shared + yaml.safe_dump(document, allow_unicode=True, sort_keys=False)


def _document(file: Path, files: Files) -> dict[str, Any]:
    content = decoded(file, files.read(file, limits.SMALL_FILE_BYTES))
    try:
        depth = 0
        for event in yaml.parse(content, _LOADER):
            depth += isinstance(event, yaml.CollectionStartEvent)
            depth -= isinstance(event, yaml.CollectionEndEvent)
            if depth > limits.NESTING_LEVELS:
                raise InputError(f"{file} is nested deeper than {limits.NESTING_LEVELS} levels.")
        document = yaml.load(content, _LOADER)
    except yaml.YAMLError as error:
        raise InputError(f"{file} is not valid YAML: {' '.join(str(error).split())}") from error
    if isinstance(document, dict) and "nc" in document:
        document.setdefault("names", [])  # its classes then go by number, or by --classes
    if not isinstance(document, dict) or not isinstance(document.get("names"), list | dict):
        raise InputError(f"{file} has no list of classes under `names`.")
    return document


def _classes(file: Path, document: dict[str, Any]) -> list[str]:
    names = document["names"]
    by_number = names if isinstance(names, dict) else {str(n): x for n, x in enumerate(names)}
    if not all(re.fullmatch("[0-9]{1,9}", n) and isinstance(x, str) for n, x in by_number.items()):
        raise InputError(f"In {file}, `names` is neither a list of names nor names by number.")
    known = {int(number): name for number, name in by_number.items()}
    if max(known, default=0) >= limits.CLASSES:
        raise InputError(f"{file} has more than the limit of {limits.CLASSES:,} classes.")
    return [known.get(number) or str(number) for number in range(max(known, default=-1) + 1)]


def _texts(value: object) -> list[str]:
    values = value if isinstance(value, list) else [value]
    return list(dict.fromkeys(v for v in values if isinstance(v, str) and v not in ("", "null")))


def _joined(base: Path, entry: str) -> Path:
    return Path(os.path.normpath(base / entry.replace("\\", "/")))


def _locate(entry: str, bases: list[Path], files: Files) -> Path | None:
    """A split's folder or list. Roboflow's `../valid` and another machine's path end in ours.

    Outside the YAML file's own folder, only photos with labels count as a data set.
    """
    home = bases[-1]
    parts = [part for part in tidy(entry).split("/") if part != ".."][-16:]
    endings = [parts[at:] for at in range(len(parts)) if at == 0 or parts[at:] != ["images"]]
    inside = [home.joinpath(*ending) for ending in endings]
    written = [_joined(base, entry) for base in bases]
    for place in [*inside[:1], *written, *inside] if ".." in entry else [*written, *inside]:
        labels = Path(_label_folder(f"{place.as_posix()}/"))
        labelled = labels != place and files.is_folder(labels)
        is_list = place.suffix == ".txt" and files.is_file(place)
        if is_list and files.is_folder(place.parent / "labels"):
            return place
        if labelled or (place.is_relative_to(home) and (is_list or files.is_folder(place))):
            return place
    return None


def _above_images(place: Path) -> Path:
    """The folder that holds both the photos of a split and their labels."""
    holders = [folder for folder in (place, *place.parents) if folder.name == "images"]
    return (holders[0] if holders else place).parent


def _members(place: Path, base: Path, files: Files) -> tuple[list[str], list[str]]:
    if files.is_file(place):
        lines = decoded(place, files.read(place, limits.ANNOTATION_FILE_BYTES)).split("\n")
        listed = (_listed(line.strip(), place.parent, base, files) for line in lines)
        photos = list(filter(None, listed))
        named = dict.fromkeys(map(_label_file, photos))
        return photos, [name for name in named if files.is_file(base / name)]
    folder = "" if place == base else f"{place.relative_to(base).as_posix()}/"
    inside = [folder + name for name in files.walk(place)]
    apart = _label_folder(folder)
    beside = [apart + name for name in files.walk(base / apart)] if apart != folder else []
    labels = (n for n in beside or inside if n.endswith(".txt") and file_name(n) != "classes.txt")
    return list(filter(is_photo, inside)), list(labels)


def _listed(line: str, folder: Path, base: Path, files: Files) -> str:
    """A photo in a list, by its longest ending that lies in the data set. "" if none does."""
    parts = [part for part in tidy(line).split("/") if part != ".."][-16:]
    for at in range(len(parts) if is_photo(line) else 0):
        for start in dict.fromkeys([folder, base]):
            name = start.joinpath(*parts[at:]).relative_to(base).as_posix()
            if files.is_file(base / name) or files.is_file(base / _label_file(name)):
                return name
    return ""


def _label_folder(folder: str) -> str:
    before, found, after = f"/{folder}".rpartition("/images/")
    return f"{before}/labels/{after}"[1:] if found else folder


def _label_file(photo: str) -> str:
    return f"{_label_folder(folder_of(photo))}{stem_of(file_name(photo))}.txt"
