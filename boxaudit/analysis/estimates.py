"""A total and its interval from a stratified random sample, and how to draw such a sample."""

from dataclasses import dataclass

import numpy as np

from boxaudit.boxes import Floats, Ints, Mask

Z95 = 1.959964
# Counts come in whole steps, so an interval built for 95% can cover less. This is 96%.
_Z_SAMPLED = 2.053749
_BISECTIONS = 40


@dataclass(frozen=True)
class Estimate:
    """A quantity with its 95% interval."""

    estimate: float
    low: float
    high: float

    def within(self, least: float, most: float) -> "Estimate":
        """Moved inside bounds that are certain.

        An estimate outside them keeps its margins, as cutting would leave a falsely exact one.
        """
        shift = float(np.clip(self.estimate, least, most)) - self.estimate
        low, high = self.low + min(shift, 0), self.high + max(shift, 0)
        return Estimate(self.estimate + shift, max(low, least), min(high, most))


def inclusion_probabilities(sizes: Ints, spreads: Floats, n: int) -> Floats:
    """(strata,) each member's chance of being among n drawn: as its stratum's spread, up to 1."""
    chance = np.ones(len(sizes))
    free = np.ones(len(sizes), bool)
    while (sizes[free] > 0).any():
        chance[free] = spreads[free] * (n - sizes[~free].sum()) / (sizes * spreads)[free].sum()
        if (chance <= 1).all():
            break
        free &= chance < 1
        chance[~free] = 1
    return chance


def systematic_sample(chance: Floats, n: int, random: np.random.Generator) -> Ints:
    """n positions, each drawn with its chance, evenly spaced along the list. Chances sum to n."""
    return np.searchsorted(np.cumsum(chance)[:-1], random.random() + np.arange(n), side="right")


def usable_prefix(answered: Mask) -> int:
    """How much of a sample in random order to use, given which of its members have an answer.

    Any start of the list is itself a random sample, but the answered members are not: people pick
    the easy ones. A longer start has less sampling error and more gaps; this balances the two.
    """
    length = np.arange(1, len(answered) + 1)
    width = 1 / np.sqrt(length) + np.cumsum(~answered) / length
    return int(np.argmin(np.r_[np.inf, np.where(answered, width, np.inf)]))


def stratified_total(sizes: Floats, rates: Floats, checks: Floats) -> Estimate:
    """The total of `sizes * rates`, with a score interval: Wilson's, for several strata.

    All are (strata,). `checks` are effective sample sizes, infinite for a stratum seen in full.
    Each limit takes its variance from the likeliest rates that would give that total, so a large
    stratum in which nothing was found still widens the interval.
    """
    total = float(sizes @ rates)
    open_ = np.isfinite(checks) & (sizes > 0)
    sizes, rates, checks = sizes[open_], rates[open_], checks[open_]
    return Estimate(
        total, total - _margin(sizes, 1 - rates, checks), total + _margin(sizes, rates, checks)
    )


def _margin(sizes: Floats, rates: Floats, checks: Floats) -> float:
    """How far above the estimate the total may lie, by bisection on the Lagrange multiplier."""
    if (rates >= 1).all():
        return 0.0
    low, high = -30.0, 30.0
    for _ in range(_BISECTIONS):
        middle = (low + high) / 2
        pull = np.exp(middle) * sizes / checks
        moved = (pull - 1 + np.sqrt((pull - 1) ** 2 + 4 * pull * rates)) / (2 * pull)
        margin = float(sizes @ (moved - rates))
        # The variance under the moved rates is margin / multiplier, so this is the score squared.
        low, high = (middle, high) if margin * np.exp(middle) < _Z_SAMPLED**2 else (low, middle)
    return margin
