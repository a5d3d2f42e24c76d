"""Clocks, memory, and the Markdown tables that every benchmark prints."""

import multiprocessing
import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from typing import TypeVar

import numpy as np
import psutil

T = TypeVar("T")
COLUMNS = ("Work", "Measured", "Target")


def print_table(rows: Iterable[Sequence[object]], columns: Sequence[str] = COLUMNS) -> None:
    """Each row is printed as it comes, so a generator that fails midway loses nothing."""
    print(f"| {' | '.join(columns)} |\n{'|---' * len(columns)}|", flush=True)
    for row in rows:
        print(f"| {' | '.join(map(str, row))} |", flush=True)
    print(flush=True)


def seconds(work: Callable[[], object]) -> float:
    """Wall time of one run."""
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def median_seconds(work: Callable[[], object], runs: int = 5) -> float:
    return float(np.median([seconds(work) for _ in range(runs)]))


def in_new_process(work: Callable[..., T], *arguments: object) -> T:
    """The result of a module's function, run where no earlier work has warmed anything."""
    with ProcessPoolExecutor(1, mp_context=multiprocessing.get_context("spawn")) as pool:
        return pool.submit(work, *arguments).result()


def p95(values: Iterable[float]) -> float:
    return float(np.percentile(list(values), 95))


def duration(time: float) -> str:
    """Seconds, as `3.4 ms`, `240 ms`, `1.25 s` or `313 s`."""
    if time < 0.9995:
        return f"{1000 * time:.{int(time < 0.00995)}f} ms"
    return f"{time:.3g} s" if time < 100 else f"{time:,.0f} s"


def size(count: float) -> str:
    """Bytes, in decimal units."""
    if count >= 1e9:
        return f"{count / 1e9:.2f} GB"
    return f"{count / 1e6:.{int(count < 1e7)}f} MB" if count >= 1e6 else f"{count / 1e3:.0f} KB"


def family(pid: int) -> list[psutil.Process]:
    """A process and all that descend from it."""
    parent = psutil.Process(pid)
    return [parent, *parent.children(recursive=True)]


def pss(pid: int) -> int:
    """Bytes held by a process and its descendants, with shared pages counted once. Linux only."""
    total = 0
    for process in family(pid):
        with suppress(psutil.NoSuchProcess):
            total += process.memory_full_info().pss
    return total


def kill_family(pid: int) -> None:
    for process in family(pid):
        with suppress(psutil.NoSuchProcess):
            process.kill()
