"""Evaluation beside hotcoco, the Metrics page's requests, and the search for mistakes in the truth.

python -m benchmarks.metrics [--speed] [--photos 5000] [--cpu]

Each timing runs in a new process, after its imports. `--cpu` counts processor time, for a busy
machine; it flatters Boxaudit, which uses one core where hotcoco uses all.
"""

import argparse
import contextlib
import io
import resource
import statistics
import tempfile
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import astuple, replace
from multiprocessing import get_context
from pathlib import Path
from typing import Any

import numpy as np

import boxaudit
from benchmarks.synthetic import Files, write_coco
from boxaudit.analysis import evaluation  # noqa: F401  (imported before the clock starts)
from boxaudit.analysis.suspects import MISPLACED, NO_BOX, SWAPPED
from boxaudit.audit import Audit, Filter, Parts
from boxaudit.boxes import iou
from boxaudit.review.review import Review, Reviewer
from boxaudit.workspace import Workspace

Row = tuple[str, str, str]
Clock = Callable[[], float]

PPE = Path(__file__).parents[2] / "shared" / "data" / "ppe-yolo"
_RUNS = 3
_EDITS = 9
_PLANTED = 30  # of each kind of mistake
_PANELS = ("metric-numbers", "metric-classes", "metric-errors", "metric-details", "grid")
_VIEWS: tuple[dict[str, str], ...] = (
    {"tab": "curves", "pick": "outcome", "of": "false"},
    {"tab": "confusion", "pick": "confused", "of": "0,1"},
    {"tab": "threshold", "pick": "coco", "of": "ap75"},
    {"tab": "calibration", "pick": "scores", "of": "0.0"},
    {"tab": "slices", "pick": "slice", "of": "errors:size:small"},
    {"tab": "truth", "pick": "mistake"},
)


def speed(folder: Path, photos: int, clock: Clock) -> Iterator[Row]:
    files = _apart(write_coco, folder / "data", photos, owners=40)
    runs: list[list[dict[str, Any]]] = [[], [], []]
    for run in range(_RUNS):
        workspace = folder / f"workspace{run}"
        for results, work in zip(runs, (_hotcoco, _first_time, _again), strict=True):
            results.append(_apart(work, files, workspace, clock))
    peer, first, again = (
        {name: np.median([run[name] for run in results], axis=0) for name in results[0]}
        for results in runs
    )

    def beside(ours: float, theirs: float, faster: bool = True) -> str:
        ratio = f"{theirs / ours:.1f} times faster" if faster else f"{ours / theirs:.2f} times"
        return f"{_ms(ours)}; hotcoco {_ms(theirs)}; {ratio}"

    yield "Load, and the 12 numbers", beside(first["all"], peer["all"], False), "1.5 times at most"
    yield "Open again, with the 12 numbers", beside(again["all"], peer["all"]), "2 times faster"
    yield "The 12 numbers after an edit", beside(again["edit"], peer["evaluate"]), "10 times faster"
    yield "Peak memory", f"{first['memory']:.0f} MB; hotcoco {peer['memory']:.0f} MB", "600 MB"
    difference = np.abs(first["numbers"] - peer["numbers"]).max()
    yield "Largest difference from hotcoco's numbers", f"{difference:.0e}", "1e-09"
    yield "Every detection's error kind, once", _ms(first["kinds"]), ""
    yield "First 60 false positives of a class, just opened", _ms(again["first false"]), "63 ms"
    yield "The same, of another class", _ms(again["false"]), "63 ms"
    yield from _apart(_page, files, workspace, clock)


def quality(folder: Path) -> Iterator[Row]:
    """Spoil true boxes of ppe-yolo, and see how high the spoilt ones rank among the suspects."""
    dataset = boxaudit.open(PPE, workspace=folder / "ppe").dataset
    assert dataset.truth is not None
    truth, shares = dataset.truth, []
    for seed in range(5):
        rng = np.random.default_rng(seed)
        rows = rng.choice(len(truth), (3, _PLANTED), replace=False)
        dropped, swapped, shifted = rows
        label, xywh, classes = truth.label.copy(), truth.xywh.copy(), len(dataset.labels)
        label[swapped] = (label[swapped] + rng.integers(1, classes, _PLANTED)) % classes
        xywh[shifted, :2] += xywh[shifted, 2:] * rng.choice([-0.3, 0.3], (_PLANTED, 2))
        kept = np.delete(np.arange(len(truth)), dropped)
        spoilt = replace(truth, label=label, xywh=xywh)[kept]
        changed = replace(dataset, truth=spoilt, signature="", truth_ids=())
        audit = Audit(Parts(Review(changed, Workspace(folder / "spoilt"))), Reviewer("benchmark"))
        found = audit.scorecard().suspects
        suspect, planted = dataset.detections[found["row"].to_numpy()], truth[rows.ravel()]
        hit = (
            (suspect.photo[:, None] == planted.photo)
            & (suspect.label[:, None] == planted.label)
            & (iou(suspect.xywh[:, None], planted.xywh) >= 0.5)
        )
        named = found["mistake"].to_numpy()[:, None] == np.repeat(
            [NO_BOX, SWAPPED, MISPLACED], _PLANTED
        )
        listed = hit.any(axis=0)
        first = hit[:50].any(axis=1).mean()
        shares.append([len(found), first, listed.mean(), (hit & named).any(axis=0)[listed].mean()])
    length, first, listed, named = np.mean(shares, axis=0)
    planting = f"ppe-yolo with {3 * _PLANTED} planted mistakes"
    yield f"{planting}: planted ones among the first 50 suspects", f"{first:.0%}", ""
    yield f"{planting}: listed, among {length:.0f} suspects", f"{listed:.0%}", ""
    yield f"{planting}: of those, the kind is right", f"{named:.0%}", ""


def _hotcoco(files: Files, _: Path, clock: Clock) -> dict[str, Any]:
    from hotcoco import COCO, COCOeval

    def evaluate() -> Any:
        result = COCOeval(truth, found, "bbox")
        result.evaluate()
        result.accumulate()
        result.summarize()
        return result.stats

    with contextlib.redirect_stdout(io.StringIO()):
        start = clock()
        truth = COCO(str(files.truth))
        found = truth.load_res(str(files.results))
        numbers = evaluate()
        seconds, memory = clock() - start, _megabytes()
        again = _timed(evaluate, clock)
    return {"all": seconds, "evaluate": again, "numbers": list(numbers), "memory": memory}


def _first_time(files: Files, workspace: Path, clock: Clock) -> dict[str, Any]:
    start = clock()
    audit = _open(files, workspace)
    numbers = astuple(audit.metrics())
    seconds = clock() - start
    kinds = _timed(audit.parts.evaluation.matches, clock)
    return {"all": seconds, "numbers": numbers, "kinds": kinds, "memory": _megabytes()}


def _again(files: Files, workspace: Path, clock: Clock) -> dict[str, Any]:
    start = clock()
    audit = _open(files, workspace)
    audit.metrics()
    seconds = clock() - start
    false = [
        _timed(lambda label=label: audit.scorecard(Filter(label=label)).detections(n=60), clock)
        for label in audit.labels[:6]
    ]
    edits = []
    for _ in _edits(audit):
        edits.append(_timed(audit.metrics, clock))
    return {
        "all": seconds,
        "first false": false[0],
        "false": statistics.median(false[1:]),
        "edit": statistics.median(edits),
    }


def _page(files: Files, workspace: Path, clock: Clock) -> list[Row]:
    """Every request of every tab and pick, as a filter is changed and as the truth is edited."""
    from dashboard.factory import create_site
    from dashboard.pages.metrics import PAGE

    audit = _open(files, workspace)
    site = create_site(audit, pages=[PAGE])
    client = site.app.server.test_client()
    headers = {"Authorization": f"Bearer {site.access.token}"}
    (store,) = site.drawings
    largest = 0

    def requests(view: dict[str, str]) -> list[float]:
        chart = {
            "output": "metric-chart.figure",
            "outputs": {"id": "metric-chart", "property": "figure"},
            "inputs": [{"id": store, "property": "data", "value": view}],
        }
        posts = {f"fragment/{name}": view for name in _PANELS} | {"_dash-update-component": chart}
        return [_timed(lambda post=post: send(*post), clock) for post in posts.items()]

    def send(path: str, body: dict[str, Any]) -> None:
        nonlocal largest
        response = client.post(f"/{path}", json=body, headers=headers)
        assert response.status_code in (200, 204), response.text
        largest = max(largest, len(response.data))

    for view in _VIEWS:
        requests(view)
    labels, owners = audit.labels, audit.dataset.owners
    clicks = {
        "tab or number": [requests(view) for view in _VIEWS],
        "class": [requests(view | {"label": labels[i]}) for i, view in enumerate(_VIEWS)],
        "score": [requests(view | {"score": f"0.0{i + 1}"}) for i, view in enumerate(_VIEWS)],
        "owner": [requests(view | {"owner": owners[i]}) for i, view in enumerate(_VIEWS)],
        "edit of the truth": [
            requests(view) for _, view in zip(_edits(audit), _VIEWS, strict=False)
        ],
    }
    rows = [
        (
            f"Metrics page, another {name}: slowest request",
            f"{_ms(np.max(times))}; all panels together {_ms(np.median(np.sum(times, axis=1)))}",
            "100 ms",
        )
        for name, times in clicks.items()
    ]
    return [*rows, ("Metrics page: largest response", f"{largest / 1e3:.0f} KB", "500 KB")]


def _edits(audit: Audit) -> Iterator[None]:
    """Move one true box at each step. They are drawn at random, so most are of common classes."""
    truth = audit.state().truth
    assert truth is not None
    for row in np.random.default_rng(0).choice(len(truth), _EDITS):
        audit.move(int(truth.id[row]), truth.xywh[row] + 1)
        yield


def _open(files: Files, workspace: Path) -> Audit:
    return boxaudit.open(files.truth, predictions=files.results, workspace=workspace)


def _apart(work: Callable[..., Any], *args: Any, **options: Any) -> Any:
    with ProcessPoolExecutor(1, get_context("spawn")) as pool:
        return pool.submit(work, *args, **options).result()


def _timed(work: Callable[[], Any], clock: Clock) -> float:
    start = clock()
    work()
    return clock() - start


def _megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def _ms(seconds: float) -> str:
    return f"{seconds * 1000:,.0f} ms"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--speed", action="store_true", help="only the timings")
    parser.add_argument("--photos", type=int, default=5_000, help="with 100 detections each")
    parser.add_argument("--cpu", action="store_true", help="count processor time")
    options = parser.parse_args()
    clock = time.process_time if options.cpu else time.perf_counter
    with tempfile.TemporaryDirectory() as folder:
        rows = list(speed(Path(folder), options.photos, clock))
        if not options.speed and PPE.is_dir():
            rows += quality(Path(folder))
    print(f"| Work, {100 * options.photos:,} detections | Measured | Target |\n|---|---|---|")
    for row in rows:
        print(f"| {' | '.join(row)} |")


if __name__ == "__main__":
    main()
