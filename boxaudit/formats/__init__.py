"""Users' files as a `Dataset`. One module a format, with its reader beside its writer.

`discovery` finds the files and a format's module reads them as `Annotations`. `reading` joins
those by photo (`names`, `splits`) and by class (`classes`), and `store` keeps the result.
Readers load when first used: opening from the cache needs none.
"""

from boxaudit.dataset import Dataset
from boxaudit.formats.source import Source
from boxaudit.formats.store import recall, remember
from boxaudit.progress import Progress, silent

__all__ = ["Source", "read", "recall", "remember"]


def read(source: Source, progress: Progress = silent) -> Dataset:
    """Read the files. What is skipped or repaired is listed; what is ambiguous is an InputError."""
    from boxaudit.formats import reading

    return reading.read(source, progress)
