"""Logistic regression on the clues, which starts from their prior weights."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from boxaudit.analysis.estimates import Z95, Estimate
from boxaudit.boxes import Boxes, Floats, Ints, Mask
from boxaudit.learning.queueing.clues import BASE_DOUBT, CLASS, CLUES, Clues
from boxaudit.rows import blocks

_MOST_VERDICTS = 4000  # more would hardly move so few weights
_MOST_CLASSES = 100  # with log odds of their own
_ANCHOR_WEIGHT = 1e5
_MODEL_ERROR = 0.4  # standard deviation of the log odds, which no number of verdicts removes
_TELLING = 0.1  # log odds that a reason must be worth


@dataclass(frozen=True, eq=False)
class Model:
    """Its columns are the clues, then a constant, then one for each of `classes`."""

    clues: Clues
    label: Ints  # (detections,)
    classes: Ints
    weights: Floats
    covariance: Floats  # of the weights: Laplace's approximation

    @classmethod
    def fit(cls, clues: Clues, boxes: Boxes, evidence: Ints) -> Self:
        rows = np.flatnonzero(evidence)
        # Ids are hashes, so the lowest are a random sample on which all workers agree.
        rows = rows[np.argsort(boxes.id[rows])[:_MOST_VERDICTS]]
        judged, counts = np.unique(boxes.label[rows], return_counts=True)
        classes = judged[np.argsort(-counts, kind="stable")[:_MOST_CLASSES]]
        own = boxes.label[rows, None] == classes
        table = np.column_stack([*(c[rows] for c in clues.values()), np.ones(len(rows)), own])
        priors = [
            *(CLUES[name][:2] for name in clues),
            (0, BASE_DOUBT),
            *[CLASS[:2]] * len(classes),
        ]
        weights, doubts = np.array(priors, float).T
        if len(rows):
            weights = weights + doubts * _regress(
                table * doubts, table @ weights, evidence[rows] > 0
            )
        chance = expit(table @ weights)
        information = (table.T * (chance * (1 - chance))) @ table + np.diag(doubts**-2)
        return cls(clues, boxes.label, classes, weights, np.linalg.inv(information))

    def probabilities(self, *, cautious: bool = True) -> Floats:
        """(detections,) each one's chance of being real, were it not yet judged.

        A cautious one is averaged over the doubt in the weights. So a kind of detection that
        nobody has seen yet is never taken for surely wrong.
        """
        k, odds = len(self.clues) + 1, self._class_odds(self.label)
        root = np.linalg.cholesky(self.covariance[:k, :k]) * cautious
        matrix = np.column_stack([self.weights[:k], root]).T.astype(np.float32)
        for block in blocks(len(odds)):
            ones = np.ones_like(odds[block])
            products = matrix @ np.array([*(c[block] for c in self.clues.values()), ones])
            variance = np.einsum("kn,kn->n", products[1:], products[1:])
            odds[block] = _averaged(odds[block] + products[0], variance)
        return expit(odds.astype(float))

    def total(self, probabilities: Floats, mask: Mask) -> Estimate:
        """How many of the mask are real, with doubt from the weights, the model and chance."""
        n, expected = int(np.count_nonzero(mask)), float(probabilities @ mask)
        if not n:
            return Estimate(0, 0, 0)
        slope = (probabilities * (1 - probabilities) * mask).astype(np.float32)
        by_class = np.bincount(self.label, slope)
        gradient = np.r_[
            [slope @ c for c in self.clues.values()], slope.sum(), by_class[self.classes]
        ]
        share = expected / n
        spread = np.sqrt(gradient @ self.covariance @ gradient) / (expected * (1 - share))
        margin = Z95 * np.hypot(spread, _MODEL_ERROR) * np.array([-1, 1])
        shares = expit(np.log(share / (1 - share)) + margin)
        # Chance is independent of the rest, so the margins add as squares.
        below, above = np.hypot(n * shares - expected, Z95 * np.sqrt(n * shares * (1 - shares)))
        return Estimate(expected, float(expected - below), float(expected + above)).within(0, n)

    def reasons(self, rows: Ints, against: Mask) -> list[str]:
        """The words of the clues that speak most for each row, or against it."""
        worth = {CLASS.words: self._class_odds(self.label[rows])}
        for (name, column), weight in zip(self.clues.items(), self.weights, strict=False):
            prior, doubt, words = CLUES[name]
            # "High score" would be a lie where verdicts have shown that low ones are better.
            if weight * prior >= 0 or doubt > abs(prior):
                worth[words] = worth.get(words, 0) + weight * column[rows]
        texts = np.array([("Nothing against it", "Nothing for it"), *worth]).T[against.astype(int)]
        pull = np.column_stack(list(worth.values())) * np.where(against, -1, 1)[:, None]
        pull = np.column_stack([np.full(len(rows), _TELLING), pull]) * (texts != "")
        return texts[np.arange(len(rows)), pull.argmax(axis=1)].tolist()

    def _class_odds(self, labels: Ints) -> Floats:
        odds = np.zeros(self.label.max(initial=0) + 1, np.float32)
        odds[self.classes] = self.weights[len(self.clues) + 1 :]
        return odds.take(labels)


def expit(odds: Floats) -> Floats:
    """Chances from log odds, never exactly 0 or 1. SciPy's would slow the first paint."""
    return 1 / (1 + np.exp(-odds.clip(-30, 30)))


def _averaged(odds: Floats, variance: Floats) -> Floats:
    """The log odds of the mean chance, when the log odds are normal."""
    probit = np.abs(odds) / np.sqrt(1 + np.pi / 8 * variance)
    # The probit approximation makes a tiny chance far too large. There, the chance is log-normal.
    return np.copysign(np.maximum(probit, np.abs(odds) - variance / 2), odds)


def _regress(table: Floats, offset: Floats, real: Mask) -> Floats:
    """The likeliest weights under a standard normal prior, given log odds to start from."""
    from sklearn.linear_model import LogisticRegression

    # scikit-learn takes no offset. So it is a column, whose weight two heavy rows hold at 1.
    # They also supply both answers when every verdict so far is the same.
    anchor = np.r_[np.zeros(table.shape[1]), 1]
    shares = expit(np.array([-1.0, 1.0]))
    regression = LogisticRegression(solver="newton-cholesky", fit_intercept=False, tol=1e-8).fit(
        np.vstack([np.column_stack([table, offset]), anchor, anchor]),
        np.r_[real, False, True],
        np.r_[np.ones(len(real)), _ANCHOR_WEIGHT * shares],
    )
    return regression.coef_[0, :-1]
