"""See where an object detector is wrong, and correct it with few decisions."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from boxaudit.errors import BoxauditError, InputError, StaleEditError, WorkspaceError

if TYPE_CHECKING:
    from boxaudit.audit import Audit, open
    from boxaudit.review.filter import Filter

__all__ = [
    "Audit",
    "BoxauditError",
    "Filter",
    "InputError",
    "StaleEditError",
    "WorkspaceError",
    "open",
]


def __getattr__(name: str) -> Any:
    # pandas loads on first use, so that `boxaudit --help` does not wait for it.
    if name in __all__:
        return getattr(import_module("boxaudit.audit"), name)
    raise AttributeError(f"module 'boxaudit' has no attribute {name!r}")
