"""The AP50 that mending each kind of error would gain, as TIDE defines it.

Each kind is mended alone, from the same start, so the gains do not add up.
"""

from dataclasses import dataclass

import numpy as np

from boxaudit.analysis.coco import defined_mean, interpolated_precision, recall_steps
from boxaudit.analysis.kinds import ERROR_NAMES, Kind
from boxaudit.analysis.outcomes import Outcomes
from boxaudit.analysis.pairs import best_of_each, joined
from boxaudit.analysis.scoring import Scored
from boxaudit.boxes import Floats, Ints


@dataclass(frozen=True, eq=False)
class Gains:
    before: Floats  # (classes,) AP50
    after: Floats  # (errors, classes) AP50 with each of `ERROR_NAMES` mended

    def of(self, label: int | None = None) -> dict[str, float]:
        """The gain of each error, in the mean over classes or in one."""
        classes = slice(None) if label is None else slice(label, label + 1)
        after = np.array([defined_mean(row[classes]) for row in self.after])
        gain = np.maximum(after - defined_mean(self.before[classes]), 0)
        return dict(zip(ERROR_NAMES, gain.tolist(), strict=True))


def gains(scored: Scored) -> Gains:
    """Drop the errors of a kind; but the best that nearly finds an unfound true box finds it."""
    run, truth, ranking, matches = scored.run, scored.truth, scored.ranking, scored.matches
    kind = matches.kind.take(ranking.row)
    true = np.flatnonzero(kind == Kind.TRUE_POSITIVE.value)
    true_label = run.label[ranking.row[true]]
    counted = kind != Kind.IGNORED.value

    rows = np.flatnonzero(matches.nearly)
    rows = rows[matches.found_by[matches.truth_row[rows]] < 0]
    rows = rows[best_of_each(matches.truth_row[rows], run.score[rows])]

    def ap(dropped: Kind, positives: Ints) -> Floats:
        mended = rows[matches.kind[rows] == dropped]
        new_label = truth.label[matches.truth_row[mended]]
        label = np.concatenate([true_label, new_label])
        stop = np.concatenate([true + 1, ranking.stop(new_label, run.score[mended])])
        order = np.argsort(joined(label, stop), kind="stable")
        label, stop, new = label[order], stop[order], np.r_[0, (order >= len(true)).cumsum()]
        earlier = np.zeros(len(kind) + 1, np.int32)
        np.cumsum(counted & (kind != dropped.value), out=earlier[1:])
        seen = earlier[stop] - earlier[ranking.start(label)]
        seen += new[1:] - new[label.searchsorted(label)]
        precision = interpolated_precision(label, seen, recall_steps(positives))
        return np.where(scored.positives > 0, precision.mean(axis=1), np.nan)

    after = [ap(error, scored.positives) for error in Kind if error > Kind.IGNORED]
    classes = np.arange(len(scored.labels))
    left = scored.positives - np.bincount(truth.label[Outcomes(scored).missed], None, len(classes))
    # A class with no true box left and no detection has nothing to get wrong, and drops out.
    gone = (left == 0) & (ranking.start(classes) == ranking.start(classes + 1))
    after.append(np.where(gone, np.nan, ap(Kind.NOT_EVALUATED, left)))
    return Gains(scored.tally.ap[:, 0, 0], np.array(after))
