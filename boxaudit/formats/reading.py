"""All that was discovered, joined into one `Dataset`."""

from collections.abc import Sequence
from dataclasses import replace
from hashlib import blake2b
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd

from boxaudit.boxes import Boxes
from boxaudit.dataset import (
    PHOTO_COLUMNS,
    PROBLEM_COLUMNS,
    REFERENCE_COLUMNS,
    TEXT_COLUMNS,
    Dataset,
    Origin,
    Provenance,
)
from boxaudit.errors import InputError
from boxaudit.formats import class_lists, classes, owners, placing, sizes, splits, vast
from boxaudit.formats.annotations import Annotations, Problem
from boxaudit.formats.discovery import Discovery, discover
from boxaudit.formats.files import Files, natural
from boxaudit.formats.names import PhotoNames
from boxaudit.formats.source import Source
from boxaudit.formats.store import table
from boxaudit.ids import content_ids
from boxaudit.progress import Progress
from boxaudit.wording import count


def read(source: Source, progress: Progress) -> Dataset:
    try:
        # Files may hold infinities and huge numbers; `Annotations.checked` lists those boxes.
        with np.errstate(invalid="ignore", over="ignore"):
            return _read(source, Files(progress))
    except MemoryError:
        raise InputError(f"There is not enough memory to read {source.data}.") from None
    except UnicodeError as error:
        raise InputError(f"A name in {source.data} is not valid Unicode. Rename it.") from error


def _read(source: Source, files: Files) -> Dataset:
    found = discover(source, files)
    base = _photos_and_truth(found, source, files)
    among = PhotoNames(base.images, found.root)
    runs = [_scored(placing.on_photos(run.found, base, among)) for run in found.runs]
    present = set(found.photos)
    paths = [f"{found.root / image}" if image in present else "" for image in base.images]
    size, problems = sizes.measure(paths, [base, *runs], files)
    size, notes = sizes.assumed(size, [base, *runs])
    base, renamed = class_lists.distinct(sizes.in_pixels(base, size))
    truth = base if found.truth else None
    runs = [
        classes.in_terms_of(sizes.in_pixels(run, size), truth, given.classes, source.class_ids)
        for run, given in zip(runs, found.runs, strict=True)
    ]
    if runs and not truth:
        runs[0], renamed = class_lists.distinct(class_lists.ordered(runs[0], found.runs[0].classes))
    leader = runs[0] if runs and not truth else base
    labels = _labels(leader, runs, found)
    captions, texts = vast.read_texts(found.root, found.names, found.photos, files, problems)
    owner, writer = _owners([base, *runs], list(texts), source.owners)
    if any(paths):
        missing = (image for image, path in zip(base.images, paths, strict=True) if not path)
        problems += [Problem(found.root / image, 0, "The photo is missing") for image in missing]
    problems = [*found.problems, *(p for part in (base, *runs) for p in part.problems), *problems]
    caption = [captions.get(image, "") for image in base.images]
    photos = (base.images, owner, size[:, 0], size[:, 1], paths, caption)
    unnamed = [None] * (len(labels) - len(leader.labels))
    provenance = Provenance(source.digest, files.stamps, tuple(map(str, found.protected)))
    return Dataset(
        name=_name(source.data),
        root=found.root,
        photos=table(dict(zip(PHOTO_COLUMNS, photos, strict=True))),
        labels=labels,
        runs={
            name: _boxes("detection", run, labels)
            for name, run in zip(_run_names(runs, source), runs, strict=True)
        },
        truth=_boxes("truth", truth, labels) if truth else None,
        references=_rows(REFERENCE_COLUMNS, [(c, str(file)) for c, file in found.references]),
        texts=_rows(TEXT_COLUMNS, list(zip(writer, texts, texts.values(), strict=True))),
        problems=_problems(problems, source),
        understood=(*_understood(found, base, runs, paths, source), *notes),
        photo_ids=tuple(base.image_ids),
        label_ids=(*leader.label_ids, *unnamed) if leader.label_ids else (),
        truth_ids=tuple(truth.box_ids) if truth else (),
        signature=blake2b(ascii(provenance).encode(), digest_size=16).hexdigest(),
        source_labels=renamed,
        origin=_origin(runs[0], source) if runs else None,
        provenance=provenance,
    )


def _photos_and_truth(found: Discovery, source: Source, files: Files) -> Annotations:
    """The photos of the chosen split, with their true boxes if there are any."""
    on_disk = PhotoNames(found.photos, found.root)
    first = found.runs[0].found if found.runs else None
    if found.truth:
        parts = [placing.on_files(part, on_disk) for part in found.truth]
        if source.images and not set(found.photos) & {i for part in parts for i in part.images}:
            raise InputError(f"No photo of the truth is in {source.images}. Check --images.")
        base = splits.choose(parts, source.split, first, found.root, files)
    else:
        base = Annotations(found.root, "", found.photos, [], Boxes.build())
        if first and (found.own_run or not found.photos):
            own = placing.on_files(first, on_disk)
            base = replace(base, images=own.images, image_ids=own.image_ids)
        for run in found.runs[1:] if not found.photos else ():
            more = placing.on_files(run.found, PhotoNames(base.images, found.root))
            images = list(dict.fromkeys([*base.images, *more.images]))
            base = base.regrouped(images, np.arange(len(base.images)))
        base = splits.choose([base], source.split, None, found.root, files)
    if not base.images:
        raise InputError(f"There are no photos in {source.data}.")
    return base


def _scored(run: Annotations) -> Annotations:
    """Missing scores are said, and percentages become shares."""
    score = run.boxes.score
    if absent := int(np.isnan(score).sum()):
        advice = " Save them with their confidence to rank them." * (absent == len(score))
        fact = f"{count(absent, 'detection')} of {len(score):,} with no score"
        run = run.reporting(Problem(run.path, 0, fact)).saying(f"{run.path.name}: {fact}.{advice}")
    above = int((score > 1).sum())
    if 2 * above > len(score) - absent and 0 <= np.nanmin(score) <= np.nanmax(score) <= 100:
        run = replace(run, boxes=replace(run.boxes, score=score / 100))
        return run.saying(f"The scores in {run.path.name} are percentages.")
    outside = (score < 0) | (score > 1)
    return run.listing(outside, "Kept: the score is outside 0 to 1") if outside.any() else run


def _labels(leader: Annotations, runs: list[Annotations], found: Discovery) -> tuple[str, ...]:
    used = {run.labels[at] for run in runs for at in run.used_labels()}
    used |= {label for label, _ in found.references}
    if leader.declared or leader.label_ids or found.truth:
        return (*leader.labels, *sorted(used - set(leader.labels), key=natural))
    return tuple(sorted(used, key=natural))


def _boxes(role: Literal["detection", "truth"], part: Annotations, labels: Sequence[str]) -> Boxes:
    boxes = part.relabelled(labels, part.labels).boxes
    if role == "truth":
        boxes = replace(boxes, score=np.full(len(boxes), np.nan))
    ids = content_ids(role, part.images, labels, boxes.photo, boxes.label, boxes.xywh, boxes.score)
    return replace(boxes, id=ids)


def _owners(parts: list[Annotations], texts: list[str], option: str) -> tuple[list[str], list[str]]:
    """Of each photo, and of each text."""
    images = parts[0].images
    owner = owners.by_name([*images, *texts], option)
    columns = [part.owners for part in parts if part.owners]
    if owners.is_column(option) and not columns:
        raise InputError(
            f"No table or COCO file has a column {option!r}. --owners takes 'folder', a column, "
            "or a pattern like '{owner}_*'."
        )
    if columns and (not option or owners.is_column(option)):
        owner[: len(images)] = [next(filter(None, row), "") for row in zip(*columns, strict=True)]
    elif option and not any(owner):
        raise InputError(f"--owners {option!r} finds no owner in a name like {images[0]!r}.")
    return owner[: len(images)], owner[len(images) :]


def _run_names(runs: list[Annotations], source: Source) -> list[str]:
    """The last part of each run's path, or the last in which the paths differ."""
    chains = [
        ("predictions",) if _is_frame(source, at) else (*run.path.parts[:-1], _name(run.path))
        for at, run in enumerate(runs)
    ]
    for back in range(1, max(map(len, chains), default=0) + 1):
        names = [chain[-min(back, len(chain))] for chain in chains]
        if len(set(names)) == len(names):
            return names
    return [f"{chain[-1]} {number}" for number, chain in enumerate(chains, 1)]


def _is_frame(source: Source, run: int) -> bool:
    return bool(source.predictions) and isinstance(source.predictions[run], pd.DataFrame)


def _origin(run: Annotations, source: Source) -> Origin:
    files = tuple(run.files) or (() if _is_frame(source, 0) else (run.path.name,))
    file = run.boxes.photo if run.files else np.zeros(len(run.boxes), np.int8)
    return Origin(run.format, run.folder, files, file, run.boxes.id.astype(np.int32), run.score_at)


def _name(path: Path) -> str:
    """A file with a name that many have, such as data.yaml, goes by its folder's."""
    if path.is_dir():
        return path.name
    common = path.stem in ("data", "dataset", "annotations", "_annotations.coco")
    return path.parent.name if common else path.stem


def _shown(path: str | Path, source: Source) -> str:
    """Relative to DATA or to the photos, where it lies in either."""
    home = source.data if source.data.is_dir() else source.data.parent
    for folder in filter(None, (home, source.images)):
        if str(path).startswith(f"{folder / '_'}"[:-1]):
            return Path(path).relative_to(folder).as_posix()
    return home.name if path == home else str(path)


def _problems(problems: list[Problem], source: Source) -> pd.DataFrame:
    shown = {file: _shown(file, source) for file in {problem.file for problem in problems}}
    order = {file: at for at, file in enumerate(sorted(shown, key=lambda f: natural(shown[f])))}
    rows = sorted(dict.fromkeys(problems), key=lambda problem: (order[problem.file], problem.line))
    return _rows(PROBLEM_COLUMNS, [(_legible(shown[f]), at, _legible(why)) for f, at, why in rows])


def _legible(text: str) -> str:
    return text.encode(errors="replace").decode()


def _rows(columns: list[str], rows: Sequence[tuple]) -> pd.DataFrame:
    return table({name: [row[at] for row in rows] for at, name in enumerate(columns)})


def _understood(
    found: Discovery, base: Annotations, runs: list[Annotations], paths: list[str], source: Source
) -> list[str]:
    with_files = sum(map(bool, paths))
    said = [f"Photos: {with_files:,} in {found.root.name}."]
    if not with_files:
        said = [f"Photos: {len(paths):,}, with no files. Pass --images to see them."]
    elif others := len(found.photos) - with_files:
        said.append(f"Not opened: {count(others, 'photo')} outside the truth or the split.")
    roles = [("Truth", "box", base)] if found.truth else []
    for role, noun, part in [*roles, *(("Predictions", "detection", run) for run in runs)]:
        boxes = count(len(part.boxes), noun)
        said += [
            f"{role}: {boxes} from {_shown(part.path, source)}, as {part.format}.",
            *part.notes,
        ]
    if not found.truth:
        said += base.notes
    if found.references:
        said.append(f"References: {count(len(found.references), 'photo')}.")
    return [_legible(sentence) for sentence in (*said, *found.notes)]
