"""What one file, or one folder of files, says in its own terms: every reader's result."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from boxaudit import limits
from boxaudit.boxes import Boxes, Floats, Ints, Mask
from boxaudit.dataset import SourceId
from boxaudit.errors import InputError
from boxaudit.wording import count

DAMAGED = np.inf
"""The score of a box whose score is not a number. NaN is a score that is absent."""

FARTHEST_PIXEL = 1e9
LARGEST_FRACTION = 1.5
"""Coordinates up to here are fractions of the photo, of a box that may stick out."""

_PER_PHOTO = ("sizes", "image_ids", "aliases", "owners", "files")


class Problem(NamedTuple):
    file: str | Path
    line: int  # from 1; 0 where it is about the whole file
    reason: str

    def __str__(self) -> str:
        """Only text files and tables count in lines, which an editor opens as `file:line`."""
        by_line = not re.search(r"(?i)\.(json|xml|parquet)$|^the DataFrame of ", str(self.file))
        place = f":{self.line}" if by_line else f", entry {self.line}"
        return f"{self.file}{place if self.line else ''}: {self.reason}"


@dataclass(frozen=True, eq=False)
class Annotations:
    """Boxes whose `photo` and `label` point into `images` and `labels`, and whose `id` is a line.

    A sequence that is parallel to photos, classes or boxes is empty where the format has none.
    """

    path: Path  # the file, or the folder that `images` and `files` are relative to
    format: str
    images: Sequence[str]  # a path, a file name, a stem or an id
    labels: Sequence[str]
    boxes: Boxes
    problems: Sequence[Problem] = ()
    notes: Sequence[str] = ()  # sentences on how it was read

    sizes: Sequence[tuple[int, int]] = ()  # as declared; 0 where unknown
    image_ids: Sequence[SourceId] = ()
    aliases: Sequence[str] = ()  # a second name to try
    owners: Sequence[str] = ()
    files: Sequence[str] = ()  # in formats of one file a photo
    label_ids: Sequence[SourceId] = ()
    box_ids: Sequence[SourceId] = ()
    repeated_ids: Sequence[tuple[SourceId, str]] = ()  # of photos that are listed more than once

    background: Sequence[str] | None = None  # its other photos; None if any photo may be one
    split: str = ""
    fractions: bool = False  # coordinates are fractions of the photo's size
    keyed: bool = False  # `images` may be the ids of another file's photos
    numbered: bool = False  # `labels` are numbers that another file gives a meaning
    declared: bool = False  # `labels` is a class list, whose order matters
    score_at: int = -1  # see `Origin`

    @property
    def folder(self) -> Path:
        return self.path if self.files else self.path.parent

    def file_of(self, photo: int) -> Path:
        return self.path / self.files[photo] if self.files else self.path

    def used_labels(self) -> list[int]:
        """Positions of the classes that have a box."""
        return np.flatnonzero(np.bincount(self.boxes.label)).tolist()

    def size_array(self) -> Ints:
        """(images, 2) declared width and height, or 0."""
        return np.array(self.sizes or [(0, 0)] * len(self.images), np.int64).reshape(-1, 2)

    def reporting(self, *problems: Problem) -> Self:
        return replace(self, problems=[*self.problems, *problems])

    def saying(self, note: str) -> Self:
        return replace(self, notes=[*self.notes, note])

    def listing(self, rows: Mask, reason: str) -> Self:
        """With a problem for each of these boxes."""
        found = np.flatnonzero(rows)
        listed = found[: limits.LISTED_PROBLEMS]
        places = zip(self.boxes.photo[listed].tolist(), self.boxes.id[listed].tolist(), strict=True)
        problems = [Problem(self.file_of(photo), line, reason) for photo, line in places]
        if more := len(found) - len(listed):
            problems.append(Problem(self.path, 0, f"{reason}, in {count(more, 'more row')}"))
        return self.reporting(*problems)

    def skipping(self, rows: Mask, cause: str) -> Self:
        """Without these boxes, each of which is listed."""
        return self.listing(rows, f"Skipped: {cause}").keeping(~rows) if rows.any() else self

    def keeping(self, rows: Mask) -> Self:
        if rows.all():
            return self
        ids = np.array(self.box_ids, object)[rows].tolist() if self.box_ids else ()
        return replace(self, boxes=self.boxes[rows], box_ids=ids)

    def regrouped(self, images: Sequence[str], rows: Ints) -> Self:
        """The same boxes among other photos: the one at `i` is now `images[rows[i]]`, or gone."""
        former = np.full(len(images), -1)
        here = np.flatnonzero(rows >= 0)[::-1]
        former[rows[here]] = here
        absent = dict(zip(_PER_PHOTO, ((0, 0), None, "", "", ""), strict=True))
        moved = {
            name: [values[row] if row >= 0 else absent[name] for row in former.tolist()]
            for name in _PER_PHOTO
            if (values := getattr(self, name))
        }
        photo = rows.astype(np.int32)[self.boxes.photo]
        regrouped = replace(self, images=images, boxes=replace(self.boxes, photo=photo), **moved)  # type: ignore[arg-type]
        return regrouped.keeping(photo >= 0)

    def relabelled(self, labels: Sequence[str], names: Sequence[str]) -> Self:
        """The same boxes among other classes: the one at `i` is now the one called `names[i]`."""
        position = {name: at for at, name in enumerate(labels)}
        label = np.array([position.get(name, -1) for name in names], np.int32)[self.boxes.label]
        return replace(self, labels=labels, boxes=replace(self.boxes, label=label), numbered=False)

    def checked(self, *, keep_empty: bool = False) -> Self:
        """Without unusable boxes and with reversed corners put in order, all of it listed."""
        require_rows(self.path, len(self.boxes))
        if len(self.labels) > limits.CLASSES:
            raise InputError(f"{self.path} has more than the limit of {limits.CLASSES:,} classes.")
        good = self
        xywh = good.boxes.xywh
        if len(xywh) and not -FARTHEST_PIXEL < xywh.min() <= xywh.max() < FARTHEST_PIXEL:
            unusable = ~(np.abs(xywh).max(axis=1) < FARTHEST_PIXEL)
            good = good.skipping(unusable, "a coordinate is missing or not a number")
        good = good.skipping(np.isinf(good.boxes.score), "the score is not a number")
        nameless = np.array([not label for label in good.labels], bool)
        good = good.skipping(nameless[good.boxes.label], "it has no class")
        sides = good.boxes.xywh[:, 2:]
        if (sides <= 0).any():
            empty = (sides == 0).any(axis=1)
            backwards = (sides < 0).any(axis=1) & ~empty
            good = good.listing(backwards, "Reordered: its corners were in the wrong order")
            xywh = np.hstack([good.boxes.xywh[:, :2] + sides.clip(max=0), np.abs(sides)])
            good = replace(good, boxes=replace(good.boxes, xywh=xywh, area=abs(good.boxes.area)))
            if keep_empty:
                good = good.listing(empty, "Kept, as COCO's scoring counts it: it has no area")
            else:
                good = good.skipping(empty, "it has no area")
        if not len(good.boxes) and len(self.boxes) > 1 and len(set(self.boxes.photo)) > 1:
            raise InputError(f"No box in {self.path} can be used. {good.problems[-1]}.")
        return good


def require_rows(path: Path, rows: int) -> None:
    if rows > limits.BOX_ROWS:
        raise InputError(f"{path} has more than the limit of {limits.BOX_ROWS:,} boxes.")


def as_xywh(numbers: Floats, box_format: str) -> Floats:
    """(n, 4) numbers in one of the `BOX_FORMATS`."""
    first, second = numbers[:, :2], numbers[:, 2:]
    if box_format == "xyxy":
        return np.hstack([first, second - first])
    return np.hstack([first - second / 2, second]) if box_format == "cxcywh" else numbers


def are_fractions(numbers: Floats) -> bool:
    """Whether most of these (n, 4) coordinates are too small to be pixels."""
    small, large = numbers <= LARGEST_FRACTION, numbers > LARGEST_FRACTION
    return bool(small.all(axis=1).sum() > large.any(axis=1).sum())


def share_inside(xywh: Floats) -> float:
    """The share of boxes, in fractions, that lie in their photo or nearly so."""
    near, sides = xywh[:, :2], xywh[:, 2:]
    return float(((near > -0.05) & (sides > 0) & (near + sides < 1.05)).all(axis=1).mean())


def declared_size(width: object, height: object) -> tuple[int, int]:
    """A photo's size as a file gives it, or 0 by 0 for what is no size."""
    try:
        size = round(float(str(width))), round(float(str(height)))
    except (ValueError, OverflowError):
        return 0, 0
    return size if 0 < min(size) <= max(size) < FARTHEST_PIXEL else (0, 0)
