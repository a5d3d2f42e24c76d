"""Writing files into a folder: all or none, only inside it, and never over the user's data."""

import os
import secrets
import shutil
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from boxaudit.dataset import Dataset
from boxaudit.errors import InputError
from boxaudit.formats.files import stamped


@contextmanager
def staged(folder: Path, dataset: Dataset, *, kind: str, overwrite: bool) -> Iterator[Path]:
    """An empty folder to write in, whose files move to `folder` when all went well.

    With `overwrite`, files of an earlier write of the same `kind` that this one lacks go too:
    a stale label file would be trained on. Nothing else in the folder is touched.
    """
    folder, beside, protected = _destination(folder, dataset)
    with _refusing(folder):
        scratch = beside / f".boxaudit-{secrets.token_hex(4)}"
        draft = scratch / "new"
        draft.mkdir(parents=True)
        try:
            yield draft
            names = _names(draft)
            record = record_name(kind)
            if len(names) > 1:
                (draft / record).write_text("\n".join(names), "utf-8")
                names.append(record)
            if folder.exists():
                stale = _recorded(folder / record) if overwrite else []
                targets = [folder / name for name in dict.fromkeys([*names, *stale])]
                _require_free(targets, folder, overwrite, protected, dataset)
                _swap(targets, folder, draft, scratch)
            else:
                folder.parent.mkdir(parents=True, exist_ok=True)
                draft.rename(folder)
        finally:
            shutil.rmtree(scratch, ignore_errors=True)


def require_room(folder: Path, dataset: Dataset, names: Iterable[str], *, overwrite: bool) -> None:
    """Refuse now what `staged` would refuse of these files, ahead of long work on them."""
    folder, _, protected = _destination(folder, dataset)
    with _refusing(folder):
        _require_free([folder / name for name in names], folder, overwrite, protected, dataset)


def record_name(kind: str) -> str:
    """The hidden file that lists what was written, for the next write with `overwrite`."""
    return f".boxaudit-{kind}"


def put(draft: Path, name: str) -> Path:
    """The place for a file, with its folder made."""
    file = draft / name
    if not file.parent.is_dir():
        file.parent.mkdir(parents=True)
    return file


@contextmanager
def _refusing(folder: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise InputError(f"Cannot write to {folder}: {error.strerror}. Nothing changed.") from error


def _destination(folder: Path, dataset: Dataset) -> tuple[Path, Path, set[Path]]:
    """The real folder, the nearest to it that exists, and the paths that are never written to."""
    named = [Path(path) for path in dataset.provenance.protected]
    protected = {*named, *(path.resolve() for path in named)}
    _require_apart(Path(os.path.normpath(folder.expanduser().absolute())), protected)
    folder = Path(os.path.realpath(folder.expanduser()))
    _require_apart(folder, protected)
    with _refusing(folder):
        beside = next(place for place in (folder, *folder.parents) if place.exists())
        if not beside.is_dir():
            raise InputError(f"{beside} is a file. Choose a folder.")
    if not os.access(beside, os.W_OK):
        raise InputError(f"Cannot write to {folder}: {beside} is read-only. Choose another --out.")
    return folder, beside, protected


def _names(draft: Path) -> list[str]:
    return [
        Path(place, name).relative_to(draft).as_posix()
        for place, _, names in os.walk(draft)
        for name in sorted(names)
    ]


def _recorded(record: Path) -> list[str]:
    if not record.is_file():
        return []
    names = record.read_text("utf-8", "replace").split("\n")
    inside = (n for n in names if n and not Path(n).is_absolute() and ".." not in Path(n).parts)
    return [record.name, *(name for name in inside if (record.parent / name).is_file())]


def _require_apart(path: Path, protected: set[Path]) -> None:
    if holder := next((place for place in (path, *path.parents) if place in protected), None):
        raise InputError(
            f"{holder} holds your data, which is never written to. Choose another --out."
        )


def _require_free(
    targets: list[Path], folder: Path, overwrite: bool, protected: set[Path], dataset: Dataset
) -> None:
    if any(map(os.path.lexists, targets)):
        protected = protected | {file.resolve() for file in stamped(dataset.provenance.stamps)}
    for target in targets:
        real = Path(os.path.realpath(target.parent), target.name)
        if not real.is_relative_to(folder):
            raise InputError(f"{target.parent} is a link out of {folder}. Choose another --out.")
        _require_apart(real, protected)
        if target.is_dir():
            raise InputError(f"{target} is a folder. Choose another --out.")
        if os.path.lexists(target) and not overwrite:
            raise InputError(f"{target} exists. Pass --overwrite, or choose another --out.")


def _swap(targets: list[Path], folder: Path, draft: Path, scratch: Path) -> None:
    with ExitStack() as undo:
        for number, target in enumerate(targets):
            if os.path.lexists(target):
                undo.callback(target.rename(scratch / str(number)).replace, target)
            if (new := draft / target.relative_to(folder)).exists():
                for parent in reversed(target.parents):
                    with suppress(FileExistsError):
                        if parent.is_relative_to(folder):
                            parent.mkdir()
                            undo.callback(parent.rmdir)
                undo.callback(new.rename(target).unlink)
        undo.pop_all()
