"""Every kind of click on every page, at 5,000 photos and 500,000 detections.

python -m benchmarks.clicks [PAGE ...]
"""

import statistics
import sys
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import partial

from playwright.sync_api import Error, Page

from benchmarks.gestures import KINDS, Kind
from benchmarks.inputs import indexed, synthetic
from benchmarks.measuring import duration, p95, print_table, pss, size
from benchmarks.screen import (
    Click,
    browser_page,
    first_tile,
    open_tab,
    serving,
    settle,
    tabs,
    timed,
)

_TURNS = 4
_LEARNERS = ("Find missed", "Teach", "Browse")
_PATIENCE_MS = 10_000
_GROWING_MS = 180_000  # Browse asks the reviewer to wait while it grows its trees


def measure(page: Page, chosen: list[str]) -> Iterator[tuple[str, str, list[Click]]]:
    """Each page's title, with each kind of click and its turns. A kind that fails has none."""
    for path, title in tabs(page).items():
        if chosen and title not in chosen:
            continue
        trials = {"Open the page": partial(_opening, page, path)}
        trials |= {kind.name: partial(_turns, page, path, kind) for kind in KINDS[path]}
        for name, trial in trials.items():
            yield title, name, _tried(trial)


def _tried(trial: Callable[[], list[Click]]) -> list[Click]:
    try:
        return trial()
    except Error as error:
        print(error, file=sys.stderr)
        return []


def _opening(page: Page, path: str) -> list[Click]:
    elsewhere, clicks = "annotate" if path == "meeting" else "meeting", []
    for _ in range(_TURNS):
        _start_at(page, elsewhere, "")
        clicks.append(open_tab(page, path))
    return clicks


def _turns(page: Page, path: str, kind: Kind) -> list[Click]:
    _start_at(page, path, kind.view)
    clicks = []
    for turn in range(_TURNS):
        for gesture in kind.before:
            timed(page, partial(gesture, page, turn))
        clicks.append(timed(page, partial(kind.gesture, page, turn)))
        if refusal := page.locator("#notice span").text_content().strip():
            raise Error(f"{kind.name} was refused: {refusal}")
    return clicks


def _start_at(page: Page, path: str, view: str) -> None:
    page.keyboard.press("Escape")
    page.evaluate(
        """address => {
            document.activeElement.blur();
            boxaudit.fail("");
            history.pushState(null, "", address);
            dispatchEvent(new PopStateEvent("popstate"));
        }""",
        f"./{path}?{view}",
    )
    settle(page)
    page.locator("[data-waiting]").wait_for(state="detached", timeout=_GROWING_MS)
    settle(page)


def _detailed(title: str, name: str, clicks: list[Click]) -> tuple[str, ...]:
    if not clicks:
        return title, name, "failed", "", ""
    server, painted = (
        f"{duration(statistics.median(times))} ({duration(max(times))})"
        for times in ([c.server for c in clicks], [c.painted for c in clicks])
    )
    return title, name, server, painted, size(max(click.bytes for click in clicks))


def _summed(title: str, clicks: list[Click]) -> tuple[object, ...]:
    server, painted = p95(c.server for c in clicks), p95(c.painted for c in clicks)
    most = max(click.bytes for click in clicks)
    return title, len(clicks), duration(server), duration(painted), size(most)


def main(chosen: list[str]) -> None:
    source, by_page = synthetic(), defaultdict(list)

    def rows() -> Iterator[tuple[str, ...]]:
        for title, name, clicks in measure(page, chosen):
            by_page[title] += clicks
            yield _detailed(title, name, clicks)

    with indexed(source) as workspace, browser_page() as page, serving(source, workspace) as server:
        first_tile(page, server.url())
        settle(page)
        page.set_default_timeout(_PATIENCE_MS)
        times = ("Server: median (slowest)", "Painted: median (slowest)")
        print_table(rows(), ("Page", "Click", *times, "Most bytes"))
        memory = pss(server.process.pid)
    by_page |= {
        name: [click for title in by_page if title not in others for click in by_page[title]]
        for name, others in {"All": (), "All but the learners' pages": _LEARNERS}.items()
    }
    sums = [_summed(title, clicks) for title, clicks in by_page.items() if clicks]
    print_table(
        [*sums, ("Target", "", "100 ms", "300 ms", "500 KB")],
        ("Page", "Clicks", "Server, 95th percentile", "Painted, 95th percentile", "Most bytes"),
    )
    print(f"Afterwards all server processes held {size(memory)}.")


if __name__ == "__main__":
    main(sys.argv[1:])
