"""The commands and the Python calls, on a small and a large data set.

python -m benchmarks.commands
"""

import subprocess
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

import boxaudit
from benchmarks.inputs import ROOT, VAST_WITH_TRUTH, Source, arguments, indexed, scratch, synthetic
from benchmarks.measuring import duration, in_new_process, median_seconds, print_table, seconds

_FORMATS = ("coco", "yolo", "voc", "csv")


def command(*words: object) -> None:
    line = [sys.executable, "-m", "dashboard", *map(str, words)]
    subprocess.run(line, cwd=ROOT, check=True, stdout=subprocess.DEVNULL)


def commands(source: Source) -> dict[str, float]:
    """Seconds that each takes, Python's start included."""
    data = arguments(source)
    with scratch() as out, indexed(source) as workspace:
        new, old = f"--workspace={out / 'workspace'}", f"--workspace={workspace}"
        _review(boxaudit.open(**source, workspace=workspace))
        export = ["export", *data, old, "--unreviewed"]
        lines = {
            "`summary`, with no workspace": ["summary", *data, new],
            "`summary`, again": ["summary", *data, new],
            "`index`, with nothing new": ["index", *data, old],
            **{
                f"`export --format {name} --unreviewed`": [
                    *export,
                    "--format",
                    name,
                    "--out",
                    out / name,
                ]
                for name in _FORMATS
            },
            "`report`": ["report", *data, old, "--out", out / "report.html"],
            "`backup`": ["backup", *data, old, "--out", out / "backup"],
        }
        return {name: seconds(lambda line=line: command(*line)) for name, line in lines.items()}


def calls(source: Source, workspace: Path) -> dict[str, float]:
    """Seconds that each takes in one session on an indexed workspace, in this order."""
    times: dict[str, float] = {}

    def time(name: str, work: Callable[[], object]) -> None:
        times[name] = seconds(work)

    audit = boxaudit.open(**source, workspace=workspace)
    time("`boxaudit.open`, again", lambda: boxaudit.open(**source, workspace=workspace))
    time("`detections`", lambda: audit.detections)
    ids, label = audit.detections["id"], audit.detections["label"].mode()[0]
    image = audit.images["image"].iloc[0]
    steps = {
        "`metrics()`": audit.metrics,
        "`false_positives()`": audit.false_positives,
        "`reject`, 24 ids": lambda: audit.reject(ids[:24]),
        "`confirm`, 24 ids": lambda: audit.confirm(ids[24:48]),
        "`add`": lambda: audit.add(image, label, (1, 1, 20, 20)),
        "`mark_done`": lambda: audit.mark_done(image),
        "`undo()`": audit.undo,
        "`queue(24)`": lambda: audit.queue(24),
        "`queue(24, label)`": lambda: audit.queue(24, label),
        "`find(label, 12)`": lambda: audit.find(label, 12),
        "`spot_check(50)`": lambda: audit.spot_check(50, seed=0),
        "`precision()`": audit.precision,
        '`totems(source="detections")`': lambda: audit.totems(source="detections"),
        "`reject`, a tenth of all": lambda: audit.reject(ids[48::10]),
    }
    for name, work in steps.items():
        time(name, work)
    return times


def _review(audit: boxaudit.Audit) -> None:
    ids = audit.detections["id"].sample(400, random_state=0)
    audit.confirm(ids[:100])
    audit.reject(ids[100:])


def _calls_apart(source: Source) -> dict[str, float]:
    with indexed(source) as workspace:
        return in_new_process(calls, source, workspace)


def _side_by_side(measure: Callable[[Source], dict[str, float]]) -> Iterator[tuple[str, ...]]:
    small, large = measure(VAST_WITH_TRUTH), measure(synthetic())
    return ((name, duration(small[name]), duration(large[name])) for name in small)


if __name__ == "__main__":
    print_table(
        [("`boxaudit --help`", duration(median_seconds(lambda: command("--help"))), "300 ms")]
    )
    sets = ("`vast-mc2` with truth", "500,000 detections")
    print_table(_side_by_side(commands), ("Command", *sets))
    print_table(_side_by_side(_calls_apart), ("Python", *sets))
