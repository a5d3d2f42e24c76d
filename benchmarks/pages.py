"""The main job on `vast-mc2`: from the command to the first tile, clicks, and memory.

python -m benchmarks.pages
"""

import statistics
from collections.abc import Iterator

from playwright.sync_api import Page

from benchmarks.inputs import VAST, Source, indexed, large_photos, scratch
from benchmarks.measuring import duration, p95, print_table, pss, size
from benchmarks.screen import (
    Click,
    browser_page,
    first_tile,
    serving,
    settle,
    time_to_first_tile,
    timed,
    visit_every_page,
)

Row = tuple[str, str, str]

_STARTS = 3
_CLICKS = 20
_LARGE_CLICKS = 8


def starting(name: str, source: Source, runs: int) -> Iterator[Row]:
    times = []
    for _ in range(runs):
        with scratch() as workspace:
            times.append([time_to_first_tile(source, workspace) for _ in range(2)])
    first, again = map(statistics.median, zip(*times, strict=True))
    yield f"{name}Command to first painted tile, with no workspace", duration(first), "5 s"
    yield f"{name}The same, opened again", duration(again), ""


def while_indexing() -> Iterator[Row]:
    with scratch() as workspace, browser_page() as page, serving(VAST, workspace) as server:
        first_tile(page, server.url())
        settle(page)
        yield "Memory of all processes at the first page", size(pss(server.process.pid)), "400 MB"
        yield from _reviewing(page, "While indexing", _CLICKS)
        yield "While indexing: memory, with the indexer", size(pss(server.process.pid)), "400 MB"


def when_indexed() -> Iterator[Row]:
    with indexed(VAST) as workspace, browser_page() as page, serving(VAST, workspace) as server:
        first_tile(page, server.url())
        settle(page)
        yield from _reviewing(page, "Indexed", _CLICKS)
        yield "Indexed: memory after those clicks", size(pss(server.process.pid)), "400 MB"
        visit_every_page(page)
        yield "Indexed: memory after visiting every page", size(pss(server.process.pid)), "400 MB"


def with_large_photos() -> Iterator[Row]:
    source, name = large_photos(), "12 megapixels"
    yield from starting(f"{name}: ", source, 1)
    with scratch() as workspace, browser_page() as page, serving(source, workspace) as server:
        first_tile(page, server.url())
        settle(page)
        bars = page.locator("a.bar").all()[:_LARGE_CLICKS]
        for when in ("none of its crops cut yet", "seen before"):
            yield _row(f"{name}: a bar click, {when}", [timed(page, bar.click) for bar in bars], "")
        turns = []
        timed(page, bars[0].click)
        for _ in range(_LARGE_CLICKS):
            page.wait_for_timeout(1500)  # a quick look at the tiles
            turns.append(timed(page, lambda: page.keyboard.press("]")))
        yield _row(f"{name}: the next page, after 1.5 s on this one", turns, "")
        timed(page, page.locator(".tile").first.dblclick)
        steps = [timed(page, lambda: page.keyboard.press("]")) for _ in range(_LARGE_CLICKS)]
        yield _row(f"{name}: the next photo in the editor", steps, "")


def _reviewing(page: Page, when: str, clicks: int) -> Iterator[Row]:
    bars, tiles = page.locator("a.bar"), page.locator(".tile[data-status=unreviewed]")
    chosen, selected, rejected = [], [], []
    for turn in range(clicks):
        chosen.append(timed(page, bars.nth(turn % min(10, bars.count())).click))
        selected.append(timed(page, tiles.first.click))
        rejected.append(timed(page, lambda: page.keyboard.press("r")))
    yield _row(f"{when}: selecting a tile", selected, "30 ms")
    yield _row(f"{when}: a bar click", chosen, "250 ms")
    yield _row(f"{when}: a rejection", rejected, "250 ms")


def _row(work: str, clicks: list[Click], target: str) -> Row:
    painted = [click.painted for click in clicks]
    return work, f"{duration(p95(painted))} (median {duration(statistics.median(painted))})", target


def rows() -> Iterator[Row]:
    yield from starting("", VAST, _STARTS)
    yield from while_indexing()
    yield from when_indexed()
    yield from with_large_photos()


if __name__ == "__main__":
    print_table(rows())
