"""The folder with a data set's review log and caches, and how the default one is found."""

import os
import re
import secrets
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import msgspec
import numpy as np
import platformdirs

from boxaudit.cache import Cache
from boxaudit.dataset import Dataset
from boxaudit.errors import WorkspaceError
from boxaudit.ids import hash_names

LOG_NAME = "review.sqlite"
_SAMPLED_PHOTOS = 64
_SAME_PHOTOS_SHARE = 0.8


@dataclass(frozen=True)
class Workspace:
    """Only the log is precious. All under `cache/` is made again when it is gone."""

    folder: Path

    @property
    def log_file(self) -> Path:
        return self.folder / LOG_NAME

    @property
    def cache(self) -> Cache:
        return Cache(self.folder / "cache")


class _Origin(msgspec.Struct):
    """What a default workspace remembers of its data, to know it again."""

    paths: list[str]
    root: str
    sample: list[str]


def known_workspace(data: Path) -> Workspace | None:
    """The default workspace in which this path was opened before."""
    path = str(data.resolve())
    return next((found for found, origin in _origins() if path in origin.paths), None)


def default_workspace(data: Path, dataset: Dataset) -> Workspace:
    """The workspace of these photos in the user's data directory, made if there is none.

    The same photos opened by another path, or after their folder has moved, keep their workspace.
    A copy that lies beside its original gets one of its own.
    """
    path, root = str(data.resolve()), str(dataset.root.resolve())
    known = known_workspace(data)
    workspace, paths = None, [path]
    for found, origin in _origins():
        adoptable = not known and (origin.root == root or not Path(origin.root).exists())
        if found == known or (adoptable and _holds(dataset, origin.sample)):
            workspace = found
            paths = sorted({path, *(old for old in origin.paths if Path(old).exists())})
            break
    if workspace is None:
        stem = re.sub(r"[^\w.-]+", "-", dataset.name).strip("-.")[:40]
        workspace = Workspace(_home() / f"{stem}-{hash_names([path])[0]:016x}"[: len(stem) + 9])
    rows = np.argsort(hash_names(dataset.images))[:_SAMPLED_PHOTOS]
    sample = [dataset.images[row] for row in rows]
    _remember(workspace, _Origin(paths, root, [_mark(dataset, image) for image in sample]))
    return workspace


def _home() -> Path:
    return platformdirs.user_data_path("boxaudit", appauthor=False) / "workspaces"


def _origins() -> Iterator[tuple[Workspace, _Origin]]:
    for file in sorted(_home().glob("*/origin.json")):
        with suppress(OSError, msgspec.DecodeError):
            yield Workspace(file.parent), msgspec.json.decode(file.read_bytes(), type=_Origin)


def _mark(dataset: Dataset, image: str) -> str:
    """A photo's length in bytes beside its name: `0001.jpg` is in many data sets."""
    file = dataset.photos["file"].iat[dataset.photo_row(image)]
    return f"{Path(file).stat().st_size if file and Path(file).exists() else 0}:{image}"


def _holds(dataset: Dataset, sample: list[str]) -> bool:
    images = [mark.partition(":")[2] for mark in sample]
    same = sum(
        row >= 0 and _mark(dataset, image) == mark
        for mark, image, row in zip(sample, images, dataset.photo_rows(images), strict=True)
    )
    return bool(sample) and same >= _SAME_PHOTOS_SHARE * len(sample)


def _remember(workspace: Workspace, origin: _Origin) -> None:
    file, content = workspace.folder / "origin.json", msgspec.json.encode(origin)
    try:
        if not file.exists() or file.read_bytes() != content:
            workspace.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            draft = file.with_suffix(f".{os.getpid()}{secrets.token_hex(2)}")
            draft.write_bytes(content)
            draft.replace(file)
    except OSError as error:
        raise WorkspaceError(
            f"Cannot write to {workspace.folder}: {error.strerror}. Pass --workspace."
        ) from error
