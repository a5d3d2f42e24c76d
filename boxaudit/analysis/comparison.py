"""Two runs against the same truth: what changed by class, and the objects gained and lost."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from boxaudit.analysis.outcomes import Outcomes
from boxaudit.boxes import Ints, Mask


@dataclass(frozen=True, eq=False)
class Comparison:
    """From `first` to `second`, which are cut at the same score and class."""

    first: Outcomes
    second: Outcomes

    @cached_property
    def gained(self) -> Mask:
        """(truth,) found by the second run alone."""
        return self.first.unfound & ~self.second.unfound

    @cached_property
    def lost(self) -> Mask:
        """(truth,) found by the first run alone."""
        return self.second.unfound & ~self.first.unfound

    def by_class(self) -> pd.DataFrame:
        """label, first_ap, second_ap, change, gained, lost, first_false, second_false.

        A row for every class. AP is NaN where the class has no true box, or a run no scores.
        """
        scored = self.first.scored
        first, second = (side.scored.class_ap()[0] for side in (self.first, self.second))

        def counts(labels: Ints) -> Ints:
            return np.bincount(labels, minlength=len(scored.labels))

        return pd.DataFrame(
            {
                "label": scored.labels,
                "first_ap": first,
                "second_ap": second,
                "change": second - first,
                "gained": counts(scored.truth.label[self.gained]),
                "lost": counts(scored.truth.label[self.lost]),
                "first_false": counts(scored.run.label[self.first.false]),
                "second_false": counts(self.second.scored.run.label[self.second.false]),
            }
        )
