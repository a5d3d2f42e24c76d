"""The report's size and time, and how soon one reviewer sees what another has decided."""

import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import boxaudit
from benchmarks.inputs import VAST, VAST_WITH_TRUTH, Source, arguments, scratch, synthetic
from benchmarks.measuring import duration, print_table, seconds, size
from benchmarks.screen import browser_page, serving, settle, timed

Row = tuple[str, str, str]
_ITEMS = 60
_DECISIONS = 12


def hold_a_review(source: Source, workspace: Path) -> None:
    """Eight people judge 2,000 detections by their scores, and flag some of them."""
    audit = boxaudit.open(**source, workspace=workspace)
    found = audit.detections.sample(2_000, random_state=0)
    for page, start in enumerate(range(0, len(found), 20)):
        reviewer, tiles = audit.by(f"Reviewer {page % 8}"), found[start : start + 20]
        reviewer.confirm(tiles["id"][tiles["score"] >= 0.5])
        reviewer.reject(tiles["id"][tiles["score"] < 0.5])
        if page < _ITEMS:
            reviewer.flag("Is this right?", id=tiles["id"].iloc[0])


def report(name: str, source: Source, target: str) -> Row:
    """The whole command, with no crop in the cache."""
    with scratch() as folder:
        hold_a_review(source, folder)
        options = [f"--workspace={folder}", f"--out={folder / 'report.html'}", "--since=2026-01-01"]
        command = [sys.executable, "-m", "dashboard", "report", *arguments(source), *options]
        took = seconds(lambda: subprocess.run(command, check=True, stdout=sys.stderr))
        written = (folder / "report.html").stat().st_size
    return f"`boxaudit report`, {name}", f"{duration(took)}, {size(written)}", target


def meeting(source: Source) -> Iterator[Row]:
    with scratch() as workspace:
        hold_a_review(source, workspace)
        with serving(source, workspace, "--no-index") as server, browser_page() as page:
            page.goto(server.url("?order=high&verdict=unreviewed"))
            page.wait_for_selector(".tile")
            settle(page)
            waits = []
            ids = page.locator(".tile").evaluate_all("all => all.map(tile => +tile.dataset.id)")
            for id in ids[:_DECISIONS]:
                start = time.perf_counter()
                server.post("decide", action="reject", items=[{"id": id}], who="A colleague")
                page.wait_for_function(
                    """id => document.querySelector(`[data-id="${id}"][data-status=rejected]`)""",
                    arg=id,
                )
                waits.append(time.perf_counter() - start)
            yield (
                f"A colleague's verdict shows, slowest of {len(waits)}",
                duration(max(waits)),
                "2 s",
            )

            page.goto(server.url("meeting"))
            page.wait_for_selector("#resolve")
            settle(page)
            for work, key in (("Step to the next agenda item", "]"), ("Resolve an item", "r")):
                clicks = [timed(page, lambda key=key: page.keyboard.press(key)) for _ in range(5)]
                click = sorted(clicks, key=lambda click: click.server)[len(clicks) // 2]
                measured = f"server {duration(click.server)}, {size(click.bytes)}"
                yield work, measured, "100 ms, 500 KB"


def rows() -> Iterator[Row]:
    yield report("vast-mc2", VAST, "10 s, 10 MB")
    yield report("vast-mc2 with truth", VAST_WITH_TRUTH, "10 s, 10 MB")
    yield report("500,000 detections", synthetic(), "")
    yield from meeting(synthetic())


if __name__ == "__main__":
    print(f"With 2,000 verdicts and {_ITEMS} flags. Clicks are at 500,000 detections.\n")
    print_table(rows())
