"""From DATA and its options to the photos, the truth and the runs, each still in its own terms."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path

import pandas as pd

from boxaudit.errors import InputError
from boxaudit.formats import box_table, class_lists, vast, yolo
from boxaudit.formats.annotations import Annotations, Problem
from boxaudit.formats.files import Files
from boxaudit.formats.names import (
    LAYOUT_FOLDERS,
    file_name,
    is_photo,
    is_run_output,
    split_named,
    split_of_file,
    tidy,
)
from boxaudit.formats.source import Given, Source
from boxaudit.formats.survey import Candidate, Survey
from boxaudit.wording import count

_PROBED_PHOTOS = 10
_PROBED_FOLDERS = 200
_COCO_TASKS = re.compile(r"(person_keypoints|panoptic|stuff|image_info)_.*\.json")
_VOC_MASKS = re.compile(r"(^|/)Segmentation(Class|Object)/")


@dataclass(frozen=True, eq=False)
class Run:
    found: Annotations
    classes: Sequence[str]  # the list that its numbers follow, if one was given


@dataclass(eq=False)
class Discovery:
    root: Path
    names: list[str] = field(default_factory=list)  # of every file under the root
    photos: list[str] = field(default_factory=list)
    references: list[tuple[str, Path]] = field(default_factory=list)
    truth: list[Annotations] = field(default_factory=list)  # one for each split
    runs: list[Run] = field(default_factory=list)
    own_run: bool = False  # the first run is DATA itself, so its photos are the data set's
    protected: list[Path] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


def discover(source: Source, files: Files) -> Discovery:
    """An option replaces what DATA holds of its kind."""
    data, is_folder = source.data, files.is_folder(source.data)
    found = Discovery(source.images or (data if is_folder else data.parent), protected=source.paths)
    layout = None
    if not is_folder and data.suffix.lower() in yolo.SUFFIXES:
        layout = yolo.Layout.read(data, files)
        found.protected += layout.folders
    if source.images or is_folder:
        _list_photos(found, files.walk(found.root))
    elif layout:
        found.root = layout.base
        _list_photos(found, layout.photos)
    survey = Survey(source, files, found.photos)
    if is_folder:
        named = [given for given in (source.truth, *source.predictions) if isinstance(given, Path)]
        own = (
            [] if source.truth is not None and source.predictions else survey.of_folder(data, named)
        )
    else:
        own = [survey.of_layout(layout) if layout else survey.of_file(data)]
        if source.predictions and source.truth is None:
            own = [replace(own[0], scored=False)]
    given = source.classes or ()
    titles = class_lists.titles(given, files) if isinstance(given, Path) else {}
    listed = () if titles else class_lists.read(given, files) if isinstance(given, Path) else given
    truths = [candidate for candidate in own if not candidate.scored]
    if source.truth is not None:
        truths = _given(source.truth, "--truth", survey)
    found.truth = [_titled(part, titles) for part in _read_truth(truths, listed, source)]
    runs = [_one(_given(run, "--predictions", survey), run) for run in source.predictions]
    if not runs:
        runs = _own_run(found, [candidate for candidate in own if candidate.scored], source)
        found.own_run = bool(runs) and (not is_folder or runs[0].format == vast.FORMAT)
    for run in runs:
        parts = run.read()
        if len(parts) > 1:
            raise InputError(f"{run.path} has several splits of predictions. Pass --split.")
        part = _titled(parts[0], titles)
        found.runs.append(Run(part, listed or _fitting(run.classes(), part)))
    if not (source.images or is_folder or layout):
        first = found.truth[0] if found.truth else found.runs[0].found
        if root := _photo_folder(data, first.images, files):
            found.root = root
            _list_photos(found, files.walk(root))
            found.protected += [root] if root not in data.parents else []
    if source.references:
        names = filter(
            is_photo, _printable(files.walk(source.references), source.references, found)
        )
        found.references = [(_class_of(name), source.references / name) for name in names]
        found.photos = [
            name for name in found.photos if source.references not in (found.root / name).parents
        ]
    if not (found.photos or found.truth or found.runs):
        raise InputError(f"There are no photos and no annotations in {source.images or data}.")
    if not (found.truth or found.runs or own):
        found.notes.append("No annotations were recognised. Pass --truth or --predictions.")
    return found


def _list_photos(found: Discovery, names: list[str]) -> None:
    found.names = _printable(names, found.root, found)
    for name in filter(is_photo, found.names):
        top, _, rest = name.partition("/")
        if top.lower() in (vast.REFERENCE_FOLDER.lower(), "references") and "/" in rest:
            found.references.append((_class_of(rest), found.root / name))
        elif not is_run_output(name) and not _VOC_MASKS.search(name):
            found.photos.append(name)


def _printable(names: list[str], folder: Path, found: Discovery) -> list[str]:
    undecoded = {name for name in names if re.search("[\ud800-\udfff]", name)}
    reason = "Skipped: its name is not UTF-8"
    found.problems += [Problem(folder / name, 0, reason) for name in sorted(undecoded)]
    return [name for name in names if name not in undecoded]


def _class_of(reference: str) -> str:
    """Its folder, or for `turtle_1.jpg` in no folder, `turtle`."""
    folder, slash, _ = reference.partition("/")
    return folder if slash else re.sub(r"(?<=.)([_ -][0-9]+)?\.\w+$", "", reference)


def _given(given: Given, option: str, survey: Survey) -> list[Candidate]:
    if isinstance(given, pd.DataFrame):
        table = box_table.read_frame(given, option, survey.source)
        return [Candidate(table.path, table.format, False, lambda: [table])]
    if not survey.files.is_folder(given):
        return [survey.of_file(given)]
    inside = survey.of_folder(given)
    if not inside:
        raise InputError(f"There are no annotations in {given}. Check {option}.")
    return [c for c in inside if c.scored == (option == "--predictions")] or inside


def _one(candidates: list[Candidate], given: Given) -> Candidate:
    if len(candidates) > 1:
        raise InputError(f"{given} holds {_sets(candidates)}. Pass one as --predictions.")
    return candidates[0]


def _own_run(found: Discovery, candidates: list[Candidate], source: Source) -> list[Candidate]:
    """The CSVs beside the photos, or else the only predictions that there are."""
    beside = [c for c in candidates if c.format == vast.FORMAT and c.path == source.data]
    if len(candidates := beside or candidates) < 2:
        return candidates
    advice = f"Predictions were not opened, as there are {_sets(candidates)}. Pass --predictions"
    found.notes.append(f"{advice}.")
    found.problems.append(Problem(source.data, 0, advice))
    return []


def _read_truth(
    candidates: list[Candidate], listed: Sequence[str], source: Source
) -> list[Annotations]:
    # COCO's download has other tasks' files beside those of its boxes.
    candidates = [c for c in candidates if not _COCO_TASKS.match(c.path.name)] or candidates
    if len(candidates) > 1:
        splits = {candidate.split for candidate in candidates} - {""}
        if len(splits) < len(candidates) or len({c.format for c in candidates}) > 1:
            raise InputError(f"The truth could be {_sets(candidates)}. Pass one as --truth.")
        asked = [c for c in candidates if c.split == split_named(source.split)]
        pairs = [(c, replace(c.read()[0], split=c.split)) for c in asked or candidates]
    else:
        pairs = [(candidate, part) for candidate in candidates for part in candidate.read()]
    return [class_lists.ordered(p, _fitting(c.classes(), p) or listed) for c, p in pairs]


def _titled(found: Annotations, titles: dict[str, str]) -> Annotations:
    return replace(found, labels=[titles.get(label, label) for label in found.labels])


def _fitting(listed: Sequence[str], found: Annotations) -> Sequence[str]:
    """A list that happens to lie near named classes counts only if it has them all."""
    return listed if found.numbered or set(found.labels) - {""} <= set(listed) else ()


def _sets(candidates: list[Candidate]) -> str:
    shown = ", ".join(f"{c.path} ({c.format})" for c in candidates[:8])
    return f"{count(len(candidates), 'set')}: {shown}"


def _photo_folder(file: Path, images: Sequence[str], files: Files) -> Path | None:
    """Where an annotation file's photos lie: beside it, or in a folder beside it or its folder."""
    sample = [tidy(name) for name in images[:: max(len(images) // _PROBED_PHOTOS, 1)]]
    paths = [name if is_photo(name) else f"{name}.jpg" for name in sample if ".." not in name]
    paths += [file_name(path) for path in paths if "/" in path]

    def holding(folders: list[Path]) -> list[Path]:
        return [f for f in folders if any(files.is_file(f / path) for path in paths)]

    apart = file.parent.name.lower() in LAYOUT_FOLDERS - {"images"}
    for base in file.parents[: 1 + apart]:
        if found := holding([base, base / "images"]):
            return found[0]
        within = [f / name for f in (base, base / "images") for name in files.entries(f)[1]]
        found = holding(within[:_PROBED_FOLDERS])
        if split := split_of_file(file):
            found = [folder for folder in found if split_named(folder.name) == split] or found
        if len(found) > 1:
            raise InputError(f"The photos could be in {found[0]} or {found[1]}. Pass --images.")
        if found:
            return found[0]
    return None
