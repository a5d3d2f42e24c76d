import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.cluster.hierarchy import linkage, to_tree

from boxaudit.learning.browsing.covers import find_covers
from boxaudit.learning.browsing.trees import cluster, group


def leaf_sets(tree):
    """Every node's leaves, from the parent links alone."""
    sets = [set() for _ in tree.parent]
    for leaf in range(len(tree.order)):
        node = leaf
        while node >= 0:
            sets[node].add(leaf)
            node = tree.parent[node]
    return sets


def random_trees(n, rng):
    paths = rng.integers(-1, 3, (n, 3))
    return {
        "exact": cluster(rng.random((n, 3), np.float32)),
        "split": cluster(rng.integers(0, 3, (n, 2)).astype(np.float32), exact=4),
        "grouped": group(paths, rng.permutation(n)),
    }


@given(st.integers(1, 40), st.integers(0, 10_000))
def test_a_nodes_run_is_what_lies_beneath_it(n, seed):
    for tree in random_trees(n, np.random.default_rng(seed)).values():
        assert (tree.parent == -1).sum() == 1
        for node, leaves in enumerate(leaf_sets(tree)):
            assert sorted(tree.leaves(node)) == sorted(leaves)
            assert sorted(tree.children(node)) == np.flatnonzero(tree.parent == node).tolist()


def test_a_small_tree_is_wards():
    vectors = np.random.default_rng(0).normal(size=(30, 5)).astype(np.float32)
    expected = {frozenset(n.pre_order()) for n in to_tree(linkage(vectors, "ward"), rd=True)[1]}
    assert set(map(frozenset, leaf_sets(cluster(vectors)))) == expected


def test_splitting_keeps_clear_clusters_whole():
    rng = np.random.default_rng(0)
    blob = rng.integers(0, 8, 600)
    vectors = (rng.normal(size=(8, 16))[blob] * 20 + rng.normal(size=(600, 16))).astype(np.float32)
    nodes = leaf_sets(cluster(vectors, exact=100))
    assert all(set(np.flatnonzero(blob == one)) in nodes for one in range(8))


def test_equal_samples_make_no_long_chain():
    tree = cluster(np.ones((1000, 4), np.float32), exact=400)
    assert max(len(tree.above(np.array([leaf]))) for leaf in range(0, 1000, 20)) < 40


def test_groups_are_the_paths_that_begin_alike():
    paths = np.array([[0, 1], [1, -1], [0, 1], [-1, 0], [0, 2], [-1, 0]])
    inner = leaf_sets(group(paths, np.arange(6)))[6:]
    assert sorted(map(sorted, inner)) == [[0, 1, 2, 3, 4, 5], [0, 2], [0, 2, 4], [1], [4]]


@given(st.integers(1, 30), st.integers(0, 10_000), st.floats(0, 0.6))
def test_each_choice_is_the_best_that_brute_force_finds(n, seed, negative_share):
    rng = np.random.default_rng(seed)
    trees, luck = random_trees(n, rng), rng.random(n)
    positives, negatives = np.flatnonzero(luck > 0.65), np.flatnonzero(luck < negative_share)
    nodes = {name: leaf_sets(tree) for name, tree in trees.items()}
    left = set(positives)

    def merit(leaves):
        return len(leaves & left), -len(leaves - set(positives))

    for cover in find_covers(trees, positives, negatives):
        for offer in cover.offers:
            clean = [leaves for leaves in nodes[offer.tree] if leaves.isdisjoint(negatives)]
            offered = nodes[offer.tree][offer.node]
            assert offered in clean
            assert merit(offered) == max(map(merit, clean)) == (offer.positives, -offer.unlabelled)
        chosen = nodes[cover.best.tree][cover.best.node]
        assert {offer.tree for offer in cover.offers} == set(trees)
        assert merit(chosen) == max((o.positives, -o.unlabelled) for o in cover.offers)
        assert chosen & left
        left -= chosen
    assert not left


@pytest.mark.parametrize(("positives", "winner"), [([0, 1], "colour"), ([0, 2], "shape")])
def test_the_tree_that_fits_the_examples_wins(positives, winner):
    trees = {
        "colour": group(np.array([[0], [0], [1], [1], [0]]), np.arange(5)),
        "shape": group(np.array([[0], [1], [0], [1], [0]]), np.arange(5)),
    }
    (cover,) = find_covers(trees, np.array(positives), np.array([3]))
    assert (cover.best.tree, cover.best.positives, cover.best.unlabelled) == (winner, 2, 1)
