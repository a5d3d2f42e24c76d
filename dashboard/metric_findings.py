"""What an evaluation found, in sentences for the Metrics page, the summary and the report."""

import math

import numpy as np

from boxaudit.analysis.comparison import Comparison
from boxaudit.analysis.scorecard import Scorecard
from boxaudit.analysis.scores import calibration_error
from boxaudit.wording import count, percent

NO_SCORES = "The detections have no scores. Save them with scores to see this."
NOTHING = "Nothing to count here. Lower the score, or clear the filter."

COCO_NAMES = {
    "ap": ("AP", "Average precision, over IoU 0.5 to 0.95"),
    "ap50": ("AP50", "Average precision at IoU 0.5"),
    "ap75": ("AP75", "Average precision at IoU 0.75"),
    "ap_small": ("AP small", "AP of objects under 32 × 32 pixels"),
    "ap_medium": ("AP medium", "AP of objects from 32 × 32 to 96 × 96 pixels"),
    "ap_large": ("AP large", "AP of objects over 96 × 96 pixels"),
    "ar1": ("AR1", "Average recall with 1 detection of a class in a photo"),
    "ar10": ("AR10", "Average recall with 10 detections of a class in a photo"),
    "ar100": ("AR100", "Average recall with 100 detections of a class in a photo"),
    "ar_small": ("AR small", "AR100 of objects under 32 × 32 pixels"),
    "ar_medium": ("AR medium", "AR100 of objects from 32 × 32 to 96 × 96 pixels"),
    "ar_large": ("AR large", "AR100 of objects over 96 × 96 pixels"),
}

ERROR_MEANINGS = {
    "wrong class": "on an object, under another name",
    "misplaced": "the right class, at IoU 0.1 to 0.5",
    "wrong and misplaced": "near an object of another class",
    "duplicate": "on an object already found",
    "background": "where the truth has nothing",
    "missed": "an object with no detection near",
}

_FEW_OBJECTS = 100  # below this, a share's 95% interval can be wider than 10 points each way
_WELL_CALIBRATED = 0.05
_TRUSTED_F1 = 0.7


def decimal(value: float, digits: int = 3, *, signed: bool = False) -> str:
    """A number such as AP, or a dash where it is undefined."""
    return "–" if math.isnan(value) else f"{value:{'+' if signed else ''}z.{digits}f}"


def basis(card: Scorecard) -> str:
    """What the run is measured against."""
    dataset, objects = card.state.dataset, int(card.outcomes.objects.sum())
    if dataset.truth is not None:
        boxes = count(objects, f"true {card.label} box" if card.label else "true box")
        edited = ", as corrected" if card.state.truth_revision else ""
        return f"Against {boxes} in {count(card.photos, 'photo')}{edited}."
    done = f"{card.photos:,} of {count(len(dataset.photos), 'photo')} marked done"
    caution = "too few to trust" if objects < _FEW_OBJECTS else "they may not be typical"
    return f"No truth was given. Against the {done}, with {count(objects, 'box')}: {caution}."


def classes(card: Scorecard) -> str:
    table = card.classes()
    table = table[table["objects"] > 0]
    if table.empty:
        return "There is no true box in these photos."
    column, name = ("ap", "AP") if card.has_scores else ("f1", "F1")
    worst, best = table.iloc[0], table.iloc[-1]
    if (failed := int((table[column] == 0).sum())) > 1:
        absent = np.count_nonzero(table["true"] + table["false"] == 0)
        why = f" The detector never names {absent:,} of them." if absent and not card.score else ""
        return f"{failed:,} of {len(table):,} classes have {name} 0.{why}"
    figure = f"{name} {decimal(worst[column])} on {count(worst['objects'], 'object')}"
    if worst[column] == best[column]:
        return f"{worst['label']}: {figure}." if len(table) == 1 else "No class is the weakest."
    return f"Weakest: {worst['label']}, {figure}. Best: {best['label']}, {decimal(best[column])}."


def errors(card: Scorecard) -> str:
    table = card.errors()
    top = table.iloc[0]
    if top["gain"] > 0:
        found = (
            f"Mending “{top['error']}” would gain most: {decimal(top['gain'], signed=True)} AP50."
        )
    elif top["count"]:
        found = f"The commonest error is “{top['error']}”: {top['count']:,}."
    else:
        found = "No error at IoU 0.5."
    if card.has_scores and (loose := (m := card.metrics()).ap50 - m.ap75) > top["gain"]:
        found += f" Loose boxes cost {decimal(loose)} at IoU 0.75."
    return found


def curves(card: Scorecard) -> str:
    if not card.has_scores:
        return NO_SCORES
    metrics, recall = card.metrics(), card.thresholds()["recall"].iloc[0]
    if math.isnan(metrics.ap):
        return NOTHING
    return (
        f"AP50 is {decimal(metrics.ap50)} and AP75 {decimal(metrics.ap75)}. "
        f"At best, {percent(recall)} of the objects are found."
    )


def thresholds(card: Scorecard) -> str:
    score, f1 = card.best_threshold()
    if math.isnan(score):
        return "No threshold helps: nothing is found." if card.has_scores else NO_SCORES
    best = card.thresholds().set_index("score").loc[score]
    return (
        f"F1 is best from score {score:.2f}: {decimal(f1)}, with precision "
        f"{percent(best['precision'])} and recall {percent(best['recall'])}."
    )


def calibration(card: Scorecard) -> str:
    table = card.calibration()
    if table.empty:
        return NOTHING if card.has_scores else NO_SCORES
    gap = table["precision"] - table["score"]
    # The lowest scores are usually the most numerous, so the mean alone would hide the rest.
    certain = (table["score"] - table["high"]).clip(lower=table["low"] - table["score"])
    error = f"Calibration error {decimal(calibration_error(table))}."
    if certain.max() < _WELL_CALIBRATED:
        return f"{error} No range of scores is clearly off."
    worst = table.iloc[certain.argmax()]
    way = "too modest" if gap.iloc[certain.argmax()] > 0 else "too sure"
    return (
        f"{error} Scores near {worst['score']:.2f} are {way}: "
        f"{percent(worst['precision'])} are right."
    )


def confusion(card: Scorecard) -> str:
    cells = card.confusions()
    swaps = cells[cells["true"] != cells["detected"]].dropna()
    if swaps.empty:
        return NOTHING if cells.empty else "No object is taken for another class."
    true, detected, n = swaps.iloc[0]
    return f"Most often, {true} is taken for {detected}: {count(n, 'time')}."


def slices(card: Scorecard) -> str:
    table, overall = card.slices(), float(card.rates().f1)
    if table.empty:
        return "Nothing to slice by: the objects are alike in size, clutter and owner."
    worst = table.iloc[0]
    if not worst["high"] < overall:
        return f"No slice is clearly below the overall F1 of {decimal(overall, 2)}."
    return (
        f"Clearly weakest: {slice_name(worst['by'], worst['slice'])}. "
        f"F1 {decimal(worst['f1'], 2)} against {decimal(overall, 2)} overall."
    )


def slice_name(by: str, name: str) -> str:
    return {"size": f"{name} objects", "clutter": f"clutter, {name}"}.get(by, f"owner {name}")


def mistakes(card: Scorecard) -> str:
    if not card.has_scores:
        return NO_SCORES
    counts = card.suspects["mistake"].value_counts()
    found = ", ".join(count(n, str(name)) for name, n in counts.items() if n)
    if not found:
        return "No confident detection disputes the truth."
    weak = not card.best_threshold()[1] >= _TRUSTED_F1
    return f"Worth a look: {found}." + " This detector is often wrong: doubt it first." * weak


def comparison(card: Scorecard, compared: Comparison) -> str:
    other = compared.second.scored
    gained, lost = (np.count_nonzero(mask) for mask in (compared.gained, compared.lost))
    objects = f"gains {count(gained, 'object')} and loses {lost:,}."
    if not (card.has_scores and other.scorer.has_scores):
        return f"“{other.scorer.name}” {objects}"
    before, after = card.metrics().ap, other.metrics(card.outcomes.label).ap
    change = decimal(after - before, signed=True)
    return f"“{other.scorer.name}” has AP {decimal(after)} ({change}), {objects}"
