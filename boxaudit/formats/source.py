"""What the user asked to open, checked before any file is read."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import blake2b
from pathlib import Path
from typing import Self, TypeAlias

import pandas as pd

from boxaudit.errors import InputError

Location: TypeAlias = str | os.PathLike[str]
Given: TypeAlias = Path | pd.DataFrame

BOX_FORMATS = ("xyxy", "xywh", "cxcywh")
CLASS_IDS = {
    "0": "positions in the class list, from 0",
    "1": "positions in the class list, from 1",
    "truth": "the truth's own class ids",
    "coco": "COCO's 91 ids of its 80 classes",
}

_READER_VERSION = 6  # raise it when the same files come to be read differently


@dataclass(frozen=True, eq=False)
class Source:
    """DATA and its options. Paths are absolute, and exist."""

    data: Path
    predictions: tuple[Given, ...] = ()
    truth: Given | None = None
    images: Path | None = None
    classes: Path | tuple[str, ...] | None = None
    references: Path | None = None
    split: str = ""
    owners: str = ""
    box_format: str = ""
    score_first: bool | None = None  # in a line of text; None where the numbers are to tell
    class_ids: str = ""

    @classmethod
    def of(
        cls,
        data: Location,
        *,
        predictions: Location | pd.DataFrame | Sequence[Location | pd.DataFrame] | None = None,
        truth: Location | pd.DataFrame | None = None,
        images: Location | None = None,
        classes: Location | Sequence[str] | None = None,
        references: Location | None = None,
        split: str | None = None,
        owners: str | None = None,
        box_format: str | None = None,
        class_ids: str | int | None = None,
    ) -> Self:
        """From the keywords of `boxaudit.open`."""
        if isinstance(predictions, str | os.PathLike | pd.DataFrame):
            predictions = [predictions]
        if isinstance(classes, str | os.PathLike):
            class_list: Path | tuple[str, ...] | None = _existing(classes, "--classes")
        else:
            class_list = None if classes is None else tuple(map(str, classes))
        numbering = "" if class_ids is None else str(class_ids)
        if numbering and numbering not in CLASS_IDS:
            raise InputError(f"--class-ids is one of {', '.join(CLASS_IDS)}, not {numbering!r}.")
        return cls(
            _existing(data, "DATA"),
            tuple(_given(run, "--predictions") for run in predictions or ()),
            None if truth is None else _given(truth, "--truth"),
            _folder(images, "--images"),
            class_list,
            _folder(references, "--references"),
            split or "",
            owners or "",
            *_box_format(box_format or ""),
            numbering,
        )

    @property
    def digest(self) -> str:
        """Differs between any two requests. Files count by their path, DataFrames by content."""
        options = [*self.predictions, *(v for k, v in vars(self).items() if k != "predictions")]
        digest = blake2b(str(_READER_VERSION).encode(), digest_size=16)
        for option in options:
            if isinstance(option, pd.DataFrame):
                objects = option.select_dtypes("object", exclude="str").columns
                plain = option.astype(dict.fromkeys(objects, "str"))
                digest.update(pd.util.hash_pandas_object(plain).to_numpy().tobytes())
                option = list(option.columns)
            digest.update(ascii(option).encode())
        return digest.hexdigest()

    @property
    def paths(self) -> list[Path]:
        """Every file and folder that the user named."""
        named = [*self.predictions, *vars(self).values()]
        return [path for path in named if isinstance(path, Path)]


def _existing(location: Location, option: str) -> Path:
    path = Path(os.path.normpath(Path(location).expanduser().absolute()))
    if not os.path.exists(path):  # noqa: PTH110 - Path.exists raises on a name that is too long
        raise InputError(f"There is no file or folder {path}. Check {option}.")
    return path


def _given(annotations: Location | pd.DataFrame, option: str) -> Given:
    if isinstance(annotations, pd.DataFrame):
        return annotations
    if not isinstance(annotations, str | os.PathLike):
        raise InputError(
            f"{option} takes a path or a DataFrame, not a {type(annotations).__name__}. "
            "For a list of records, pass pandas.DataFrame(records)."
        )
    return _existing(annotations, option)


def _folder(location: Location | None, option: str) -> Path | None:
    path = None if location is None else _existing(location, option)
    if path and not path.is_dir():
        raise InputError(f"{path} is a file. Pass a folder of photos as {option}.")
    return path


def _box_format(text: str) -> tuple[str, bool | None]:
    box = text.removeprefix("score,").removesuffix(",score")
    if text and box not in BOX_FORMATS:
        raise InputError(f"--box-format is one of {', '.join(BOX_FORMATS)}, not {text!r}.")
    return box, None if box == text else text.startswith("score,")
