"""Evaluation beside hotcoco, the Metrics page's requests, and the search for mistakes in the truth.

python -m benchmarks.metrics [--speed]

Each timing runs in a new process, after its imports. Peak memory is Linux's figure.
"""

import argparse
import contextlib
import io
import resource
import shutil
import statistics
import time
from collections.abc import Iterator
from dataclasses import astuple, replace
from pathlib import Path
from typing import Any

import numpy as np

import boxaudit
from benchmarks.inputs import REAL, Source, scratch, synthetic
from benchmarks.measuring import duration, in_new_process, print_table, seconds, size
from boxaudit.analysis import evaluation  # noqa: F401  (imported before the clock starts)
from boxaudit.analysis.suspects import MISPLACED, NO_BOX, SWAPPED
from boxaudit.audit import Audit, Filter
from boxaudit.boxes import iou
from boxaudit.formats import reading  # noqa: F401  (likewise)
from boxaudit.parts import Parts
from boxaudit.review.review import Review, Reviewer
from boxaudit.workspace import Workspace

Row = tuple[str, ...]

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


def speed(folder: Path) -> Iterator[Row]:
    source = in_new_process(synthetic)
    # hotcoco reads these two files and no photo.
    bare = {key: Path(shutil.copy(source[key], folder)) for key in ("data", "predictions")}
    works = (
        (_hotcoco, bare, "none"),
        (_first_time, bare, "bare"),
        (_first_time, source, "photos"),
        (_again, source, "photos"),
    )
    runs = [
        [in_new_process(work, files, folder / f".{name}{run}") for work, files, name in works]
        for run in range(_RUNS)
    ]
    peer, first, with_photos, again = (
        {name: np.median([run[name] for run in results], axis=0) for name in results[0]}
        for results in zip(*runs, strict=True)
    )

    def beside(ours: float, theirs: float, faster: bool = True) -> str:
        ratio = f"{theirs / ours:.1f} times faster" if faster else f"{ours / theirs:.2f} times"
        return f"{duration(ours)}; hotcoco {duration(theirs)}; {ratio}"

    yield "Load, and the 12 numbers", beside(first["all"], peer["all"], False), "1.5 times at most"
    yield (
        "The same, and check 5,000 photo files",
        beside(with_photos["all"], peer["all"], False),
        "",
    )
    yield "Open again, with the 12 numbers", beside(again["all"], peer["all"]), "2 times faster"
    yield "The 12 numbers after an edit", beside(again["edit"], peer["evaluate"]), "10 times faster"
    yield "Peak memory", f"{size(first['memory'])}; hotcoco {size(peer['memory'])}", "600 MB"
    difference = np.abs(first["numbers"] - peer["numbers"]).max()
    yield "Largest difference from hotcoco's numbers", f"{difference:.0e}", "1e-09"
    yield "Every detection's error kind, once", duration(first["kinds"]), ""
    yield (
        "First 60 false positives of a class, just opened",
        duration(again["first false"]),
        "63 ms",
    )
    yield "The same, of another class", duration(again["false"]), "63 ms"
    yield from in_new_process(_page, source, folder / ".photos0")


def quality(folder: Path) -> Iterator[Row]:
    """Spoil true boxes of ppe-yolo, and see how high the spoilt ones rank among the suspects."""
    dataset = boxaudit.open(REAL / "ppe-yolo", workspace=folder / "ppe").dataset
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
    yield "Planted ones among the first 50 suspects", f"{first:.0%}"
    yield f"Listed, among {length:.0f} suspects", f"{listed:.0%}"
    yield "Of those, the kind is right", f"{named:.0%}"


def _hotcoco(source: Source, _: Path) -> dict[str, Any]:
    from hotcoco import COCO, COCOeval

    def evaluate() -> Any:
        result = COCOeval(truth, found, "bbox")
        result.evaluate()
        result.accumulate()
        result.summarize()
        return result.stats

    with contextlib.redirect_stdout(io.StringIO()):
        start = time.perf_counter()
        truth = COCO(str(source["data"]))
        found = truth.load_res(str(source["predictions"]))
        numbers = evaluate()
        total, memory = time.perf_counter() - start, _peak_bytes()
        again = seconds(evaluate)
    return {"all": total, "evaluate": again, "numbers": list(numbers), "memory": memory}


def _first_time(source: Source, workspace: Path) -> dict[str, Any]:
    start = time.perf_counter()
    audit = boxaudit.open(**source, workspace=workspace)
    numbers = astuple(audit.metrics())
    total = time.perf_counter() - start
    kinds = seconds(audit.parts.evaluation.matches)
    return {"all": total, "numbers": numbers, "kinds": kinds, "memory": _peak_bytes()}


def _again(source: Source, workspace: Path) -> dict[str, Any]:
    start = time.perf_counter()
    audit = boxaudit.open(**source, workspace=workspace)
    audit.metrics()
    total = time.perf_counter() - start
    false = [
        seconds(lambda label=label: audit.scorecard(Filter(label=label)).detections(n=60))
        for label in audit.labels[:6]
    ]
    edits = [seconds(audit.metrics) for _ in _edits(audit)]
    return {
        "all": total,
        "first false": false[0],
        "false": statistics.median(false[1:]),
        "edit": statistics.median(edits),
    }


def _page(source: Source, workspace: Path) -> list[Row]:
    """Every request of every tab and pick, as a filter is changed and as the truth is edited."""
    from dashboard.factory import create_site
    from dashboard.pages.metrics import PAGE

    audit = boxaudit.open(**source, workspace=workspace)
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
        return [seconds(lambda post=post: send(*post)) for post in posts.items()]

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
            f"{duration(np.max(times))}; all panels {duration(np.median(np.sum(times, axis=1)))}",
            "100 ms",
        )
        for name, times in clicks.items()
    ]
    return [*rows, ("Metrics page: largest response", size(largest), "500 KB")]


def _edits(audit: Audit) -> Iterator[None]:
    """Move one true box at each step. They are drawn at random, so most are of common classes."""
    truth = audit.state().truth
    assert truth is not None
    for row in np.random.default_rng(0).choice(len(truth), _EDITS):
        audit.move(int(truth.id[row]), truth.xywh[row] + 1)
        yield


def _peak_bytes() -> int:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--speed", action="store_true", help="only the timings")
    options = parser.parse_args()
    with scratch() as folder:
        print_table(speed(folder), ("Work, 500,000 detections", "Measured", "Target"))
        if not options.speed:
            print_table(quality(folder), (f"ppe-yolo, {3 * _PLANTED} planted mistakes", "Measured"))


if __name__ == "__main__":
    main()
