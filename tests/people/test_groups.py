"""Totems, similarity, the network and its cliques."""

from itertools import combinations

import numpy as np
import pytest
from sklearn.metrics.pairwise import cosine_similarity

from boxaudit.errors import InputError
from boxaudit.people import cliques, totems
from boxaudit.people.network import MOST_CLASSES, MOST_OWNERS
from boxaudit.people.similarity import block_order, likeness_to
from tests.builders import audit_of, make_dataset

BOX = (10, 10, 20, 20)


@pytest.fixture
def audit_with(tmp_path):
    """An audit in which owner `o{i}` shows class `c{j}` in `photos[i, j]` photos."""

    def make(photos):
        owners, classes = np.shape(photos)
        rows = [
            (f"o{i}/{n}", f"c{j}", BOX) for (i, j), k in np.ndenumerate(photos) for n in range(k)
        ]
        dataset = make_dataset(
            [(*row, 0.5) for row in rows],
            rows,
            images=[f"o{i}/0" for i in range(owners)],
            labels=[f"c{j}" for j in range(classes)],
        )
        return audit_of(dataset, tmp_path)

    return make


@pytest.mark.parametrize("size", [2, 3, 5, 12, 20])
def test_a_planted_totem_beats_its_decoys(audit_with, size):
    rng = np.random.default_rng(size)
    photos = np.zeros((30, 12), int)
    others = rng.choice(np.setdiff1d(np.arange(1, 31), size), 8)
    for label, owners in enumerate([*others, size - 1, size + 1, size, size]):
        photos[rng.choice(30, owners, replace=False), label] = rng.integers(4, 9, owners)
    photos[photos[:, 10].argmax(), 10] = 1
    photos[:, 11] = photos[:, 11].clip(max=2)
    ranking = audit_with(photos).totems(size, "truth")
    assert ranking["label"][:2].tolist() == ["c11", "c10"]
    assert ranking["owners"][0] == [f"o{i}" for i in np.flatnonzero(photos[:, 11])]
    assert ranking["reason"][1].startswith(f"Exactly {size} owners; 1 seen only once.")


def test_one_checked_photo_outweighs_any_number_of_unreviewed_ones(audit_with):
    audit = audit_with([[40, 1], [40, 1]])
    assert audit.totems(2, "detections")["label"].tolist() == ["c0", "c1"]
    audit.confirm(audit.detections.query("label == 'c1'")["id"])
    ranking = audit.totems(2, "detections")
    assert ranking["label"].tolist() == ["c1", "c0"]
    assert ranking["unreviewed_share"].tolist() == [0, 1]
    assert ranking["reason"][1].endswith("Rests on unreviewed detections alone.")


def test_near_misses_have_only_evidence_that_was_not_chosen(audit_with):
    audit = audit_with([[1], [1], [3], [0]])
    audit.confirm(audit.detections["id"][:1])
    people = audit.parts.people
    near = totems.near_misses(people.evidence("reviewed"), people.evidence("detections"), 0)
    assert near["owner"].tolist() == [2, 1]


@pytest.mark.parametrize("size", [0, -1, 2.5, "8"])
def test_a_bad_size_is_refused(audit_with, size):
    with pytest.raises(InputError, match="whole number"):
        audit_with([[1]]).totems(size)


@pytest.mark.parametrize("shape", [(0, 0), (3, 0), (3, 2)])
def test_nothing_at_all_gives_empty_answers(audit_with, shape):
    people = audit_with(np.zeros(shape, int)).parts.people
    assert people.totems().empty
    assert not people.similarity().to_numpy().any()
    assert cliques.find(people.network(), 2).table.empty


def test_similarity_is_the_cosine_and_an_empty_owner_is_like_nobody(audit_with):
    photos = np.random.default_rng(0).poisson(0.8, (9, 6))
    photos[4] = 0
    people, expected = audit_with(photos).parts.people, cosine_similarity(photos)
    np.testing.assert_allclose(people.similarity("truth"), expected)
    for owner in (0, 4):
        np.testing.assert_allclose(likeness_to(people.evidence("truth"), owner), expected[owner])


def test_a_table_of_too_many_pairs_is_refused(audit_with):
    with pytest.raises(InputError, match="5,000 owners at most"):
        audit_with(np.zeros((5_001, 1), int)).parts.people.similarity()


def test_block_order_puts_each_group_together_and_empty_rows_last():
    rng = np.random.default_rng(1)
    group = rng.permutation(np.repeat([0, 1, 2, 3], 5))
    counts = (np.eye(4)[group, :3] * 9 + rng.random((20, 3))) * (group < 3)[:, None]
    in_order = group[block_order(counts)]
    assert np.count_nonzero(np.diff(in_order)) == 3
    assert in_order[-1] == 3


@pytest.mark.parametrize(("size", "least"), [(1, 1), (2, 1), (3, 1), (4, 2), (5, 1), (11, 1)])
def test_cliques_equal_a_search_of_every_group(audit_with, size, least):
    has = np.random.default_rng(size).random((10, 8)) < 0.4
    found = cliques.find(
        audit_with(has * 1).parts.people.network(source="truth"), size, least=least
    )
    expected = {
        tuple(f"o{i}" for i in group): [f"c{j}" for j in np.flatnonzero(has[list(group)].all(0))]
        for group in combinations(range(10), size)
        if all((has[a] & has[b]).sum() >= least for a, b in combinations(group, 2))
    }
    assert (
        dict(zip(map(tuple, found.table["owners"]), found.table["shared"], strict=True)) == expected
    )
    assert found.complete
    kinds = found.table["shared"].map(tuple)
    assert kinds[: kinds.nunique()].is_unique
    assert kinds[: kinds.nunique()].map(len).is_monotonic_decreasing


def test_a_dense_graph_stops_at_the_bound_but_has_the_rare_group_first(audit_with):
    photos = np.ones((40, 2), int)
    photos[:32, 1] = 0
    found = cliques.find(audit_with(photos).parts.people.network(source="truth"), 8)
    assert not found.complete
    assert found.found <= cliques.BOUND
    assert found.table["owners"][0] == [f"o{i}" for i in range(32, 40)]


def test_common_classes_are_hidden_unless_chosen(audit_with):
    people = audit_with([[1, 1], [1, 1], [1, 0]]).parts.people
    network = people.network(source="truth", common=0.8)
    assert (network.label_names, network.is_partial) == (["c1"], False)
    assert network.shared.tolist() == [[0, 1, 0], [1, 0, 0], [0, 0, 0]]
    assert people.network(source="truth", common=0.8, label="c0").label_names == ["c0", "c1"]


def test_a_large_network_shows_the_best_classes_and_whatever_is_chosen(audit_with):
    audit = audit_with((np.random.default_rng(2).random((200, 90)) < 0.04) * 1)
    people, ranking = audit.parts.people, audit.totems(8, "truth")
    usual = people.network(source="truth")
    assert usual.is_partial
    assert len(usual.owners) == MOST_OWNERS
    assert len(usual.labels) <= MOST_CLASSES
    for totem in (ranking.iloc[0], ranking.iloc[-1]):
        network = people.network(source="truth", label=totem["label"])
        assert totem["label"] in network.label_names
        assert set(totem["owners"]) <= set(network.owner_names)
    stranger = min(set(audit.dataset.owners) - set(usual.owner_names))
    assert stranger in people.network(source="truth", owners=[stranger]).owner_names
    known = people.network(source="truth", owners=usual.owner_names[:2])
    assert known.owner_names == usual.owner_names
    with pytest.raises(InputError, match="no owner"):
        people.network(owners=["nobody"])
