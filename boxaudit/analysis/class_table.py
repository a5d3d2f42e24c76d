"""Each class's figures in one table."""

import numpy as np
import pandas as pd

from boxaudit.analysis.outcomes import Outcomes, rates
from boxaudit.analysis.scores import score_table
from boxaudit.analysis.scoring import Scored


def class_table(scored: Scored, score: float = 0.0) -> pd.DataFrame:
    """label, objects, ap, ap50, true, false, unfound, precision, recall, f1, threshold, best_f1.

    Lowest AP first; the index is the class's position. Counts and rates are those at `score`.
    Classes with neither a true box nor a false positive are left out.
    """
    classes = len(scored.labels)
    counts = Outcomes(scored, score).tallied(scored.run.label, scored.truth.label, classes)
    suggested = np.where(scored.scorer.has_scores, scored.memo(score_table).best_by_class(), np.nan)
    table = pd.DataFrame(
        {
            "label": scored.labels,
            "objects": scored.positives,
            **dict(zip(("ap", "ap50"), scored.class_ap(), strict=True)),
            **dict(zip(("true", "false", "unfound"), counts, strict=True)),
            **rates(*counts)._asdict(),
            **dict(zip(("threshold", "best_f1"), suggested, strict=True)),
        }
    )
    order = np.lexsort((-scored.positives, table["f1"], table["ap"]))
    return table.iloc[order[counts.sum(axis=0)[order] > 0]]
