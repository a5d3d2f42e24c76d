import pytest

from boxaudit import InputError
from boxaudit.analysis.suspects import mend, suspects
from tests.builders import audit_of, make_dataset

BOX = (10, 10, 20, 20)


@pytest.fixture
def audit(tmp_path):
    sound = [(f"sound{i}", label, BOX) for i, label in enumerate(["cat", "dog"] * 10)]
    truth = [("swapped", "dog", BOX), ("shifted", "cat", (20, 10, 20, 20)), *sound]
    found = [
        ("bare", "cat", BOX, 0.95),
        ("swapped", "cat", BOX, 0.9),
        ("shifted", "cat", BOX, 0.81),
        ("bare", "cat", (11, 10, 20, 20), 0.8),  # the same object again
        ("bare", "dog", (70, 70, 9, 9), 0.1),  # too unsure
        ("sound1", "cat", BOX, 0.6),  # the detector is surer that the truth is right
        *((*row, 0.9) for row in sound),
    ]
    return audit_of(make_dataset(found, truth), tmp_path)


def listed(audit):
    return suspects(audit.state(), audit.parts.evaluation.scored())


def test_each_mistake_is_listed_once_likeliest_first(audit):
    assert listed(audit)[["mistake", "row", "truth_row"]].to_numpy().tolist() == [
        ["missing box", 0, -1],
        ["swapped label", 1, 0],
        ["misplaced box", 2, 1],
    ]


def test_mending_corrects_the_truth_and_can_be_undone(audit):
    def follow(id):
        scored = audit.parts.evaluation.scored()
        audit.decide(lambda state: mend(state, scored, [id]))

    before, ids = audit.metrics(), audit.detections["id"][:3].tolist()
    for id in ids:
        follow(id)
    assert listed(audit).empty
    assert audit.metrics().ap == 1
    with pytest.raises(InputError, match="already"):
        follow(ids[0])
    for _ in ids:
        audit.undo()
    assert (audit.metrics().ap, len(listed(audit))) == (before.ap, 3)


def test_siding_with_the_truth_settles_it_too(audit):
    audit.reject(audit.detections["id"][0])
    audit.confirm(audit.truth["id"][0])
    assert listed(audit)["mistake"].tolist() == ["misplaced box"]


def test_many_are_mended_in_one_decision_and_no_object_is_boxed_twice(audit):
    scored, before = audit.parts.evaluation.scored(), len(audit.truth)
    audit.decide(lambda state: mend(state, scored, audit.detections["id"][[0, 1, 2, 3, 6]]))
    assert len(audit.truth) == before + 1
    assert audit.truth.query("image == 'bare'")[["x", "y"]].to_numpy().tolist() == [[10, 10]]
    assert audit.metrics().ap == 1
    audit.undo()
    assert len(listed(audit)) == 3


def test_a_detector_that_is_mostly_wrong_casts_no_suspicion(tmp_path):
    found = [(f"{i}", "cat", BOX if i < 5 else (60, 60, 9, 9), 0.8) for i in range(50)]
    audit = audit_of(make_dataset(found, [(f"{i}", "cat", BOX) for i in range(50)]), tmp_path)
    assert listed(audit).empty


def test_a_class_that_the_detector_does_not_know_is_no_swapped_label(tmp_path):
    truth = [(f"{i}", "cat" if i else "lynx", BOX) for i in range(20)]
    audit = audit_of(
        make_dataset([(image, "cat", BOX, 0.9) for image, *_ in truth], truth), tmp_path
    )
    assert listed(audit).empty
