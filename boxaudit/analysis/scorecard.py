"""Every table of an evaluation, with names in place of positions.

The Metrics page, `boxaudit summary`, the report and notebooks all read one of these.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from boxaudit.analysis.class_table import class_table
from boxaudit.analysis.coco import Metrics
from boxaudit.analysis.comparison import Comparison
from boxaudit.analysis.confusion import Confusion
from boxaudit.analysis.gains import gains
from boxaudit.analysis.kinds import ERROR_NAMES, KIND_NAMES
from boxaudit.analysis.outcomes import Outcomes, Rates, rates
from boxaudit.analysis.scores import STEPS, ScoreTable, score_table
from boxaudit.analysis.scoring import Scored
from boxaudit.analysis.slices import Slicing, slicing
from boxaudit.analysis.suspects import suspects
from boxaudit.boxes import Ints
from boxaudit.errors import InputError
from boxaudit.review.state import State

FALSE_POSITIVE = "false positive"


@dataclass(frozen=True, eq=False)
class Scorecard:
    """The run under review against the truth, at a least score, for all classes or for one.

    AP, AR and gains are of all scores, as in COCO. All else is at IoU 0.5 and the least score.
    """

    state: State
    outcomes: Outcomes
    _scored_run: Callable[[str], Scored]

    @property
    def scored(self) -> Scored:
        return self.outcomes.scored

    @property
    def score(self) -> float:
        return self.outcomes.score

    @property
    def label(self) -> str | None:
        position = self.outcomes.label
        return None if position is None else self.scored.labels[position]

    @property
    def has_scores(self) -> bool:
        """Without them there is no AP, curve or threshold."""
        return self.scored.scorer.has_scores

    @property
    def photos(self) -> int:
        """How many are evaluated."""
        return int(np.count_nonzero(self.scored.scorer.photos))

    @property
    def rivals(self) -> list[str]:
        """The names of the other runs."""
        return list(self.state.dataset.runs)[1:]

    def metrics(self) -> Metrics:
        """The 12 COCO numbers."""
        return self.scored.metrics(self.outcomes.label)

    def rates(self) -> Rates:
        """Precision, recall and F1."""
        return rates(*self.outcomes.counts())

    def classes(self) -> pd.DataFrame:
        """Every class, weakest first, whichever is chosen. See `class_table`."""
        return self.scored.memo(class_table, self.score).copy()

    def errors(self) -> pd.DataFrame:
        """error, count, gain: TIDE's six, by the AP50 that mending each would gain."""
        gain = self.scored.memo(gains).of(self.outcomes.label) if self.has_scores else {}
        counts = self.outcomes.errors()
        table = pd.DataFrame(
            [(name, counts[name], gain.get(name, np.nan)) for name in ERROR_NAMES],
            columns=["error", "count", "gain"],
        )
        return table.sort_values(["gain", "count"], ascending=False, ignore_index=True)

    def detections(self, kind: str = FALSE_POSITIVE, n: int | None = None) -> pd.DataFrame:
        """The first n of a kind, highest score first. `kind` is also any of `KIND_NAMES`.

        id, image, label, score, x, y, width, height, kind, and truth_id and iou of the true box
        that it matched or that explains its error (-1 and 0 if none does).
        """
        if kind not in (kinds := (FALSE_POSITIVE, *KIND_NAMES[1:])):
            raise InputError(f"A kind of detection is one of: {', '.join(kinds)}.")
        outcomes, matches = self.outcomes, self.scored.matches
        mask = outcomes.false if kind == FALSE_POSITIVE else outcomes.of_kind(kind)
        rows = outcomes.surest(mask)[:n]
        return self._named(rows, matches.truth_row[rows]).assign(
            kind=pd.Index(KIND_NAMES).take(matches.kind[rows]), iou=matches.overlap[rows]
        )

    def confusions(self) -> pd.DataFrame:
        """true, detected, count of each cell, fullest first. A missing name is the background."""
        cells = self.confusion.cells()
        if (label := self.outcomes.label) is not None:
            cells = cells[(cells["true"] == label) | (cells["detected"] == label)]
        names = pd.Index([*self.scored.labels, None], dtype="str")
        named = cells.assign(true=names.take(cells["true"]), detected=names.take(cells["detected"]))
        return named.sort_values("count", ascending=False, kind="stable", ignore_index=True)

    def thresholds(self) -> pd.DataFrame:
        """score, precision, recall, f1 at each least score from 0 to 1."""
        return pd.DataFrame({"score": STEPS, **self._scores.sweep(self.outcomes.label)._asdict()})

    def best_threshold(self) -> tuple[float, float]:
        """The least score with the best F1, and that F1. NaN if there is none."""
        return self._scores.best(self.outcomes.label) if self.has_scores else (np.nan, np.nan)

    def calibration(self) -> pd.DataFrame:
        """Precision in each tenth of the scores. See `ScoreTable.calibration`."""
        table = self._scores.calibration(self.outcomes.label, self.score)
        return table if self.has_scores else table[:0]

    def slices(self) -> pd.DataFrame:
        """F1 by size, clutter and owner, surely weakest first. See `Slicing.table`."""
        return self.slicing.table(self.outcomes)

    def mistakes(self) -> pd.DataFrame:
        """Likely mistakes in the truth, likeliest first, each as the detection that disagrees.

        id, image, label, score, x, y, width, height, truth_id, truth_label, mistake, suspicion.
        """
        found, truth = self.suspects, self.scored.truth
        box = found["truth_row"].to_numpy()
        names = pd.Index([*self.scored.labels, None], dtype="str")
        return self._named(found["row"].to_numpy(), box).assign(
            truth_label=names.take(np.append(truth.label, -1)[box]),
            mistake=found["mistake"].to_numpy(),
            suspicion=found["suspicion"].to_numpy(),
        )

    def changes(self, run: str | None = None) -> pd.DataFrame:
        """Every class from this run to another, largest change first. See `Comparison.by_class`."""
        sides = self.scored, self.compared(run).second.scored
        table = Comparison(*(Outcomes(side, self.score) for side in sides)).by_class()
        table = table[self.scored.positives + table["first_false"] + table["second_false"] > 0]
        return table.sort_values("change", key=np.abs, ascending=False, kind="stable")

    def compared(self, run: str | None = None) -> Comparison:
        """From this run to another: by default, the second that was given."""
        if not self.rivals:
            raise InputError("There is one run only. Pass --predictions twice to compare two.")
        other = self._scored_run(self.rivals[0] if run is None else run)
        return Comparison(self.outcomes, other.memo(Outcomes, self.score, self.outcomes.label))

    @property
    def confusion(self) -> Confusion:
        return self.scored.memo(Confusion.of, self.score)

    @property
    def slicing(self) -> Slicing:
        return self.scored.memo(slicing)

    @cached_property
    def suspects(self) -> pd.DataFrame:
        """`mistakes` as rows. A swapped label belongs to both of its classes."""
        found = suspects(self.state, self.scored)
        row, box = found["row"].to_numpy(), found["truth_row"].to_numpy()
        shown = self.outcomes.kept[row] | np.append(self.outcomes.objects, False)[box]
        return found[shown & self.outcomes.passing[row]]

    @property
    def _scores(self) -> ScoreTable:
        return self.scored.memo(score_table)

    def _named(self, rows: Ints, truth_rows: Ints) -> pd.DataFrame:
        scored = self.scored
        table = scored.run[rows].frame(self.state.dataset.photos["image"], scored.labels)
        return table.assign(truth_id=np.append(scored.truth.id, -1)[truth_rows])
