"""Users' files as a `Dataset`. One module a format, with its reader beside its writer."""

from boxaudit.formats.reading import read
from boxaudit.formats.source import Source
from boxaudit.formats.store import recall, remember

__all__ = ["Source", "read", "recall", "remember"]
