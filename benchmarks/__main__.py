"""Runs the timings, and rewrites their sections of docs/performance.md.

python -m benchmarks [TOPIC ...]
"""

import argparse
import os
import platform
import re
import subprocess
import sys
import time
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path

import psutil

from benchmarks.inputs import ROOT
from benchmarks.measuring import duration, kill_family, print_table
from benchmarks.screen import browser_page

# Each topic's heading, in the order of running. The page decides the order of reading.
TOPICS = {
    "pages": "The main job",
    "metrics": "Evaluation, beside hotcoco",
    "formats": "Reading and writing files",
    "queue": "Review queue",
    "finder": "Finder",
    "people": "People",
    "teach": "Teach",
    "browse": "Browse",
    "report": "Meeting and report",
    "peers": "Beside FiftyOne",
    "clicks": "Every click",
    "scale": "Five million detections",
    "indexing": "Indexing",
    "commands": "Commands and Python",
}
_PAGE = ROOT / "docs" / "performance.md"
_TOPIC_SECONDS = 1200  # a first run also makes and indexes its data
_PACKAGES = ("numpy", "pandas", "dash", "plotly", "pillow", "onnxruntime", "hotcoco")


def run(topic: str, limit: float) -> str:
    """Run a topic and write its section. If it fails, the rows that it did print are kept."""
    source = Path(__file__).with_name(f"{topic}.py")
    words = ["-m", f"benchmarks.{topic}", *["--speed"] * ("--speed" in source.read_text())]
    with subprocess.Popen([sys.executable, *words], cwd=ROOT, stdout=subprocess.PIPE) as process:
        try:
            output, _ = process.communicate(timeout=limit)
            outcome = "failed" if process.returncode else "done"
        except subprocess.TimeoutExpired as expired:
            kill_family(process.pid)
            output, outcome = expired.output or b"", "out of time"
    tables = output.decode().strip()
    print(tables, end="\n\n", flush=True)
    if len(tables.splitlines()) > 2:
        stopped = "" if outcome == "done" else " The run stopped early, so rows are missing."
        when = f"{datetime.now(UTC):%Y-%m-%d}"
        rewrite(TOPICS[topic], f"{tables}\n\n`python {' '.join(words)}`, {when}.{stopped}")
    return outcome


def rewrite(heading: str, body: str) -> None:
    """Replace what follows the marker in a section, and keep the prose before it."""
    section = rf"(^## {re.escape(heading)}\n.*?<!-- measured -->\n).*?(?=^## |\Z)"
    text = _PAGE.read_text("utf-8")
    text = re.sub(section, lambda m: f"{m[1]}\n{body}\n\n", text, count=1, flags=re.S | re.M)
    _PAGE.write_text(text.rstrip() + "\n", "utf-8")


def machine() -> str:
    processor = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    with browser_page() as page:
        chromium = page.context.browser.version
    memory = psutil.virtual_memory().total / 2**30
    return (
        f"{processor[1] if processor else platform.machine()}, {os.cpu_count()} cores, "
        f"{memory:.0f} GB, no GPU, {platform.system()}. The browser shares those cores.\n\n"
        f"Python {platform.python_version()}, Chromium {chromium}, "
        f"{', '.join(f'{name} {version(name)}' for name in _PACKAGES)}."
    )


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("topics", nargs="*", metavar="TOPIC", help=f"of: {', '.join(TOPICS)}")
    parser.add_argument("--minutes", type=float, default=240, help="stop after this long")
    options = parser.parse_args()
    if unknown := set(options.topics) - set(TOPICS):
        parser.error(f"there is no topic {min(unknown)}")
    deadline, results = time.monotonic() + 60 * options.minutes, []
    rewrite("Machine", machine())
    for topic in options.topics or TOPICS:
        print(f"## {TOPICS[topic]}\n", flush=True)
        start = time.monotonic()
        outcome = run(topic, min(_TOPIC_SECONDS, deadline - start))
        results.append((topic, outcome, duration(time.monotonic() - start)))
    print_table(results, ("Topic", "Outcome", "Took"))
    sys.exit(any(outcome != "done" for _, outcome, _ in results))


if __name__ == "__main__":
    main()
