"""Flags, disputes and outcomes; who decided how much; and which tiles are on whose screen."""

import os
import time
from datetime import UTC, datetime

import pytest

from boxaudit.errors import InputError, StaleEditError
from boxaudit.review import activity, agenda, leases
from boxaudit.review.review import Reviewer
from tests.builders import audit_of, make_dataset


@pytest.fixture
def audit(workspace):
    rows = [(f"{n % 2}.jpg", "cup", (10 * n, 0, 8, 8), 0.5) for n in range(8)]
    return audit_of(make_dataset(rows), workspace)


@pytest.fixture
def ids(audit):
    return audit.detections["id"].tolist()


def test_only_a_colleagues_opposite_verdict_is_a_dispute(audit, ids):
    ann, bob = audit.by("Ann"), audit.by("Bob")
    ann.confirm(ids[:3])
    ann.reject([], unseen=ids[3:4])
    ann.reject(ids[0])
    bob.confirm([ids[1], ids[3]])
    assert audit.agenda.empty
    bob.reject(ids[2])
    (dispute,) = audit.agenda.itertuples()
    assert (dispute.kind, dispute.box, dispute.image) == ("dispute", ids[2], "0.jpg")
    assert dispute.note == "Ann confirmed this cup; Bob rejected it."
    bob.undo()
    assert audit.agenda.empty


def test_a_box_has_one_open_dispute_and_can_be_disputed_again_once_that_is_resolved(audit, ids):
    ann, bob = audit.by("Ann"), audit.by("Bob")
    for _ in range(3):
        ann.confirm(ids[0])
        bob.reject(ids[0])
    (key,) = audit.agenda["key"]
    ann.resolve(key, "It is one.", "confirmed")
    assert audit.detections["verdict"][0] == "confirmed"
    assert audit.agenda["outcome"].tolist() == ["Confirmed. It is one."]
    bob.reject(ids[0])
    assert audit.agenda["resolved_by"].tolist() == ["Ann", ""]


def test_an_outcome_is_replaced_only_after_reopening(audit, ids):
    audit.flag("Look", id=ids[0])
    (key,) = audit.agenda["key"]
    audit.by("Ann").resolve(key, verdict="rejected")
    with pytest.raises(StaleEditError, match="Ann has resolved this already"):
        audit.by("Bob").resolve(key, verdict="confirmed")
    assert audit.decide(lambda state: agenda.reopen(state, key))
    assert not audit.decide(lambda state: agenda.reopen(state, key))
    assert (audit.agenda["outcome"][0], audit.detections["verdict"][0]) == ("", "rejected")
    audit.by("Bob").resolve(key)
    assert audit.agenda["outcome"][0] == "Discussed."


@pytest.mark.parametrize(
    ("given", "kept"),
    [
        ("people?size=3", "./people?size=3"),
        ("./?label=a+b&of=1,2", "./?label=a%20b&of=1,2"),
        ("/metrics", "./metrics"),
        ("./?token=secret&%74oken=secret&score=0.5", "./?score=0.5"),
    ],
)
def test_a_flagged_view_is_a_page_of_this_server_with_no_token(audit, given, kept):
    audit.flag("Look", view=given)
    assert audit.agenda["view"].tolist() == [kept]


@pytest.mark.parametrize(
    "view",
    ["https://a.invalid/", "//a.invalid", "javascript:alert(1)", "./export.zip", "../x", " "],
)
def test_a_view_that_is_no_page_is_refused(audit, view):
    with pytest.raises(InputError, match="view"):
        audit.flag("Look", view=view)


def test_a_photo_takes_no_verdict_and_an_unknown_item_no_outcome(audit):
    audit.flag("Look", image="0.jpg")
    with pytest.raises(InputError, match="Only an item about a box"):
        audit.resolve(audit.agenda["key"][0], verdict="confirmed")
    with pytest.raises(InputError, match="not on the agenda"):
        audit.resolve("absent")
    assert audit.state().revision == 1


def test_each_reviewer_is_credited_with_what_stands(audit, ids):
    ann, bob, log = audit.by("Ann"), audit.by("Bob"), audit.parts.review.log
    assert activity.reviewers(audit.state(), log).empty
    ann.confirm(ids[:3])
    ann.add("0.jpg", "pen", (1, 50, 5, 5))
    bob.relabel(ids[0], "pen")
    bob.reject(ids[3:5], unseen=ids[5:])
    bob.mark_done("1.jpg")
    audit.by("Cy").flag("Look", image="0.jpg")
    audit.by("Cy").undo()
    table = activity.reviewers(audit.state(), log).drop(columns=["last", "boxes"])
    assert [{k: v for k, v in row.items() if v} for row in table.to_dict("records")] == [
        {"who": "Bob", "decisions": 3, "corrected": 1, "rejected": 2, "unseen": 3, "done": 1},
        {"who": "Ann", "decisions": 2, "confirmed": 2, "added": 1},
        {"who": "Cy", "decisions": 2},
    ]


def test_a_moment_is_local_unless_it_names_a_zone():
    assert activity.moment("2026-03-31") == datetime(2026, 3, 31).astimezone()
    assert activity.moment("2026-03-31T00:00+1000") == datetime(2026, 3, 30, 14, tzinfo=UTC)
    for text in ("", "yesterday", "31/03/2026", "2026-02-30", "0001-01-01T00:00+10:00"):
        with pytest.raises(InputError, match="is not a date"):
            activity.moment(text)


def test_a_lease_hides_tiles_from_colleagues_until_it_lapses(audit, ids):
    ann, bob, guest = Reviewer("Ann"), Reviewer("Bob"), Reviewer("Guest", read_only=True)
    for reviewer, held in ((ann, ids[:2]), (ann, ids[2:4]), (guest, ids[4:])):
        with leases.turn(audit.workspace):
            leases.hold(audit.workspace, reviewer, held)
    assert leases.held_by_others(audit.workspace, bob) == ids[2:4]
    assert leases.held_by_others(audit.workspace, ann) == []
    earlier = time.time() - leases.LEASE_SECONDS - 1
    for file in audit.workspace.cache.folder.rglob("*.json"):
        os.utime(file, (earlier, earlier))
    assert leases.held_by_others(audit.workspace, bob) == []
