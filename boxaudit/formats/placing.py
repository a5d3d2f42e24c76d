"""Annotations put onto photos: the truth onto the photo files, and each run onto the truth's."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from boxaudit.boxes import Ints
from boxaudit.errors import InputError
from boxaudit.formats import coco
from boxaudit.formats.annotations import Annotations, Problem
from boxaudit.formats.files import natural
from boxaudit.formats.names import (
    AMBIGUOUS,
    LAYOUT_FOLDERS,
    MISSING,
    PhotoNames,
    file_name,
    folder_of,
    id_key,
    is_photo,
    stem_of,
    tidy,
)
from boxaudit.wording import count


def on_files(found: Annotations, photos: PhotoNames) -> Annotations:
    """With each photo under its final name, and with the photos that have no boxes.

    A photo whose file is missing stays, under the name that the file would have.
    """
    rows = _rows(found, photos)
    names = [photos.images[row] if row >= 0 else "" for row in rows.tolist()]
    problems = [
        Problem(found.file_of(at), 0, f"{found.images[at]!r} could be any of several photos")
        for at in np.flatnonzero(rows == AMBIGUOUS).tolist()
    ]
    absent = rows == MISSING if found.files else rows < 0
    names = _with_absent(found, names, np.flatnonzero(absent).tolist(), photos.images)
    entries = Counter(names)
    repeated = [(id, n) for id, n in zip(found.image_ids, names, strict=False) if entries[n] > 1]
    problems += [Problem(found.path, 0, f"Joined the entries of {n!r}") for _, n in repeated]
    problems += [
        Problem(
            found.file_of(at), 0, f"It names the photo {file_name(alias)!r}, but is of {name!r}"
        )
        for at, (alias, name) in enumerate(zip(found.aliases, names, strict=False))
        if name and stem_of(file_name(alias)) not in ("", stem_of(file_name(name)))
    ]
    if found.background is not None:
        listed = photos.match(found.background, found.path)
        others: Sequence[str] = [photos.images[row] for row in listed[listed >= 0]]
    elif found.split:
        folders = set(map(folder_of, names))
        others = [image for image in photos.images if folder_of(image) in folders]
    else:
        others = photos.images
    images = list(dict.fromkeys(filter(None, [*names, *others])))
    if found.background != ():
        images.sort(key=natural)
    row_of = {image: row for row, image in enumerate(images)}
    placed = found.regrouped(images, np.array([row_of.get(name, -1) for name in names], np.int64))
    return replace(placed, repeated_ids=repeated).reporting(*problems)


def rows_among(run: Annotations, base: Annotations, photos: PhotoNames) -> tuple[Ints, bool]:
    """The row of each of a run's photos among those of `base`, and whether ids found them."""
    if not (run.keyed and base.image_ids):
        return _rows(run, photos), False
    keys = [id_key(id) for id in base.image_ids]
    joined = photos.match([image for _, image in base.repeated_ids], base.path).tolist()
    exact = {id_key(id): row for (id, _), row in zip(base.repeated_ids, joined, strict=True)}
    exact |= {key: row for row, key in enumerate(keys)}
    repeated = {key: AMBIGUOUS for key, n in Counter(keys).items() if n > 1}
    row_of = {key.lstrip("0"): row for key, row in exact.items()} | exact | repeated
    by_id = np.array([row_of.get(k, row_of.get(k.lstrip("0"), MISSING)) for k in run.images], int)
    if (by_id != MISSING).all():
        return by_id, True
    by_name = _rows(run, photos)
    if (by_name >= 0).sum() > 2 * (by_id != MISSING).sum():
        return by_name, False
    return by_id, True


def on_photos(run: Annotations, base: Annotations, photos: PhotoNames) -> Annotations:
    """The run among the photos of `base`. Detections in other photos are counted and left out."""
    rows, by_id = rows_among(run, base, photos)
    boxes = np.bincount(run.boxes.photo, minlength=len(rows))
    lost = np.flatnonzero((rows < 0) & (boxes > 0))
    causes = {MISSING: "is not among the photos", AMBIGUOUS: "could be any of several photos"}
    if len(lost) and boxes[lost].sum() == len(run.boxes):
        example = f" Photos are named like {base.images[0]!r}." if base.images else ""
        raise InputError(
            f"No prediction in {run.path} matches a photo: {run.images[lost[0]][:80]!r} "
            f"{causes[rows[lost[0]]]}.{example} Check --predictions, --images and --split."
        )
    problems = [
        Problem(
            run.file_of(at),
            0,
            f"Skipped {count(boxes[at], 'detection')}: {run.images[at]!r} {causes[rows[at]]}",
        )
        for at in lost.tolist()
    ]
    placed = run.regrouped(base.images, rows.clip(min=-1)).reporting(*problems)
    if len(lost):
        left_out = f"{count(boxes[lost].sum(), 'detection')} in {count(len(lost), 'photo')}"
        placed = placed.saying(f"Left out, as they match no photo: {left_out}.")
    return replace(placed, keyed=by_id and run.format == coco.RESULTS)


def _rows(found: Annotations, photos: PhotoNames) -> Ints:
    rows = photos.match(found.images, found.path, stems=bool(found.files))
    if found.aliases and (rows < 0).any():
        lost = np.flatnonzero(rows < 0)
        second = photos.match([found.aliases[at] for at in lost.tolist()], found.path)
        free = (second >= 0) & ~np.isin(second, rows)
        free &= np.isin(second, [row for row, n in Counter(second.tolist()).items() if n == 1])
        rows[lost[free]] = second[free]
    return rows


def _with_absent(
    found: Annotations, names: list[str], absent: list[int], photos: Sequence[str]
) -> list[str]:
    if not absent:
        return names
    given = [tidy(image) for image in found.images]
    beside = {folder_of(g): folder_of(name) for g, name in zip(given, names, strict=True) if name}
    suffixes = Counter(photo[len(stem_of(photo)) :] for photo in photos)
    usual = suffixes.most_common(1)[0][0] if suffixes else ".jpg"
    names, taken = names.copy(), set(photos)
    for at in absent:
        folder, name = folder_of(given[at]), file_name(given[at]) or "unnamed"
        if found.files:
            alias = file_name(found.aliases[at]) if found.aliases else ""
            if not is_photo(name):
                name = alias if is_photo(alias) and stem_of(alias) == name else name + usual
            kept = (part for part in folder.split("/") if part.lower() not in LAYOUT_FOLDERS)
            folder = beside.get(folder, "/".join(kept))
        elif beside.get(folder, folder) + name not in taken:
            folder = beside.get(folder, folder)
        names[at] = folder + name
    return names
