"""Running a function over many items: on this machine's cores, or on a Dask cluster."""

import os
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice
from time import monotonic
from typing import Any, TypeVar

from threadpoolctl import threadpool_limits

from boxaudit.errors import InputError

Item = TypeVar("Item")
Result = TypeVar("Result")

_CONNECT_SECONDS = 10
_WORKER_SECONDS = 60
_RECOUNT_SECONDS = 5
_TASKS_AHEAD = 3  # for each thread


@dataclass(frozen=True)
class Workers:
    submit: Callable[..., Any]  # returns a future
    threads: Callable[[], int]
    batch: int  # items a task
    remote: bool

    def map(self, work: Callable[[Item], Result], items: Iterable[Item]) -> Iterator[Result]:
        """Results in the order of the items, with only a few in memory at a time."""
        waiting = iter(items)
        running: deque[Any] = deque()
        while True:
            room = _TASKS_AHEAD * self.threads()
            while len(running) < room and (batch := list(islice(waiting, self.batch))):
                running.append(self.submit(_each, work, batch))
            if not running:
                return
            yield from running.popleft().result()


@contextmanager
def local(threads: int | None = None) -> Iterator[Workers]:
    """Threads are enough: decoding and the backbone release Python's lock."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    count = threads or cores or 1
    pool = ThreadPoolExecutor(count)
    try:
        with threadpool_limits(1):
            yield Workers(pool.submit, lambda: count, batch=1, remote=False)
    finally:
        pool.shutdown(cancel_futures=True)


@contextmanager
def cluster(scheduler: str) -> Iterator[Workers]:
    """Workers may join and leave meanwhile: Dask runs again what a lost one held."""
    try:
        import distributed
    except ImportError as error:
        raise InputError("A scheduler needs Dask: pip install 'boxaudit[cluster]'.") from error
    try:
        client = distributed.Client(scheduler, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"No Dask scheduler answers at {scheduler}.") from error

    def submit(*call: Any) -> Any:
        return client.submit(*call, pure=False)

    @lru_cache(maxsize=1)
    def threads(period: float) -> int:
        return sum(client.nthreads().values()) or 1

    with client, threadpool_limits(1):
        try:
            client.wait_for_workers(1, timeout=_WORKER_SECONDS)
        except TimeoutError as error:
            raise InputError(f"The scheduler at {scheduler} has no workers.") from error
        try:
            yield Workers(
                submit, lambda: threads(monotonic() // _RECOUNT_SECONDS), batch=8, remote=True
            )
        except (
            distributed.KilledWorker,
            CancelledError,
            distributed.comm.CommClosedError,
        ) as error:
            raise InputError(
                f"The cluster at {scheduler} stopped working. Run the command again to resume."
            ) from error


def _each(work: Callable[[Item], Result], items: list[Item]) -> list[Result]:
    return [work(item) for item in items]
