"""Users' files as a `Dataset`. One module a format, with its reader beside its writer.

`discovery` finds the files and a format's module reads them as `Annotations`. `reading` joins
those by photo (`names`, `splits`) and by class (`classes`), and `store` keeps the result.
Readers load when first used: opening from the cache needs none.
"""

from pathlib import Path

from boxaudit.boxes import Floats
from boxaudit.dataset import Dataset
from boxaudit.formats.source import Source
from boxaudit.formats.store import recall, remember
from boxaudit.progress import Progress, silent

__all__ = ["Source", "read", "recall", "remember", "write_predictions"]


def read(source: Source, progress: Progress = silent) -> Dataset:
    """Read the files. What is skipped or repaired is listed; what is ambiguous is an InputError."""
    from boxaudit.formats import reading

    return reading.read(source, progress)


def write_predictions(
    dataset: Dataset, scores: Floats, folder: Path, *, overwrite: bool = False
) -> Path:
    """Copy the detections' files into `folder` with new scores, and return the copy's path."""
    from boxaudit.formats import rescored

    return rescored.write(dataset, scores, folder, overwrite=overwrite)
