"""Reading a folder of one file a photo, in which a bad file is a problem and not the end."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from boxaudit import limits
from boxaudit.errors import InputError
from boxaudit.formats.annotations import Problem
from boxaudit.formats.files import Files
from boxaudit.formats.tables import decoded


def contents(
    folder: Path, names: Sequence[str], files: Files, problems: list[Problem]
) -> Iterator[bytes]:
    """Each file's bytes. One that cannot be read is empty, and is added to `problems`."""
    for name in files.each("Reading boxes and texts", names):
        file = folder / name
        try:
            yield files.read(file, limits.SMALL_FILE_BYTES)
        except InputError as error:
            problems.append(skipped(file, error))
            yield b""


def texts(
    folder: Path, names: Sequence[str], files: Files, problems: list[Problem]
) -> Iterator[str]:
    """Like `contents`, as text."""
    for name, content in zip(names, contents(folder, names, files, problems), strict=True):
        text = decoded(folder, content, "replace")
        if (at := text.find("\N{REPLACEMENT CHARACTER}")) >= 0:
            line = text.count("\n", 0, at) + 1
            problems.append(Problem(folder / name, line, "Replaced characters that are not UTF-8"))
        yield text


def skipped(file: Path, error: InputError) -> Problem:
    return Problem(file, 0, f"Skipped: it{str(error).removeprefix(str(file))}".rstrip("."))


def stems(names: Sequence[str]) -> list[str]:
    """The name that each file gives its photo."""
    return [name.rpartition(".")[0] for name in names]
