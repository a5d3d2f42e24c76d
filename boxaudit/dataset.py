"""What was read from the user's files. It never changes: corrections live in the review."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property, partial
from pathlib import Path
from typing import TypeAlias

import numpy as np
import pandas as pd

from boxaudit.boxes import Boxes, Floats, Ints
from boxaudit.errors import InputError

SourceId: TypeAlias = int | str | None
"""The id that a photo, class or true box had in its file, kept for export."""

PHOTO_COLUMNS = ["image", "owner", "width", "height", "file", "caption"]
REFERENCE_COLUMNS = ["label", "file"]
TEXT_COLUMNS = ["owner", "file", "text"]
PROBLEM_COLUMNS = ["file", "line", "reason"]

_no_rows = partial(pd.DataFrame, dtype="str")


@dataclass(frozen=True, eq=False)
class Origin:
    """Where each detection of the run under review stands in the user's files."""

    format: str
    folder: Path
    files: tuple[str, ...]  # relative to `folder`; none for a DataFrame
    file: Ints  # (detections,) position in `files`
    line: Ints  # (detections,) line, or number of the entry, from 1
    score_at: int = -1  # in a line of text, the score's position from the end


@dataclass(frozen=True)
class Provenance:
    """What a data set was read from."""

    options: str = ""  # a digest of what the user asked for
    stamps: Mapping[str, str] = field(default_factory=dict)  # of each path that was looked at
    protected: tuple[str, ...] = ()  # files and folders that are never written to


@dataclass(frozen=True, eq=False)
class Dataset:
    """Photos, their detections and truth, and all that came with them.

    In `photos`, `image` is the relative path with forward slashes, by which a photo is known, and
    `file` is where it lies. `file`, `owner` and `caption` are "" where there is none. `width` and
    `height` are those of the upright photo, or 0 where unknown.
    """

    name: str
    root: Path
    photos: pd.DataFrame
    labels: tuple[str, ...]
    runs: Mapping[str, Boxes] = field(default_factory=dict)  # by name; the first is under review
    truth: Boxes | None = None
    references: pd.DataFrame = field(default_factory=lambda: _no_rows(columns=REFERENCE_COLUMNS))
    texts: pd.DataFrame = field(default_factory=lambda: _no_rows(columns=TEXT_COLUMNS))
    problems: pd.DataFrame = field(default_factory=lambda: _no_rows(columns=PROBLEM_COLUMNS))
    understood: tuple[str, ...] = ()  # sentences that say how the files were read
    photo_ids: tuple[SourceId, ...] = ()  # each of these three is parallel to its rows, or empty
    label_ids: tuple[SourceId, ...] = ()
    truth_ids: tuple[SourceId, ...] = ()
    signature: str = ""  # changes whenever a source file or option does: a key for caches
    source_labels: Mapping[str, str] = field(default_factory=dict)  # of classes renamed to differ
    origin: Origin | None = None
    provenance: Provenance = field(default_factory=Provenance)

    @cached_property
    def detections(self) -> Boxes:
        """The run under review."""
        return next(iter(self.runs.values()), Boxes.build())

    @cached_property
    def images(self) -> list[str]:
        """Each photo's relative path."""
        return self.photos["image"].tolist()

    @cached_property
    def sizes(self) -> Ints:
        """(photos, 2) width and height."""
        return self.photos[["width", "height"]].to_numpy(np.int64)

    @cached_property
    def owners(self) -> tuple[str, ...]:
        """Owners' names, in the order of the photos, then those who only wrote texts."""
        names = dict.fromkeys([*self.photos["owner"].unique(), *self.texts["owner"].unique()])
        return tuple(name for name in names if name)

    @cached_property
    def photo_owner(self) -> Ints:
        """(photos,) position in `owners`, or -1."""
        return pd.Index(self.owners, dtype="str").get_indexer(pd.Index(self.photos["owner"]))

    @cached_property
    def detection_share(self) -> Floats:
        """(detections,) box area as a share of its photo's; NaN where the size is unknown."""
        pixels = self.sizes.prod(axis=1).astype(float)
        pixels[pixels == 0] = np.nan
        boxes = self.detections
        return boxes.xywh[:, 2] * boxes.xywh[:, 3] / pixels[boxes.photo]

    @cached_property
    def reference_rows(self) -> Mapping[str, Ints]:
        """The rows of `references`, for each class that has some."""
        return self.references.groupby("label").indices

    def photo_rows(self, images: Iterable[str]) -> Ints:
        """The row of each photo, or -1 where there is none of that name."""
        return np.array([self._row_by_image.get(image, -1) for image in images], np.int64)

    def photo_row(self, image: str) -> int:
        """The row of a photo that must exist."""
        if image not in self._row_by_image:
            raise InputError(f"There is no photo {image!r}. Photos are known by relative path.")
        return self._row_by_image[image]

    @cached_property
    def _row_by_image(self) -> dict[str, int]:
        return {image: row for row, image in enumerate(self.images)}
