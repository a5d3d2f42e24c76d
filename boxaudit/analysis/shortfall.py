"""The boxes that keep one of the 12 COCO numbers below 1."""

from dataclasses import dataclass

import numpy as np

from boxaudit.analysis.matcher import LANES_PER_AREA, THRESHOLDS
from boxaudit.analysis.outcomes import Outcomes
from boxaudit.analysis.ranking import AREAS, MOST_DETECTIONS, in_ranges
from boxaudit.boxes import Mask


@dataclass(frozen=True)
class Rules:
    """How a number counts. One that is a mean over IoU thresholds has the lowest here."""

    area: str = "all"
    iou: float = 0.5
    most: int = MOST_DETECTIONS  # of a class in a photo


RULES = {
    "ap": Rules(),
    "ap50": Rules(),
    "ap75": Rules(iou=0.75),
    **{f"ap_{area}": Rules(area) for area in list(AREAS)[1:]},
    **{f"ar{most}": Rules(most=most) for most in (1, 10, 100)},
    **{f"ar_{area}": Rules(area) for area in list(AREAS)[1:]},
}
"""By the fields of `Metrics`."""


def false_under(outcomes: Outcomes, rules: Rules) -> Mask:
    """(detections,) the false positives under a number's area and IoU."""
    run, ranking, hits = outcomes.scored.run, outcomes.scored.ranking, outcomes.scored.hits
    area = list(AREAS).index(rules.area)
    lane = area * LANES_PER_AREA + int(np.abs(THRESHOLDS - rules.iou).argmin())
    counted = np.diff(ranking.sized[area]) > 0
    counted[hits.place[(hits.true | hits.ignored) >> lane & 1 > 0]] = False
    false = np.zeros(len(run), bool)
    false[ranking.row] = counted
    return false & outcomes.kept


def unfound_under(outcomes: Outcomes, rules: Rules) -> Mask:
    """(truth,) the false negatives at IoU 0.5, under a number's area and limit of detections."""
    truth, ranking, hits = outcomes.scored.truth, outcomes.scored.ranking, outcomes.scored.hits
    late = hits.truth_id[(hits.true & 1 > 0) & (ranking.turn[hits.place] >= rules.most)]
    unfound = outcomes.unfound.copy()
    unfound[truth.rows_of(late)] = True
    return unfound & outcomes.objects & in_ranges(truth.area)[list(AREAS).index(rules.area)]
