"""What the Audit page's charts compute."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import spearmanr

import boxaudit
from boxaudit.analysis import lasso
from boxaudit.analysis.clutter import Clutter, clutter_of
from boxaudit.analysis.correlation import spearman
from boxaudit.analysis.projection import project
from tests.builders import audit_of, make_dataset

ROWS = [
    ("1.jpg", "cat", (0, 0, 10, 10), 0.9),
    ("1.jpg", "cat", (40, 10, 10, 30), 0.2),
    ("2.jpg", "cat", (0, 0, 50, 50), 0.4),
    ("3.jpg", "cat", (0, 0, 20, 20), 0.5),
    ("3.jpg", "dog", (0, 0, 20, 20), 0.7),
]


@pytest.fixture
def audit(workspace):
    return audit_of(make_dataset(ROWS, images=["1.jpg", "2.jpg", "3.jpg", "4.jpg"]), workspace)


@given(st.lists(st.tuples(st.integers(0, 5), st.integers(0, 5)), min_size=4, max_size=30))
def test_spearman_equals_scipys_with_ties(pairs):
    x, y = np.array(pairs, float).T
    found = spearman(x, y)
    if np.ptp(x) and np.ptp(y):
        assert found.estimate == pytest.approx(spearmanr(x, y).statistic, abs=1e-12)
        assert found.low - 1e-9 <= found.estimate <= found.high + 1e-9
    else:
        assert np.isnan(found.estimate)


def test_the_interval_of_a_correlation_covers():
    samples = np.random.default_rng(0).multivariate_normal([0, 0], [[1, 0.5], [0.5, 1]], (400, 50))
    true = 6 / np.pi * np.arcsin(0.5 / 2)
    covered = [(c := spearman(*sample.T)).low <= true <= c.high for sample in samples]
    assert 0.92 <= np.mean(covered) <= 0.98


def test_clutter_worked_on_paper(audit):
    found = clutter_of(audit.dataset.detections, audit.dataset.sizes)
    np.testing.assert_allclose(found, [2 / 0.2, 1 / 0.25, 2 / 0.04, np.nan])


def test_the_projection_rises_falls_and_forgets_what_is_undone(audit):
    ids, cats = audit.detections["id"], audit.select(boxaudit.Filter(label="cat"))
    audit.reject(ids[1])
    audit.reject(ids[2])
    audit.undo()
    audit.relabel(ids[0], "dog")
    audit.confirm(ids[3])
    found = project(audit.state(), cats)
    assert found.eliminated.tolist() == [0, 1, 2]
    np.testing.assert_allclose(found.score, [0.5, 0.6, 0.45])
    assert (found.confirmed, found.seen) == (1, 3)


def test_a_photo_is_confirmed_by_one_detection_and_rejected_by_all(audit):
    ids = audit.detections["id"]
    audit.reject(ids[[1, 2]])
    audit.confirm(ids[3])
    wrong = np.array([0.25, 1, 1, 0, 0.5])
    table = audit.parts.shares.by_class(audit.state(), audit.select(), wrong)
    assert table.to_numpy().tolist() == [
        ["cat", 3, 1, 1, 1, 4, 0.25, 2.25],
        ["dog", 1, 0, 0, 1, 1, 0.5, 0.5],
    ]


def test_with_truth_false_positives_are_measured(workspace):
    audit = audit_of(make_dataset(ROWS, [("1.jpg", "cat", (0, 0, 10, 10))]), workspace)
    found = audit.false_positives()
    assert found.basis == "measured"
    assert found.table["false_detections"].tolist() == [3, 1]
    assert found.table["false_photos"].tolist() == [2, 1]


def test_a_lasso_takes_the_points_of_a_hollow_outline():
    x, y = np.random.default_rng(0).integers(-1, 5, (2, 500)) + 0.5
    found = lasso.inside(x, y, [0, 0, 4, 0, 4, 1, 1, 1, 1, 4, 0, 4])
    assert (found == ((x > 0) & (y > 0) & (x < 4) & (y < 4) & ((x < 1) | (y < 1)))).all()
    assert not lasso.inside(x, y, [0, 0, 1]).any()


def test_the_published_figures_of_vast(real_data):
    audit = boxaudit.open(real_data / "vast-mc2")
    everything = audit.select()
    table = audit.parts.sizes.by_class(everything).set_index("label")
    columns = ["detections", "score", "score_variance"]
    assert table.loc["eyeball", columns].tolist() == pytest.approx(
        [494, 0.35382, 0.00778], abs=5e-6
    )
    assert table.loc["canadaPencil", columns].tolist() == pytest.approx(
        [116, 0.30832, 0.00335], abs=5e-6
    )
    assert table.loc[["eyeball", "canadaPencil"], "size"].round(3).tolist() == [6.195, 33.847]
    clutter = Clutter.of(audit.dataset, everything)
    first = clutter.photo == audit.dataset.photo_row("Person1/Person1_1.jpg")
    assert (len(clutter.photo), len(table)) == (881, 22)
    assert [clutter.clutter[first][0], np.median(clutter.clutter)] == pytest.approx(
        [7.049, 8.343], abs=5e-4
    )
    correlations = (
        spearman(table["size"].to_numpy(), table["score"].to_numpy()),
        audit.parts.sizes.correlation(everything),
        clutter.correlation(),
    )
    assert [round(found.estimate, 2) for found in correlations] == [0.01, 0.08, 0.14]
