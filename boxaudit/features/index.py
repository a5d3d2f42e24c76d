"""The index of a data set: building it, asking how far it is, and reading it.

One process builds at a time, under a lock that ends with it. Any number read.
"""

import logging
import threading
import time
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import msgspec
import numpy as np
from filelock import FileLock, Timeout

from boxaudit.dataset import Dataset
from boxaudit.errors import InputError, WorkspaceError
from boxaudit.features import building, weights, workers
from boxaudit.features.extraction import Model, digest
from boxaudit.features.features import Features
from boxaudit.features.inventory import Inventory, take_inventory
from boxaudit.features.store import Source, Store, Wanted
from boxaudit.progress import Progress, silent
from boxaudit.wording import count
from boxaudit.workspace import Workspace

_NEWS_SECONDS = 0.25


@dataclass(frozen=True)
class Status:
    done: int  # photos
    total: int  # photos that have a file
    running: bool
    ready: bool  # `Index.features` has an answer
    backbone: bool  # and it includes the backbone
    wanted: bool  # building could add something
    sentence: str


class _News(msgspec.Struct):
    """What the process that builds tells the others."""

    step: str = ""  # empty once it has ended
    done: int = 0
    no_backbone: str = ""  # the reason


class Index:
    def __init__(self, dataset: Dataset, workspace: Workspace) -> None:
        self.dataset = dataset
        self.folder = workspace.cache.folder / "index"
        self._store = Store(self.folder)
        self._reading = threading.Lock()
        self._latest: tuple[object, Inventory] | None = None

    def build(
        self,
        *,
        progress: Progress = silent,
        scheduler: str | None = None,
        threads: int | None = None,
        weights_folder: str | Path | None = None,
    ) -> None:
        """Compute what is lacking. If another process is doing so, wait for it first."""
        folder = Path(weights_folder) if weights_folder else weights.named_folder()
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            lock = self._lock()
            while not _acquire(lock, seconds=0.5):
                status = self.status()
                progress("Waiting for another process that indexes", status.done, status.total)
            try:
                team = workers.cluster(scheduler) if scheduler else workers.local(threads)
                with team as working:
                    self._build(working, folder, progress)
            finally:
                lock.release()
        except OSError as error:
            raise WorkspaceError(
                f"Cannot write the index in {self.folder}: {error.strerror or error}."
            ) from error

    def status(self) -> Status:
        """Cheap enough to ask every second."""
        news = self._news()
        running = self._is_running(news)
        found = self._inventory(running)
        ready = found.features is not None
        backbone = bool(found.features and found.features.backbone)
        done = news.done if running else found.done
        wanted = found.pending or (ready and not backbone and weights.switched_on())
        if running:
            sentence = f"{news.step}: {done:,} of {count(found.total, 'photo')} indexed."
            if news.step == building.STEP:
                sentence = f"Indexing: {done:,} of {count(found.total, 'photo')}."
        else:
            sentence = _describe(found, news.no_backbone)
        return Status(done, found.total, running, ready, backbone, wanted, sentence)

    def features(self) -> Features | None:
        """None until every photo is done. The same object until the index changes."""
        return self._inventory(self._is_running(self._news())).features

    def require(self) -> Features:
        """The features, or an InputError that says how to get them."""
        if features := self.features():
            return features
        status = self.status()
        wait = " This needs the index, and works as soon as that is done." if status.running else ""
        raise InputError(status.sentence + wait)

    def _build(self, working: workers.Workers, folder: Path | None, progress: Progress) -> None:
        news, told = _News(), 0.0

        def tell(step: str, done: int, total: int) -> None:
            nonlocal told
            if step != news.step or time.monotonic() > told + _NEWS_SECONDS:
                news.step, told = step, time.monotonic()
                news.done = done if step == building.STEP else news.done
                self._publish(news)
            progress(step, done, total)

        try:
            wanted = Wanted(self.dataset)
            digests = building.identify(wanted, self._store, working, tell)
            source: Source = "backbone" if weights.switched_on() else "palette"
            model = None
            if source == "backbone" and building.lacking_grids(self._store, source, digests).any():
                try:
                    file = weights.locate(folder, lambda step: tell(step, 0, 1))
                    model = Model(folder, digest(file))
                    model.load()
                except InputError as error:
                    source, model, news.no_backbone = "palette", None, str(error)
                    logging.getLogger(__name__).warning("Indexing without the backbone. %s", error)
            building.Build(wanted, self._store, digests, source, model).run(working, tell)
            self._inventory(running=False, fresh=True)  # leaves its answer for other processes
        finally:
            news.step = ""
            self._publish(news)

    def _inventory(self, running: bool, *, fresh: bool = False) -> Inventory:
        with self._reading:
            if running and self._latest:
                return self._latest[1]
            version = self._store.stamp(), weights.switched_on()
            if fresh or not self._latest or self._latest[0] != version:
                found = take_inventory(Wanted(self.dataset), self._store, weights.switched_on())
                self._latest = version, found
            return self._latest[1]

    def _lock(self) -> FileLock:
        return FileLock(self.folder / "lock")

    def _is_running(self, news: _News) -> bool:
        if not news.step:
            return False
        lock = self._lock()  # a process that was killed left its news, but not its lock
        if not _acquire(lock, seconds=0):
            return True
        self._publish(msgspec.structs.replace(self._news(), step=""))
        lock.release()
        return False

    def _news(self) -> _News:
        try:
            return msgspec.json.decode((self.folder / "news.json").read_bytes(), type=_News)
        except (OSError, msgspec.DecodeError):
            return _News()

    def _publish(self, news: _News) -> None:
        with suppress(OSError):  # Windows refuses while another process reads the file
            draft = self.folder / "news.draft"
            draft.write_bytes(msgspec.json.encode(news))
            draft.replace(self.folder / "news.json")


def _acquire(lock: FileLock, seconds: float) -> bool:
    try:
        lock.acquire(timeout=seconds, poll_interval=seconds / 5)
    except Timeout:
        return False
    return True


def _describe(found: Inventory, no_backbone: str) -> str:
    if not found.total:
        return "There are no photo files to index. Pass --images to say where they are."
    if found.pending:
        return (
            f"{found.done:,} of {count(found.total, 'photo')} are indexed. "
            "Run `boxaudit index`, or `audit.index()`."
        )
    if found.features is None:
        return "None of the photos can be read, so there is nothing to index."
    readable = int(np.count_nonzero(found.features.indexed))
    sentence = f"{count(readable, 'photo')} indexed"
    if readable < found.total:
        sentence += f" ({found.total - readable:,} cannot be read)"
    if found.features.backbone:
        return f"{sentence} with {weights.MODEL}."
    reason = no_backbone if weights.switched_on() else "BOXAUDIT_BACKBONE is off."
    return f"{sentence} by colour and texture only, with no backbone. {reason}".strip()
