"""Boxaudit beside FiftyOne, on the same files, with a check that both give the same answers.

python -m benchmarks.peers
"""

import json
import statistics
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import boxaudit
from benchmarks.fiftyone_host import FiftyOne, fiftyone
from benchmarks.inputs import KEPT, VAST_WITH_TRUTH, Source, indexed, scratch, synthetic
from benchmarks.measuring import duration, in_new_process, print_table, pss, seconds, size
from benchmarks.screen import (
    browser_page,
    first_tile,
    serving,
    settle,
    time_to_first_tile,
    visit_every_page,
)
from boxaudit.review.filter import Filter

Row = tuple[str, str, str, str, str]

_RUNS = 3
_CLASS, _OTHER_CLASS = "class02", "class03"
_LOOKER = "canvas[canvas-loaded=true]"


def opening() -> Iterator[Row]:
    ours = []
    for _ in range(_RUNS):
        with scratch() as workspace:
            ours.append([time_to_first_tile(VAST_WITH_TRUTH, workspace) for _ in range(2)])
    first, again = map(statistics.median, zip(*ours, strict=True))
    with indexed(VAST_WITH_TRUTH) as workspace, browser_page() as page:  # noqa: SIM117
        with serving(VAST_WITH_TRUTH, workspace) as server:
            first_tile(page, server.url())
            settle(page)
            memory = pss(server.process.pid)
            visit_every_page(page)
            most_memory = pss(server.process.pid)
    with scratch() as folder, fiftyone(folder) as peer:
        (their_first, their_memory), (their_again, _) = _open_app(peer), _open_app(peer)
    yield _faster("`vast-mc2` with truth: files to first painted tile", first, their_first, 5)
    yield _faster("The same, opened again", again, their_again, 3)
    for work, used in (("first page", memory), ("every page visited", most_memory)):
        ratio = f"{used / their_memory:.2f} as much"
        name = f"Memory of all server processes, `vast-mc2` indexed, {work}"
        yield name, size(used), size(their_memory), ratio, "half"


def querying() -> Iterator[Row]:
    source = synthetic(5_000)
    with scratch() as workspace:
        ours = [in_new_process(_false_positives, source, workspace) for _ in range(_RUNS)]
    with fiftyone(KEPT / "fiftyone") as peer:
        theirs = peer.call("false_positives", *source.values(), _CLASS)
    _agree("The false positives", ours[0]["scores"], theirs["scores"])
    taken = statistics.median(run["seconds"] for run in ours)
    work = "500,000 detections: the 60 surest false positives of a class"
    yield _faster(work, taken, theirs["seconds"], 10)


def evaluating() -> Iterator[Row]:
    source = synthetic(500)
    ours = [in_new_process(_evaluate_and_export, source) for _ in range(_RUNS)]
    with scratch() as folder, fiftyone(folder) as peer:
        theirs = peer.call("evaluate_and_export", *source.values(), folder)
        _agree("The exported boxes", ours[0]["boxes"], _exported(folder))
    _agree("The values of AP", round(ours[0]["ap"], 3), round(theirs["ap"], 3))
    for step, work, target in (
        ("evaluate", "open and evaluate", 100),
        ("export", "COCO export", 20),
    ):
        taken = statistics.median(run[step] for run in ours)
        yield _faster(f"50,000 detections: {work}", taken, theirs[step], target)


def _open_app(peer: FiftyOne) -> tuple[float, int]:
    with browser_page() as page:
        start = time.perf_counter()
        with peer.serving_vast(*VAST_WITH_TRUTH.values()) as (pid, address):
            first_tile(page, address, _LOOKER)
            return time.perf_counter() - start, pss(pid) + pss(peer.mongod.pid)


def _false_positives(source: Source, workspace: Path) -> dict[str, Any]:
    audit = boxaudit.open(**source, workspace=workspace)

    def query(label: str) -> list[float]:
        return audit.scorecard(Filter(label=label)).detections(n=60)["score"].tolist()

    query(_OTHER_CLASS)  # warms it as FiftyOne is warmed, but leaves no answer to recall
    return {"seconds": seconds(lambda: query(_CLASS)), "scores": query(_CLASS)}


def _evaluate_and_export(source: Source) -> dict[str, float]:
    with scratch() as folder:
        start = time.perf_counter()
        audit = boxaudit.open(**source, workspace=folder / "workspace")
        ap = audit.metrics().ap
        audit.parts.evaluation.matches()
        evaluate = time.perf_counter() - start
        # Opened with the true boxes, it would export those too.
        photos = folder / "photos.json"
        photos.write_text(json.dumps(json.loads(source["data"].read_bytes()) | {"annotations": []}))
        found = boxaudit.open(**{**source, "data": photos}, workspace=folder / "found")
        export = seconds(lambda: found.export("coco", folder / "out", unreviewed=True))
        return {
            "evaluate": evaluate,
            "ap": ap,
            "export": export,
            "boxes": _exported(folder / "out"),
        }


def _exported(folder: Path) -> int:
    return len(json.loads((folder / "annotations.json").read_bytes())["annotations"])


def _agree(what: str, ours: object, theirs: object) -> None:
    if ours != theirs:
        raise RuntimeError(f"{what} differ, so the work is not the same: {ours} and {theirs}.")


def _faster(work: str, ours: float, theirs: float, target: int) -> Row:
    ratio = f"{theirs / ours:,.{int(theirs < 10 * ours)}f} times faster"
    return work, duration(ours), duration(theirs), ratio, f"{target} times"


if __name__ == "__main__":
    rows = (row for part in (opening, querying, evaluating) for row in part())
    print_table(rows, ("Work", "Boxaudit", "FiftyOne", "Ratio", "Target"))
