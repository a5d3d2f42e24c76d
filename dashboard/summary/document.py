"""The summary as JSON. It always has the same keys; what cannot be known is null."""

from dataclasses import asdict
from typing import Any

import msgspec
import numpy as np
import pandas as pd

from boxaudit.analysis.scorecard import Scorecard
from boxaudit.analysis.scores import calibration_error
from boxaudit.audit import Audit
from boxaudit.review.facts import VERDICT_NAMES, Verdict
from boxaudit.review.filter import Filter

_LISTED_MISTAKES = 100


def as_json(audit: Audit, score: float) -> bytes:
    """UTF-8, whatever the terminal's encoding."""
    card = scorecard(audit, score)
    document = {
        "name": audit.dataset.name,
        "understood": audit.dataset.understood,
        **totals(audit),
        "labels": audit.labels,
        "detections_by_class": detections_by_class(audit),
        "estimated_precision": estimated_precision(audit),
        "metrics": card.metrics() if card and card.has_scores else None,
        "evaluation": card and _evaluation(card),
        "problems": audit.problems,
    }
    return msgspec.json.format(msgspec.json.encode(document, enc_hook=_plain))


def scorecard(audit: Audit, score: float) -> Scorecard | None:
    return audit.scorecard(Filter(score=score)) if audit.parts.evaluation.available() else None


def totals(audit: Audit) -> dict[str, Any]:
    dataset, state = audit.dataset, audit.state()
    verdicts = np.bincount(state.verdict, minlength=len(VERDICT_NAMES)).tolist()
    return {
        "photos": len(dataset.photos),
        "detections": len(dataset.detections),
        "truth": None if state.truth is None else len(state.truth),
        "classes": len(state.labels),
        "owners": len(dataset.owners),
        "review": dict(zip(VERDICT_NAMES, verdicts, strict=True)) | {"done": int(state.done.sum())},
    }


def detections_by_class(audit: Audit) -> pd.DataFrame:
    """label, detections, photos, mean_score, confirmed, rejected; the commonest class first."""
    boxes, state = audit.dataset.detections, audit.state()
    columns = {
        "photo": boxes.photo,
        "score": boxes.score,
        "confirmed": state.verdict == Verdict.CONFIRMED.value,
        "rejected": state.verdict == Verdict.REJECTED.value,
    }
    table = (
        pd.DataFrame(columns)
        .groupby(boxes.label)
        .agg(
            detections=("photo", "size"),
            photos=("photo", "nunique"),
            mean_score=("score", "mean"),
            confirmed=("confirmed", "sum"),
            rejected=("rejected", "sum"),
        )
    )
    table.insert(0, "label", [state.labels[position] for position in table.index])
    return table.sort_values("detections", ascending=False, kind="stable")


def estimated_precision(audit: Audit) -> dict[str, Any] | None:
    """From a spot check, if one has been reviewed."""
    if not audit.state().evidence.any():
        return None
    precision = audit.precision()
    return asdict(precision) if precision.checks else None


def _evaluation(card: Scorecard) -> dict[str, Any]:
    mistakes = None if card.state.truth is None else card.mistakes()
    return {
        "against": "done photos" if card.state.truth is None else "truth",
        "photos": card.photos,
        "score": card.score,
        **dict(zip(("true", "false", "unfound"), card.outcomes.counts(), strict=True)),
        **card.rates()._asdict(),
        **dict(zip(("threshold", "best_f1"), card.best_threshold(), strict=True)),
        "classes": card.classes(),
        "errors": card.errors(),
        "confusions": card.confusions(),
        "calibration": card.calibration(),
        "calibration_error": calibration_error(card.calibration()),
        "slices": card.slices(),
        "mistake_count": None if mistakes is None else len(mistakes),
        "mistakes": None if mistakes is None else mistakes[:_LISTED_MISTAKES],
        "other_runs": [_other_run(card, run) for run in card.rivals],
    }


def _other_run(card: Scorecard, run: str) -> dict[str, Any]:
    compared = card.compared(run)
    scored = compared.second.scored
    return {
        "name": run,
        "metrics": scored.metrics() if scored.scorer.has_scores else None,
        "gained": compared.gained.sum(),
        "lost": compared.lost.sum(),
        "classes": card.changes(run),
    }


def _plain(value: pd.DataFrame | np.generic) -> Any:
    return value.to_dict("records") if isinstance(value, pd.DataFrame) else value.item()
