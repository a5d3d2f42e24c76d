import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import binomtest

from boxaudit.analysis import estimates
from boxaudit.analysis.estimates import Estimate


@pytest.mark.parametrize(("found", "checks"), [(0, 1), (0, 40), (3, 40), (20, 40), (40, 40)])
def test_one_stratum_gives_wilsons_interval(found, checks):
    total = estimates.stratified_total(*np.array([[1000], [found / checks], [checks]]))
    wilson = binomtest(found, checks).proportion_ci(0.96, method="wilson")
    assert total.estimate == pytest.approx(1000 * found / checks)
    assert (total.low, total.high) == pytest.approx(1000 * np.array(wilson), abs=1e-3)


def test_large_samples_give_the_textbook_interval():
    sizes, rates, checks = np.array([[5e6, 1e6], [0.1, 0.6], [4e4, 3e4]])
    total = estimates.stratified_total(sizes, rates, checks)
    margin = 2.054 * np.sqrt(np.sum(sizes**2 * rates * (1 - rates) / checks))
    assert (total.high - total.low) / 2 == pytest.approx(margin, rel=1e-3)


def test_a_stratum_seen_in_full_adds_no_doubt():
    alone = estimates.stratified_total(*np.array([[100], [0.2], [10]]))
    both = estimates.stratified_total(*np.array([[100, 50], [0.2, 0.5], [10, np.inf]]))
    assert (both.low, both.high) == pytest.approx((alone.low + 25, alone.high + 25))


def test_a_large_stratum_with_nothing_found_still_widens_the_interval():
    total = estimates.stratified_total(*np.array([[10_000, 50], [0, 0.5], [20, 25]]))
    assert total.high > 1000


@given(
    st.lists(st.tuples(st.integers(0, 50), st.floats(0.01, 1)), min_size=1, max_size=5),
    st.floats(0, 1),
)
def test_inclusion_probabilities_add_up_to_the_sample(strata, share):
    sizes, spreads = map(np.array, zip((1, 0.5), *strata, strict=True))
    n = max(1, round(share * sizes.sum()))
    chance = estimates.inclusion_probabilities(sizes, spreads, n)
    assert sizes @ chance == pytest.approx(n)
    assert ((chance > 0) & (chance <= 1))[sizes > 0].all()


def test_a_systematic_sample_draws_each_with_its_chance():
    chance, random = np.array([1, 0.1, 0.1, 0.5, 0.9, 0.4]), np.random.default_rng(0)
    samples = np.array([estimates.systematic_sample(chance, 3, random) for _ in range(4000)])
    assert (np.diff(samples) > 0).all()
    assert np.bincount(samples.ravel()) / 4000 == pytest.approx(chance, abs=0.025)


@pytest.mark.parametrize(
    ("answered", "used"),
    [("", 0), ("...", 0), ("xxx", 3), ("xxxx......x", 4), ("x" * 30 + "." + "x" * 30, 61)],
)
def test_the_usable_start_of_a_sample(answered, used):
    assert estimates.usable_prefix(np.array([mark == "x" for mark in answered], bool)) == used


def test_an_estimate_moved_inside_certain_bounds_keeps_a_margin():
    assert Estimate(5, 2, 9).within(3, 8) == Estimate(5, 3, 8)
    assert Estimate(5, 2, 9).within(10, 100) == Estimate(10, 10, 14)
