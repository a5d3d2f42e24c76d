"""A data set's splits, and which of them to open."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from boxaudit import limits
from boxaudit.boxes import Boxes, Mask
from boxaudit.errors import InputError
from boxaudit.formats import placing
from boxaudit.formats.annotations import Annotations
from boxaudit.formats.files import Files
from boxaudit.formats.names import AMBIGUOUS, PhotoNames, split_named, split_of, split_of_file
from boxaudit.formats.tables import decoded

_LISTS = ("train", "val", "valid", "trainval", "test")
_COVERED = 0.8  # of a split's photos have predictions, if these belong to it


def choose(
    parts: list[Annotations], asked: str, run: Annotations | None, root: Path, files: Files
) -> Annotations:
    """The split that was asked for, else the one that the run belongs to, else all as one."""
    whole = _merged(parts)
    splits = {part.split: part for part in parts}
    if len(parts) == 1 and (asked or run) and not whole.split:
        splits = _within(whole, asked, root, files)
    if asked:
        for name in (asked, split_named(asked)):
            if name in splits and name:
                return splits[name].saying(f"The split is {name}.")
        if not splits and split_named(asked) == split_of_file(whole.path) != "":
            return whole
        there = f"The splits are: {', '.join(splits)}." if splits else "The data has no splits."
        raise InputError(f"There is no split {asked!r}. {there} Check --split.")
    if len(splits) < 2 or run is None or not len(run.boxes):
        named = list(filter(None, splits)) if len(parts) > 1 or whole.split else []
        return whole.saying(f"Splits opened: {', '.join(named)}.") if named else whole
    names = _of_run(run, whole, splits, root)
    chosen = _merged([splits[name] for name in names]) if names else whole
    if len(chosen.images) == len(whole.images):
        return whole
    return chosen.saying(f"The predictions belong to {' and '.join(names)}, which was opened.")


def _of_run(
    run: Annotations, whole: Annotations, splits: dict[str, Annotations], root: Path
) -> list[str]:
    rows = _rows(run, whole, root)
    if not (rows == AMBIGUOUS).any():
        images = {whole.images[row] for row in rows[rows >= 0]}
        holding = [name for name, part in splits.items() if images <= set(part.images)]
        touched = [name for name, part in splits.items() if images & set(part.images)]
        if images and holding:
            return [min(holding, key=lambda name: len(splits[name].images))]
        covered = images <= {image for name in touched for image in splits[name].images}
        return touched if covered else []
    # Names or ids repeat from split to split, as in Roboflow's COCO files.
    hits = {name: int((_rows(run, part, root) >= 0).sum()) for name, part in splits.items()}
    best = [name for name in splits if hits[name] == max(hits.values())]
    covering = [name for name in best if hits[name] >= _COVERED * len(splits[name].images)]
    if len(best) > 1 and len(covering) != 1:
        raise InputError(f"{run.path} could belong to {' or '.join(best)}. Pass --split.")
    return covering or best


def _rows(run: Annotations, base: Annotations, root: Path) -> np.ndarray:
    # Ultralytics writes to runs/detect/val whatever the split, so where a run lies says nothing.
    return placing.rows_among(replace(run, path=Path()), base, PhotoNames(base.images, root))[0]


def _within(whole: Annotations, asked: str, root: Path, files: Files) -> dict[str, Annotations]:
    """Splits of one set: by VOC's and Darknet's lists of photos, or else by folder."""
    members: dict[str, Mask] = {}
    names = [*_LISTS, asked] if asked.replace("_", "").isalnum() else _LISTS
    folders = [whole.path, whole.path.parent] if whole.files else []
    for folder in (f / within for f in folders for within in ("ImageSets/Main", "")):
        for name in names:
            if files.is_file(file := folder / f"{name}.txt"):
                text = decoded(file, files.read(file, limits.ANNOTATION_FILE_BYTES), "replace")
                lines = list(filter(None, map(str.strip, text.split("\n"))))
                rows = PhotoNames(whole.images, root).match(lines, root)
                members[split_named(name) or name] = np.isin(np.arange(len(whole.images)), rows)
    if not any(rows.any() for rows in members.values()):
        split = np.array([split_of(image) for image in whole.images], str)
        members = {name: split == name for name in dict.fromkeys(split.tolist()) if name}
    return {name: _part(whole, rows) for name, rows in members.items() if rows.any()}


def _part(whole: Annotations, photos: Mask) -> Annotations:
    images = [whole.images[row] for row in np.flatnonzero(photos).tolist()]
    return whole.regrouped(images, np.where(photos, photos.cumsum() - 1, -1))


def _merged(parts: Sequence[Annotations]) -> Annotations:
    """One after another. A photo that is in two splits counts once."""
    if len(parts) == 1:
        return parts[0]
    if len({part.fractions for part in parts if len(part.boxes)}) > 1:
        raise InputError(f"Some splits of {parts[0].path} hold pixels and some not. Pass --split.")
    longest = max(parts, key=lambda part: len(part.labels))
    labels = list(longest.labels)
    labels += _once(label for part in parts for label in part.labels if label not in longest.labels)
    seen: set[str] = set()
    pieces, boxes = [], []
    for part in parts:
        piece = _part(part, np.array([image not in seen for image in part.images], bool))
        if list(part.labels) != labels[: len(part.labels)]:
            piece = piece.relabelled(labels, part.labels)
        boxes.append(replace(piece.boxes, photo=piece.boxes.photo + len(seen)))
        pieces.append(piece)
        seen |= set(piece.images)

    def chained(name: str, present: str, absent: object) -> list:
        if not any(getattr(piece, name) for piece in pieces):
            return []
        return [x for p in pieces for x in getattr(p, name) or [absent] * len(getattr(p, present))]

    ids = [*longest.label_ids, *[None] * (len(labels) - len(longest.labels))]
    return replace(
        max(parts, key=lambda part: len(part.boxes)),
        images=chained("images", "images", ""),
        sizes=chained("sizes", "images", (0, 0)),
        image_ids=chained("image_ids", "images", None),
        owners=chained("owners", "images", ""),
        files=chained("files", "images", ""),
        aliases=(),
        box_ids=chained("box_ids", "boxes", None),
        labels=labels,
        label_ids=ids if longest.label_ids else (),
        boxes=Boxes.join(*boxes),
        problems=_once(problem for part in parts for problem in part.problems),
        notes=_once(note for part in parts for note in part.notes),
    )


def _once(items: Iterable) -> list:
    return list(dict.fromkeys(items))
