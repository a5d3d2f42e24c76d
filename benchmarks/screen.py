"""A real server, a real browser, and the time from a gesture to its last painted effect."""

import shutil
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from playwright.sync_api import Page, sync_playwright

from benchmarks.inputs import Source, arguments
from tests.servers import Server

_PATIENCE_MS = 60_000
_QUIET = [
    "--disable-background-networking",
    "--disable-component-update",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


@dataclass(frozen=True)
class Click:
    painted: float  # seconds from the last press or move to the last change being painted
    server: float  # seconds that the slowest request, pictures aside, waited for its answer
    bytes: int  # all that came over the wire to be shown, pictures included


@contextmanager
def serving(source: Source, workspace: Path, *options: str) -> Iterator[Server]:
    """`boxaudit serve`. For another command, make a `Server` and stop it."""
    server = Server("serve", *arguments(source), "--workspace", workspace, *options)
    try:
        yield server
    finally:
        server.stop()


@contextmanager
def browser_page() -> Iterator[Page]:
    """A blank page of laptop size, with nothing cached, on which gestures can be `timed`."""
    with sync_playwright() as playwright:
        found = shutil.which("chromium") or shutil.which("chromium-browser")
        browser = playwright.chromium.launch(executable_path=found, args=_QUIET)
        page = browser.new_page(viewport={"width": 1366, "height": 768})
        page.set_default_timeout(_PATIENCE_MS)
        page.add_init_script(path=Path(__file__).with_name("stopwatch.js"))
        yield page
        browser.close()


def first_tile(page: Page, address: str, tile: str = ".tile img") -> None:
    """Open an address, and return when the picture of a tile has been painted."""
    page.goto(address, wait_until="commit")
    page.wait_for_function(
        "tile => [...document.querySelectorAll(tile)].some(t => t.naturalWidth ?? t.width)",
        arg=tile,
        polling=20,
    )
    page.evaluate("new Promise(done => requestAnimationFrame(() => setTimeout(done)))")


def time_to_first_tile(source: Source, workspace: Path) -> float:
    """Seconds from the command, with a browser that is running but has nothing cached."""
    with browser_page() as page:
        start = time.perf_counter()
        with serving(source, workspace) as server:
            first_tile(page, server.url())
            return time.perf_counter() - start


def settle(page: Page) -> Click:
    """Wait until no request is out, every picture on screen has come, and nothing changes."""
    return Click(**page.evaluate("stopwatch.stop()"))


def timed(page: Page, gesture: Callable[[], object], within: str = "html") -> Click:
    """Make a gesture on a settled page. Only changes inside the selector `within` are timed."""
    page.evaluate("within => stopwatch.start(within)", within)
    gesture()
    return settle(page)


def open_tab(page: Page, path: str) -> Click:
    """Go to a page by the top bar."""
    return timed(page, page.locator(f'nav [data-page="{path}"]').click)


def tabs(page: Page) -> dict[str, str]:
    """The path and title of every page."""
    links = page.locator("nav [data-page]").all()
    return {link.get_attribute("data-page"): link.text_content() for link in links}


def visit_every_page(page: Page) -> None:
    """Twice, so that each worker is likely to have served each page."""
    for path in [*tabs(page)] * 2:
        open_tab(page, path)
