"""How good the detector is: the metrics where there is truth, and the precision estimate."""

import math
from dataclasses import asdict

import numpy as np

from boxaudit.analysis.scorecard import Scorecard
from boxaudit.audit import Audit
from boxaudit.wording import count, percent
from dashboard import metric_findings as findings
from dashboard.figures import calibration, confusion, curves, thresholds
from dashboard.metric_findings import decimal
from dashboard.report.section import Chart, Section, section


def accuracy(audit: Audit, card: Scorecard | None) -> Section:
    precision = audit.precision()
    estimated = not math.isnan(precision.estimate)
    has_truth = card is not None and audit.dataset.truth is not None
    about_precision = _precision(audit) if estimated or not has_truth else ""
    measured = [_measured(card), findings.errors(card)] if card else []
    return section(
        "accuracy",
        "Accuracy",
        [sentence for sentence in (about_precision, *measured) if sentence],
        precision=precision if estimated else None,
        about_precision=about_precision,
        card=card,
        findings=findings,
        numbers=asdict(card.metrics()) if card and card.has_scores else {},
        charts=_charts(card) if card else [],
        confusion=card
        and Chart("Confusion", findings.confusion(card), confusion.figure(card, most=20)),
    )


def _precision(audit: Audit) -> str:
    found, evidence = audit.precision(), audit.state().evidence
    if not len(evidence):
        return "There are no predictions to measure."
    if evidence.all():
        return f"Every detection has been looked at: {percent(found.estimate, 1)} are real."
    if found.checks:
        return (
            f"The detector's precision is about {percent(found.estimate, 1)}, with a 95% interval "
            f"of {percent(found.low, 1)} to {percent(found.high, 1)}, "
            f"from {count(found.checks, 'random check')}."
        )
    advice = "The detector's precision is not known yet: a spot check would estimate it."
    if not (seen := int(np.count_nonzero(evidence))):
        return advice
    return (
        f"Of {count(seen, 'detection')} looked at, {percent((evidence > 0).sum() / seen)} were "
        f"real, but they were no random sample. {advice}"
    )


def _measured(card: Scorecard) -> str:
    precision, recall, _ = (percent(float(rate), 1) for rate in card.rates())
    rates = f"Of all detections {precision} are right, and they find {recall} of the objects."
    if not card.has_scores:
        return f"{findings.basis(card)} {rates}"
    metrics = card.metrics()
    average = f"AP is {decimal(metrics.ap)} and AP50 {decimal(metrics.ap50)}."
    return f"{findings.basis(card)} {average} {rates} {findings.thresholds(card)}"


def _charts(card: Scorecard) -> list[Chart]:
    if not card.has_scores:
        return []
    return [
        Chart("Precision against recall", findings.curves(card), curves.figure(card)),
        Chart("The best threshold", findings.thresholds(card), thresholds.figure(card)),
        Chart("Calibration", findings.calibration(card), calibration.figure(card)),
    ]
