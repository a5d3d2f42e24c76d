"""The log as tables for people: every change, and the decisions that no longer match the files."""

from typing import Any

import numpy as np
import pandas as pd

from boxaudit.boxes import XYWH
from boxaudit.review import facts
from boxaudit.review.log import Log
from boxaudit.review.state import State

_ABOUT = ["id", "image", "label", *XYWH, "verdict", "looked"]


def changes(log: Log) -> pd.DataFrame:
    """A row for each fact that a decision changed, oldest first."""
    history = log.history()[["number", "at", "who", "action", "summary"]]
    rows = [
        {"number": number, "kind": kind} | _describe(kind, key, value)
        for number, kind, key, value, *_ in log.changes_since(0)[1]
    ]
    table = pd.DataFrame(rows, columns=["number", "kind", *_ABOUT, "detail"])
    table = history.merge(table.astype({"number": "int64"}), how="left", on="number")
    return table.sort_values("number", kind="stable", ignore_index=True)


def unmatched(state: State) -> pd.DataFrame:
    """Decisions about a box or photo that the files no longer have. They stay in the log."""
    dataset, boxes = state.dataset, state.facts(facts.BOX)
    rows = []

    def add(fact: facts.Fact, image: str, label: str, what: str, cause: str) -> None:
        if dataset.photo_rows([image])[0] < 0:
            cause = "The photo is no longer in the data."
        if cause:
            rows.append((fact.decision, fact.at, fact.who, image, label, what, cause))

    ids = np.array(list(boxes), np.int64)
    truth = dataset.detections[:0] if dataset.truth is None else dataset.truth
    inherited = state.inherited
    for id in ids[(dataset.detections.rows_of(ids) < 0) & (truth.rows_of(ids) < 0)].tolist():
        fact = boxes[str(id)]
        record = fact.value
        if record.verdict == "unreviewed" or id in inherited:
            continue
        cause = {"detection": "The detection", "truth": "The true box"}.get(record.origin, "")
        cause = cause and f"{cause} is no longer in the files."
        if record.origin == "detection" and record.verdict == "confirmed":
            cause += " Its box is kept, and exported."
        what = "added" if record.origin == "added" else record.verdict
        add(fact, record.image, record.final_label, what, cause)
    for image, fact in state.facts(facts.DONE).items():
        add(fact, image, "", "done", "")
    for fact in state.facts(facts.DISMISSED).values():
        add(fact, fact.value[0], fact.value[1], "dismissed", "")
    return pd.DataFrame(
        sorted(rows), columns=["decision", "at", "who", "image", "label", "what", "reason"]
    )


def _describe(kind: str, key: str, value: str | None) -> dict[str, Any]:
    if kind != facts.BOX:
        return {
            "image": key if kind == facts.DONE else None,
            "detail": f"{key}: {value or 'removed'}",
        }
    if value is None:
        return {"id": key, "detail": "as it first was"}
    record = facts.decode(kind, value)
    about = (
        key,
        record.image,
        record.final_label,
        *record.final_box,
        record.verdict,
        record.looked,
    )
    return dict(zip(_ABOUT, about, strict=True)) | {"detail": record.origin}
