"""Spearman's rank correlation, with its interval."""

import math
from dataclasses import dataclass

import numpy as np

from boxaudit.analysis.estimates import Z95, Estimate
from boxaudit.boxes import Floats, Ints

_STRENGTHS = ((0.2, "slightly"), (0.5, "somewhat"), (math.inf, "clearly"))


@dataclass(frozen=True)
class Correlation(Estimate):
    """NaN throughout with fewer than four pairs, or where a side does not vary."""

    n: int

    def sentence(self, more: str) -> str:
        """What was found of confidence. `more` names the high end, as in "Larger boxes"."""
        if math.isnan(self.estimate):
            return "Too few different values for a correlation."
        figures = f"ρ = {self.estimate:+.2f} ({self.low:+.2f} to {self.high:+.2f})"
        if self.low <= 0 <= self.high:
            return f"No clear relation: {figures}."
        strength = next(word for bound, word in _STRENGTHS if abs(self.estimate) < bound)
        return f"{more} score {strength} {'higher' if self.estimate > 0 else 'lower'}: {figures}."


def spearman(x: Floats, y: Floats) -> Correlation:
    """Of the pairs in which both are known."""
    known = ~(np.isnan(x) | np.isnan(y))
    return spearman_of_places(places(x[known]), places(y[known]))


def places(values: Floats) -> Ints:
    """Each value's position among the distinct values. Any subset ranks from these unsorted."""
    return np.unique(values, return_inverse=True)[1].astype(np.int32)


def spearman_of_places(x: Ints, y: Ints) -> Correlation:
    """The interval is Fisher's, with Bonett and Wright's standard error."""
    n = len(x)
    a, b = _centred_ranks(x), _centred_ranks(y)
    if n < 4 or not (scale := math.sqrt((a @ a) * (b @ b))):
        return Correlation(math.nan, math.nan, math.nan, n)
    rho = float(np.clip(a @ b / scale, -1, 1))
    z = math.atanh(rho * (1 - 1e-12))
    margin = Z95 * math.sqrt((1 + rho**2 / 2) / (n - 3))
    return Correlation(rho, math.tanh(z - margin), math.tanh(z + margin), n)


def _centred_ranks(place: Ints) -> Floats:
    ties = np.bincount(place)
    return (ties.cumsum() - (ties + len(place)) / 2).take(place)
