"""Ten times the data: 50,000 photos and 5 million detections, beside 5,000 and 500,000.

python -m benchmarks.scale
"""

import re
import statistics
import time
from collections.abc import Iterator
from pathlib import Path

import psutil

import boxaudit
from benchmarks.inputs import Source, scratch, synthetic
from benchmarks.measuring import duration, family, in_new_process, print_table, pss, seconds, size
from benchmarks.screen import browser_page, first_tile, open_tab, serving, settle, timed
from boxaudit.review.filter import Filter

Figures = dict[str, float]

_PHOTOS = (5_000, 50_000)
_CLICKS = 5


def first_time(source: Source, workspace: Path) -> Figures:
    start = time.perf_counter()
    audit = boxaudit.open(**source, workspace=workspace)
    return {
        "Open, with no workspace": time.perf_counter() - start,
        "The 12 COCO numbers": seconds(audit.metrics),
        "Every detection's error kind": seconds(audit.parts.evaluation.matches),
        "Peak memory of that": _peak_bytes(),
    }


def again(source: Source, workspace: Path) -> Figures:
    start = time.perf_counter()
    audit = boxaudit.open(**source, workspace=workspace)
    audit.metrics()
    opened = time.perf_counter() - start
    queries = [
        seconds(lambda label=label: audit.scorecard(Filter(label=label)).detections(n=60))
        for label in audit.labels[:_CLICKS]
    ]
    return {
        "Open again, with the 12 numbers": opened,
        "The 60 surest false positives of a class": statistics.median(queries),
    }


def served(source: Source, workspace: Path) -> Figures:
    with browser_page() as page:
        start = time.perf_counter()
        with serving(source, workspace, "--no-index") as server:
            first_tile(page, server.url())
            figures = {"Command to first painted tile": time.perf_counter() - start}
            settle(page)
            bars, rejections = [], []
            for bar in page.locator("a.bar").all()[:_CLICKS]:
                bars.append(timed(page, bar.click).painted)
                timed(page, page.locator(".tile").first.click)
                rejections.append(timed(page, lambda: page.keyboard.press("r")).painted)
            figures["A bar click, painted"] = statistics.median(bars)
            figures["A rejection, painted"] = statistics.median(rejections)
            figures["Opening Metrics, painted"] = open_tab(page, "metrics").painted
            figures["Opening People, painted"] = open_tab(page, "people").painted
            figures["Then, memory of all server processes"] = pss(server.process.pid)
            return figures | _mapped(family(server.process.pid), workspace)


def _mapped(processes: list[psutil.Process], workspace: Path) -> Figures:
    """The workspace's arrays, as the processes see them and as the machine holds them."""
    maps = [m for p in processes for m in p.memory_maps() if m.path.startswith(str(workspace))]
    return {
        "Cached arrays: memory if each process had its own": sum(m.rss for m in maps),
        "Cached arrays: memory that they take": sum(m.pss for m in maps),
    }


def _peak_bytes() -> int:
    # getrusage would also count the parent's memory from before the exec.
    return 1024 * int(re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1])


def rows() -> Iterator[tuple[str, ...]]:
    with scratch() as folder:
        for measure in (first_time, again, served):
            small, large = (
                in_new_process(measure, synthetic(photos), folder / str(photos))
                for photos in _PHOTOS
            )
            for work in small:
                shown, target = (size, "3 GB") if "memory" in work else (duration, "12 times")
                ratio = f"{large[work] / small[work]:.1f} times"
                yield work, shown(small[work]), shown(large[work]), ratio, target


if __name__ == "__main__":
    print_table(rows(), ("Work", "500,000", "5 million", "Ratio", "Target, at most"))
