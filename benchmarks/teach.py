"""Teach: the write-up's evaluation on the animals, and the speed of Update layout.

python -m benchmarks.teach [--speed]

Without `--speed` it also draws the four curves into docs/images/teach-curves.svg.
"""

import sys
from collections.abc import Iterator
from functools import partial

import numpy as np
import pandas as pd

import boxaudit
from benchmarks.crops import synthetic_crops
from benchmarks.inputs import REAL, ROOT, VAST, indexed
from benchmarks.measuring import duration, median_seconds, print_table
from benchmarks.teachers import after_labels, animal_task, learning_curve, plain_curve
from boxaudit.boxes import Floats
from boxaudit.learning.teaching.svm import teach
from dashboard.factory import create_site
from dashboard.figures.style import BLUE, GREY
from dashboard.pages.teach import teach_page

PLAIN = {"domestic": 0.53, "horns": 0.42, "hunter": 0.68, "water": 0.77}
SEEDS = range(100)
ROUNDS = 7  # eight animals have horns, and one must be left to test on
LABELS = 16
MANY = 100_000
CURVES = ROOT / "docs" / "images" / "teach-curves.svg"


def quality() -> None:
    curves, rows = {}, {}
    for column in PLAIN:
        table, answer = animal_task(REAL, column)
        curves[column] = [
            np.array([curve(table, answer, ROUNDS, seed) for seed in SEEDS])
            for curve in (learning_curve, plain_curve)
        ]
        picked = [
            np.mean([after_labels(table, answer, LABELS, seed, suggested=on) for seed in SEEDS])
            for on in (True, False)
        ]
        rows[column] = [*(curve[:, 4].mean() for curve in curves[column]), *picked]
    rows["mean"] = np.mean(list(rows.values()), axis=0).tolist()
    cells = [[name, *(f"{value:.3f}" for value in row)] for name, row in rows.items()]
    cells.append(["target", f"{np.mean(list(PLAIN.values())):.2f}", "", "0.85", ""])
    titles = "5 random pairs", "The same, plain SVM", "16 labels, 14 suggested", "16 at random"
    print_table(cells, ("F1", *titles))
    _draw(curves)


def _draw(curves: dict[str, list[Floats]]) -> None:
    import matplotlib as mpl
    from matplotlib.figure import Figure

    mpl.rcParams.update({"svg.fonttype": "none", "svg.hashsalt": "", "font.size": 9})
    figure, rounds = Figure((9, 2.5), layout="constrained"), np.arange(1, ROUNDS + 1)
    charts = figure.subplots(1, len(curves), sharey=True)
    for chart, (column, (ours, plain)) in zip(charts, curves.items(), strict=True):
        middle = np.percentile(ours, [25, 75], axis=0)
        chart.fill_between(rounds, *middle, color=BLUE, alpha=0.15, lw=0, label="middle half")
        chart.plot(rounds, ours.mean(axis=0), color=BLUE, label="Teach")
        chart.plot(rounds, plain.mean(axis=0), "--", color=GREY, label="plain SVM")
        chart.set(title=column, xlabel="rounds", xticks=rounds, ylim=(0, 1))
        chart.spines[["top", "right"]].set_visible(False)
    charts[0].set_ylabel("F1 on the unlabelled")
    charts[-1].legend(frameon=False, loc="lower right")
    CURVES.parent.mkdir(exist_ok=True)
    figure.savefig(CURVES, metadata=dict.fromkeys(("Date", "Creator", "Format", "Type")))


def speed() -> Iterator[list[str]]:
    random = np.random.default_rng(0)
    with indexed(VAST) as workspace:
        audit, file = boxaudit.open(**VAST, workspace=workspace), workspace / "many.parquet"
        frame = pd.DataFrame(random.standard_normal((MANY, 85))).add_prefix("column ")
        frame.to_parquet(file)
        site = create_site(audit, pages=[teach_page([file])])
        client, route = site.app.server.test_client(), f"/teach/layout?token={site.access.token}"
        work = [
            ("the 4,417 crops of vast-mc2", "crops", audit.detections["id"], "100 ms"),
            ("its 907 photos", "photos", audit.images["image"], "100 ms"),
            (f"{MANY:,} rows of 85 columns", "table", "Row " + frame.index.astype("str"), "500 ms"),
        ]
        for title, kind, keys, target in work:
            chosen = random.choice(keys[1:], 40, replace=False)
            labels = [(str(key), (-1) ** i) for i, key in enumerate(chosen)]
            ask = partial(client.post, route, json={"view": {"samples": kind}, "labels": labels})
            assert ask().get_json()["trained"]
            answer = duration(median_seconds(ask, 11))
            yield [f"Update layout, 40 labels, {title}: the server's answer", answer, target]
    samples, label = synthetic_crops(MANY)

    def update() -> None:
        lesson = teach(samples, {row: 1 if label[row] < 20 else -1 for row in range(40)})
        lesson.suggestions(5), lesson.useful(200), lesson.shares()

    title = f"Train, score and choose what to show, {MANY:,} synthetic crops"
    yield [title, duration(median_seconds(update)), "500 ms"]


if __name__ == "__main__":
    if "--speed" not in sys.argv:
        quality()
    print_table(speed())
