"""Searches on made-up crops, where one kind of feature knows the class and the rest are noise."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from boxaudit.learning.browsing import trees
from boxaudit.learning.browsing.forest import Forest
from boxaudit.learning.browsing.likeness import TreeLikeness
from boxaudit.learning.browsing.matches import match
from boxaudit.learning.browsing.search import Search
from boxaudit.learning.pictures import Pictures, compact

KINDS = ("backbone", "colour", "texture")
N = 400
CLASS = np.arange(N) % 10


def forest_where(telling):
    rng, rows = np.random.default_rng(0), np.arange(N)
    vectors = {kind: rng.normal(size=(N, 20)).astype(np.float32) for kind in KINDS}
    vectors[telling] += 2 * rng.normal(size=(10, 20))[CLASS]
    arrays = compact(lambda kind, rows: vectors[kind][rows], KINDS, rows)
    stored = arrays["stored"], arrays["step"], KINDS, arrays["group"]
    samples = Pictures(pd.Index(rows), *stored, "crops", rows, rows, "crops", "1")
    return Forest.of(samples, {k: trees.cluster(samples.directions(rows, k)) for k in KINDS}, {})


@pytest.fixture(scope="module")
def forest():
    return forest_where("colour")


def search(forest, positives=(0, 10, 20, 30), negatives=(1, 2), among=None):
    among = np.ones(N, bool) if among is None else among
    return Search(forest, np.array(positives, int), np.array(negatives, int), among)


@pytest.mark.parametrize("telling", KINDS)
def test_the_kind_that_explains_the_examples_wins_without_being_named(telling):
    found = search(forest_where(telling))
    assert [cover.best.tree for cover in found.covers] == [telling]
    assert max(found.matches.trust, key=found.matches.trust.get) == telling
    assert (CLASS[found.results(20)] == 0).all()


def test_a_shortlist_finds_what_the_whole_ranking_does(forest):
    found, rows = search(forest), np.arange(40, N)
    whole, short = (match(forest, found.positives, found.negatives, rows, n).rows for n in (N, 120))
    assert len(short) <= 120
    assert whole[:20].tolist() == short[:20].tolist()


def test_a_negative_pushes_its_like_down(forest):
    def place_of_ones(negatives):
        return np.flatnonzero(CLASS[search(forest, negatives=negatives).results(N)] == 1).mean()

    assert place_of_ones([1, 11]) > place_of_ones([2, 12]) + 50


def test_nothing_marked_or_filtered_out_is_offered(forest):
    found = search(forest, among=np.arange(N) < 200)
    offered = set(range(200)) - {0, 10, 20, 30, 1, 2}
    assert set(found.results(N)) == set(found.varied(N)) == offered
    assert not len(search(forest, positives=()).results(5))


def test_a_varied_selection_has_one_of_each_class(forest):
    only_colour = forest.samples.step * (forest.samples.group == 1)
    samples = Pictures(**vars(forest.samples) | {"step": only_colour})
    assert sorted(CLASS[samples.varied(np.arange(N), 10)]) == list(range(10))


def test_a_node_is_shown_by_one_of_each_of_its_clusters(forest):
    shown = forest.representatives("colour", forest.trees["colour"].order, 10)
    assert sorted(CLASS[shown]) == list(range(10))


@given(st.integers(0, N - 1), st.sampled_from(KINDS), st.floats(0.02, 1))
def test_levels_widen_and_each_shows_only_what_it_adds(forest, leaf, name, share):
    among = np.random.default_rng(leaf).random(N) < share
    found, tree = search(forest, [leaf], [(leaf + 1) % N], among), forest.trees[name]
    first, *wider = found.levels(name, leaf, 4, 6)
    assert first.shown.tolist() == [leaf]
    inside = {leaf}
    for level in wider:
        leaves = set(tree.leaves(level.node))
        assert inside < leaves
        assert (level.size, level.negatives) == (len(leaves), (leaf + 1) % N in leaves)
        assert 0 < len(level.shown) <= 6
        assert set(level.shown) <= (leaves - inside) & set(np.flatnonzero(among))
        assert level.branch is None or set(tree.leaves(level.branch)) <= leaves - inside
        inside = leaves


def test_up_ends_at_the_root_and_down_at_the_positive(forest):
    found, tree, node = search(forest, [7], []), forest.trees["colour"], 7
    while (above := found.up("colour", node, 4)) is not None:
        node = above
    assert tree.size(node) == N
    while (below := found.down("colour", node)) is not None:
        assert 2 * tree.size(below) <= tree.size(node)
        node = below
    assert node == 7


@given(st.integers(2, 30), st.integers(0, 10_000))
def test_likeness_in_a_tree_is_set_by_the_smallest_node_that_holds_both(n, seed):
    rng = np.random.default_rng(seed)
    tree = trees.cluster(rng.random((n, 3), np.float32))
    examples, rows = rng.permutation(n)[:5], np.arange(n)
    nodes = [set(tree.leaves(node)) for node in range(len(tree.parent))]
    smallest = [[min(len(s) for s in nodes if {a, b} <= s) for b in examples] for a in rows]
    expected = 1 - np.log(smallest) / np.log(n)
    likeness, weights = TreeLikeness.of(tree, examples), rng.normal(size=len(examples))
    np.testing.assert_allclose(likeness.between_examples(), expected[examples], atol=1e-5)
    np.testing.assert_allclose(likeness.summed(rows, weights), expected @ weights, atol=1e-5)
