"""A workspace as the first release wrote it, with a fact of every kind. Every release must open it.

Never make `format-1/` again to mend these tests: users' workspaces cannot be made again either.
"""

import shutil
from pathlib import Path

import pytest

import boxaudit
from boxaudit.learning.teaching.shelf import Shelf
from boxaudit.people.synonyms import synonyms
from tests.meetings.clients import ask, logged


@pytest.fixture
def kept(tmp_path, workspace):
    folder = shutil.copytree(Path(__file__).with_name("format-1"), tmp_path / "kept")
    (folder / "workspace").rename(workspace)
    return folder


@pytest.fixture
def audit(kept, workspace):
    return boxaudit.open(kept / "album", truth=kept / "truth.json", workspace=workspace)


def rows(table, *columns):
    return sorted(map(tuple, table[list(columns)].to_numpy().tolist()))


def test_verdicts_and_corrections_are_on_their_boxes(audit):
    assert audit.unmatched.empty
    assert rows(audit.detections.query("verdict == 'rejected'"), "image", "label") == [
        ("Ann/photo_0.jpg", "pen"),
        ("Ann/photo_1.jpg", "cup"),
        ("Ann/photo_1.jpg", "pen"),
    ]
    assert rows(audit.reviewed, "image", "label", "x", "y", "width", "height") == [
        ("Ann/photo_0.jpg", "cup", 0, 4, 12, 20),
        ("Ann/photo_0.jpg", "pen", 60, 50, 20, 10),
        ("Ann/photo_2.jpg", "bowl", 0, 6, 12, 26),
        ("Ann/photo_2.jpg", "pen", 20, 5, 15, 30),
        ("Bob/photo_0.jpg", "cup", 0, 7, 12, 29),
        ("Bob/photo_1.jpg", "pen", 22, 8, 13, 32),
    ]
    first_photo = audit.truth.query("image == 'Ann/photo_0.jpg'")
    assert rows(first_photo, "label", "x", "width") == [("pen", 21, 14), ("pen", 60, 20)]
    state = audit.state()
    assert audit.labels == ["cup", "pen", "bowl"]
    assert audit.images["image"][state.done].tolist() == ["Ann/photo_0.jpg", "Ann/photo_1.jpg"]
    assert state.dismissed.tolist() == [[1, 2]]


def test_the_agenda_the_spot_check_and_what_was_taught_are_there(audit):
    assert audit.agenda[["kind", "note", "outcome"]].to_numpy().tolist() == [
        ["dispute", "first confirmed this pen; second rejected it.", "Rejected. A shadow."],
        ["flag", "A box", ""],
        ["flag", "A photo", ""],
        ["flag", "A view", ""],
    ]
    assert audit.precision().checks == 3
    assert audit.detections["image"][audit.parts.spot_check.pending()].tolist() == [
        "Bob/photo_2.jpg"
    ]
    assert synonyms(audit.state()) == (("cup", "mug"),)
    concepts = audit.parts.concepts
    assert concepts.get("sweet").examples == {"cake": 1, "soup": -1}
    assert list(Shelf(audit.workspace).files()) == [concepts.get("sweet").table]
    audit.index()
    for name, image in (("early", "Ann/photo_0.jpg"), ("tall", "Bob/photo_2.jpg")):
        assert concepts.scores(name).set_index("image")["positive"][image]


def test_the_review_goes_on_where_it_stopped(serve, kept, workspace):
    server = serve(kept / "album", "--truth", kept / "truth.json")
    done = {"action": "done", "args": {"image": "Ann/photo_1.jpg"}, "request": "screen:1"}
    assert server.post("decide", who="first", **done)["decision"] == 28
    assert server.post("decide", who="second", action="redo")["summary"].startswith(
        "Redid: Restored"
    )
    assert server.post("decide", who="first", action="undo")["summary"].startswith("Undid: Marked")
    assert len(logged(workspace)) == 30
    assert b"2 reviewers made 30 decisions" in ask(server, "report.html").body
