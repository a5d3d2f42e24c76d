"""Decisions, undo and redo, and what two reviewers do to each other."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from boxaudit import InputError, StaleEditError
from boxaudit.audit import Audit
from boxaudit.errors import ReadOnlyError
from boxaudit.review.review import Reviewer
from tests.builders import audit_of, make_dataset

ROWS = [
    ("a/1.jpg", "cat", (0, 0, 10, 10), 0.9),
    ("a/1.jpg", "dog", (20, 20, 30, 30), 0.5),
    ("b/2.jpg", "cat", (5, 5, 40, 40), 0.3),
]


@pytest.fixture
def audit(workspace):
    return audit_of(make_dataset(ROWS), workspace)


@pytest.fixture
def ids(audit):
    return audit.detections["id"].tolist()


def verdicts(audit):
    return "".join(verdict[0] for verdict in audit.detections["verdict"])


def test_verdicts_are_there_after_reopening_with_the_rows_in_another_order(audit, ids, workspace):
    audit.confirm(ids[0])
    audit.reject(ids[2])
    assert verdicts(audit_of(make_dataset(ROWS[::-1]), workspace)) == "ruc"


def test_a_correction_confirms_the_box_and_leaves_the_detection_as_it_was(audit, ids):
    before = audit.detections.drop(columns="verdict")
    audit.move(ids[0], (1, 2, 3, 4))
    audit.relabel(ids[0], "fox")
    assert audit.detections.drop(columns="verdict").equals(before)
    assert audit.reviewed[["label", "x", "y", "width", "height"]].to_numpy().tolist() == [
        ["fox", 1, 2, 3, 4]
    ]
    assert audit.labels == ["cat", "dog", "fox"]
    audit.restore(ids[0])
    assert verdicts(audit) == "uuu"
    assert audit.reviewed.empty


def test_undo_and_redo_walk_the_history_across_a_restart(audit, ids, workspace):
    audit.confirm(ids[:2])
    audit.reject(ids[1:])
    audit.undo()
    later = audit_of(make_dataset(ROWS), workspace)
    seen = [verdicts(later)]
    for step in (later.undo, later.undo, later.redo, later.redo, later.redo):
        step()
        seen.append(verdicts(later))
    assert seen == ["ccu", "uuu", "uuu", "ccu", "crr", "crr"]


def test_a_new_decision_ends_what_can_be_redone(audit, ids):
    audit.confirm(ids[0])
    audit.undo()
    audit.reject(ids[1])
    assert audit.redo() is None
    assert verdicts(audit) == "uru"


def test_undo_takes_back_only_ones_own_and_keeps_a_colleagues_later_change(audit, ids):
    audit.reject(ids[:2])
    audit.by("second").confirm(ids[1:])
    undone = audit.undo()
    assert verdicts(audit) == "ucc"
    assert "kept 1 later change by others" in undone.summary


def test_a_stale_edit_is_refused_whole_and_its_disagreement_is_kept(audit, ids):
    audit.confirm(ids[0])
    with pytest.raises(StaleEditError, match="first changed this first"):
        audit.by("second", seen=0).reject(ids)
    assert verdicts(audit) == "cuu"
    assert audit.agenda[["kind", "box"]].to_numpy().tolist() == [["dispute", ids[0]]]


def test_quick_edits_from_one_screen_are_not_stale_but_those_from_another_are(audit, ids):
    audit.by("first", seen=0, request="here:1").move(ids[0], (1, 1, 5, 5))
    audit.by("first", seen=0, request="here:2").move(ids[0], (2, 2, 5, 5))
    with pytest.raises(StaleEditError):
        audit.by("first", seen=0, request="there:1").move(ids[0], (3, 3, 5, 5))
    assert audit.reviewed["x"].tolist() == [2]


def test_a_repeated_request_is_applied_once(audit):
    for _ in range(2):
        audit.by("first", request="here:1").add("a/1.jpg", "cat", (1, 1, 5, 5))
    assert len(audit.reviewed) == len(audit.history()) == 1


def test_an_unseen_rejection_is_no_evidence_and_replaces_no_verdict(audit, ids):
    audit.confirm(ids[2])
    audit.reject(ids[0], unseen=ids[1:])
    assert verdicts(audit) == "rrc"
    assert audit.state().evidence.tolist() == [-1, 0, 1]


def test_a_read_only_reviewer_decides_nothing(audit, ids):
    with pytest.raises(ReadOnlyError):
        Audit(audit.parts, Reviewer("guest", read_only=True)).confirm(ids)
    assert audit.history().empty


@pytest.mark.parametrize(
    ("decide", "cause"),
    [
        (lambda audit, ids: audit.confirm([ids[0], 7]), "no box with the id 7"),
        (lambda audit, ids: audit.confirm(["seven"]), "whole numbers"),
        (lambda audit, ids: audit.add("c.jpg", "cat", (0, 0, 1, 1)), "no photo"),
        (lambda audit, ids: audit.add("a/1.jpg", " ", (0, 0, 1, 1)), "class name is empty"),
        (lambda audit, ids: audit.add("a/1.jpg", "cat", (0, 0, 1)), "four numbers"),
        (lambda audit, ids: audit.move(ids[0], (0, 0, np.nan, 1)), "finite"),
        (lambda audit, ids: audit.move(ids[0], (200, 0, 5, 5)), "wholly outside"),
        (lambda audit, ids: audit.dismiss("a/1.jpg", "fox"), "no class"),
    ],
)
def test_a_bad_edit_names_its_cause_and_saves_nothing(audit, ids, decide, cause):
    with pytest.raises(InputError, match=cause):
        decide(audit, ids)
    assert audit.history().empty


def test_truth_is_corrected_through_the_log(workspace):
    truth = [("1.jpg", "cat", (0, 0, 10, 10)), ("1.jpg", "dog", (50, 50, 10, 10))]
    audit = audit_of(make_dataset(truth=truth), workspace)
    first, second = audit.truth["id"]
    audit.relabel(first, "dog")
    audit.reject(second)
    audit.add("1.jpg", "cat", (70, 70, 5, 5))
    assert audit.truth[["label", "x"]].to_numpy().tolist() == [["dog", 0], ["cat", 70]]
    assert audit.dataset.truth.label.tolist() == [0, 1]


def test_a_new_run_inherits_verdicts_where_boxes_coincide_and_lists_the_rest(audit, ids, workspace):
    audit.confirm(ids[:2])
    audit.reject(ids[2])
    again = [
        ("a/1.jpg", "cat", (0, 0, 10, 10.5), 0.8),
        ("a/1.jpg", "dog", (40, 40, 30, 30), 0.6),
        ("b/2.jpg", "cat", (5, 6, 40, 40), 0.2),
    ]
    later = audit_of(make_dataset(again), workspace)
    assert verdicts(later) == "cur"
    assert sorted(later.reviewed["label"]) == ["cat", "dog"]
    assert later.unmatched[["label", "what"]].to_numpy().tolist() == [["dog", "confirmed"]]


def test_the_log_as_a_table_has_a_row_for_each_change(audit, ids):
    audit.reject(ids[:2])
    audit.mark_done("b/2.jpg")
    table = audit.log
    assert table["number"].tolist() == [1, 1, 2]
    assert table["image"].tolist() == ["a/1.jpg", "a/1.jpg", "b/2.jpg"]
    assert set(table["who"]) == {"first"}


STEPS = st.tuples(
    st.sampled_from(["confirm", "reject", "restore", "undo", "redo"]),
    st.sets(st.integers(0, 2), min_size=1),
)


@given(st.lists(STEPS, max_size=10))
def test_any_history_agrees_with_two_stacks(tmp_path_factory, steps):
    workspace = tmp_path_factory.mktemp("workspace")
    audit = audit_of(make_dataset(ROWS), workspace)
    ids, past, future = audit.detections["id"], ["uuu"], []
    for action, rows in steps:
        if action == "undo":
            audit.undo()
            future += [past.pop()] if len(past) > 1 else []
        elif action == "redo":
            audit.redo()
            past += [future.pop()] if future else []
        else:
            getattr(audit, action)(ids[sorted(rows)])
            letter = "u" if action == "restore" else action[0]
            past.append("".join(letter if i in rows else v for i, v in enumerate(past[-1])))
            future = []
        assert verdicts(audit) == past[-1]
    assert verdicts(audit_of(make_dataset(ROWS), workspace)) == past[-1]
