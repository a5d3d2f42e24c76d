"""The summary as plain text."""

import re
from collections.abc import Callable, Iterator
from dataclasses import asdict

import pandas as pd

from boxaudit.analysis.scorecard import Scorecard
from boxaudit.audit import Audit
from boxaudit.formats.annotations import Problem
from boxaudit.wording import count, percent
from dashboard import metric_findings as findings
from dashboard.metric_findings import decimal
from dashboard.summary import document

_MOST_CLASSES = 100
_MOST_PROBLEMS = 200
_FEW = 5  # slices and mistakes
_HEADINGS = {
    "label": "class",
    "ap": "AP",
    "ap50": "AP50",
    "first_ap": "first AP",
    "second_ap": "second AP",
    "f1": "F1",
    "unfound": "not found",
}
_FORMATS: dict[str, Callable[..., str]] = {"i": "{:,}".format, "f": decimal}  # by kind of column
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def as_text(audit: Audit, score: float) -> str:
    """Control characters in users' names are shown as escapes, so none steers the terminal."""
    lines = (_CONTROL.sub(lambda c: repr(c[0])[1:-1], line) for line in _lines(audit, score))
    return "\n".join(lines)


def _lines(audit: Audit, score: float) -> Iterator[str]:
    yield from _overview(audit)
    yield from _problems(audit.problems)
    if card := document.scorecard(audit, score):
        yield from _numbers(card)
        yield from _details(card)
    elif audit.dataset.runs:
        yield from _section("Detections by class")
        yield from _table(document.detections_by_class(audit), _MOST_CLASSES)
        yield from _section("No metrics: there is no truth. Pass --truth, or mark photos done.")
    else:
        yield from _section("No metrics: there are no predictions. Pass --predictions.")


def _overview(audit: Audit) -> Iterator[str]:
    totals = document.totals(audit)
    nouns = {
        "photos": "photo",
        "detections": "detection",
        "truth": "true box",
        "classes": "class",
        "owners": "owner",
    }
    counts = [
        count(totals[key], noun)
        for key, noun in nouns.items()
        if totals[key] or key == "detections"
    ]
    yield f"{audit.dataset.name}: {', '.join(counts)}, {count(len(audit.problems), 'problem')}"
    yield from (f"  {sentence}" for sentence in audit.dataset.understood)
    if audit.state().revision:
        review = totals["review"]
        yield (
            f"  Reviewed: {review['confirmed']:,} confirmed, {review['rejected']:,} rejected, "
            f"{count(review['done'], 'photo')} done."
        )
    if precision := document.estimated_precision(audit):
        estimate, low, high = (percent(precision[key]) for key in ("estimate", "low", "high"))
        checks = count(precision["checks"], "spot check")
        yield f"  Estimated precision: {estimate} ({low} to {high}), from {checks}."


def _problems(problems: pd.DataFrame) -> Iterator[str]:
    if problems.empty:
        return
    yield from _section("Problems: skipped or repaired")
    for row in problems[:_MOST_PROBLEMS].itertuples(index=False):
        yield f"  {Problem(*row)}"
    yield from _rest(len(problems) - _MOST_PROBLEMS)


def _numbers(card: Scorecard) -> Iterator[str]:
    numbers = []
    if card.has_scores:
        named = asdict(card.metrics()).items()
        cells = [
            f"{findings.COCO_NAMES[name][0]:<10}{decimal(value, 4):>6}" for name, value in named
        ]
        numbers = ["    ".join(cells[row::3]) for row in range(3)]
    yield from _section("COCO numbers", findings.basis(card), *numbers or [findings.NO_SCORES])
    true, false, unfound = card.outcomes.counts()
    precision, recall, f1 = (decimal(float(rate)) for rate in card.rates())
    yield from _section(
        f"From score {card.score:.2f}, at IoU 0.5" if card.has_scores else "At IoU 0.5",
        f"Precision {precision}, recall {recall}, F1 {f1}: "
        f"{true:,} true, {false:,} false, {unfound:,} not found.",
        *[findings.thresholds(card), findings.calibration(card)] * card.has_scores,
    )


def _details(card: Scorecard) -> Iterator[str]:
    yield from _section("Classes", findings.classes(card), findings.confusion(card))
    classes = card.classes().drop(columns=["true", "best_f1"])
    yield from _table(classes, _MOST_CLASSES, threshold="best score")
    yield from _section("Errors", findings.errors(card))
    yield from _table(card.errors(), gain="AP50 to gain")
    yield from _section("Weakest slices", findings.slices(card))
    yield from _table(card.slices()[:_FEW])
    if card.state.truth is not None and card.has_scores:
        yield from _section("Likely mistakes in the truth", findings.mistakes(card))
        mistakes = card.mistakes()[["mistake", "label", "truth_label", "suspicion", "image"]]
        yield from _table(mistakes[:_FEW], label="detector", truth_label="truth")
    for run in card.rivals:
        heading = f"From {card.scored.scorer.name} to {run}"
        yield from _section(heading, findings.comparison(card, card.compared(run)))
        yield from _table(card.changes(run), _MOST_CLASSES)


def _section(heading: str, *lines: str) -> Iterator[str]:
    yield from ("", heading, *(f"  {line}" for line in lines))


def _table(table: pd.DataFrame, most: int | None = None, **headings: str) -> Iterator[str]:
    """Names to the left and numbers to the right."""
    if table.empty:
        return
    columns = []
    for name, values in table[:most].items():
        heading = (_HEADINGS | headings).get(str(name), str(name).replace("_", " "))
        show = _FORMATS.get(values.dtype.kind)
        cells = [heading, *map(show or (lambda text: "–" if pd.isna(text) else text), values)]
        width = max(map(len, cells))
        columns.append([cell.rjust(width) if show else cell.ljust(width) for cell in cells])
    yield from (f"  {'  '.join(row)}".rstrip() for row in zip(*columns, strict=True))
    yield from _rest(len(table) - len(table[:most]))


def _rest(more: int) -> list[str]:
    return [f"  … and {more:,} more, which --json lists."] if more > 0 else []
