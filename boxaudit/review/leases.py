"""Which detections are on whose screen, so that the queue gives two reviewers different tiles.

A lease is advice and no decision: it lives in the cache, and lapses by itself.
"""

import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import msgspec
from filelock import FileLock

from boxaudit.ids import hash_names
from boxaudit.review.review import Reviewer
from boxaudit.workspace import Workspace

LEASE_SECONDS = 300
_WAIT_SECONDS = 2


@contextmanager
def turn(workspace: Workspace) -> Iterator[None]:
    """Choose tiles and hold them inside this, and nobody else chooses at the same moment."""
    with ExitStack() as stack:
        with suppress(OSError):  # a timeout is an OSError too
            lock = FileLock(_folder(workspace) / "turn")
            stack.enter_context(lock.acquire(_WAIT_SECONDS, poll_interval=0.005))
        yield


def hold(workspace: Workspace, reviewer: Reviewer, ids: Sequence[int]) -> None:
    """Replace what the reviewer holds. The audience holds nothing."""
    if not reviewer.read_only:
        with suppress(OSError):
            _file(workspace, reviewer).write_bytes(msgspec.json.encode(ids))


def held_by_others(workspace: Workspace, reviewer: Reviewer) -> list[int]:
    """Ids that colleagues have been given lately."""
    ids: list[int] = []
    if not reviewer.read_only:
        for file in set(_folder(workspace).glob("*.json")) - {_file(workspace, reviewer)}:
            with suppress(OSError, msgspec.DecodeError):
                if time.time() - file.stat().st_mtime < LEASE_SECONDS:
                    ids += msgspec.json.decode(file.read_bytes(), type=list[int])
    return ids


def _folder(workspace: Workspace) -> Path:
    return workspace.cache.folder / "leases"


def _file(workspace: Workspace, reviewer: Reviewer) -> Path:
    return _folder(workspace) / f"{hash_names([reviewer.name])[0]:016x}.json"
