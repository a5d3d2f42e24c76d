import numpy as np
import pytest

from boxaudit.boxes import XYWH, iou
from boxaudit.errors import InputError
from boxaudit.learning.finding.edits import answer
from tests.builders import audit_of
from tests.features.pictures import painted, scattered

SCENES = scattered(24)
RED = {image: box for image, [(name, box)] in SCENES.items() if name == "red"}
FIRST, SECOND, *_ = RED


@pytest.fixture
def make(tmp_path):
    def make(detections=(), scenes=SCENES, **more):
        audit = audit_of(
            painted(tmp_path / "data", scenes, detections, **more), tmp_path / "review"
        )
        audit.index()
        return audit

    return make


def assert_finds(found, expected):
    assert set(found["image"]) == set(expected)
    boxes = np.array([expected[image] for image in found["image"]], float)
    assert (iou(found[XYWH].to_numpy(), boxes) > 0.5).all()


def without(*images):
    return {image: box for image, box in RED.items() if image not in images}


def test_from_a_reference_of_a_class_that_is_never_predicted(make):
    found = make(references=["red", "blue"]).find("red", 8)
    assert list(found) == ["image", *XYWH]
    assert_finds(found, RED)


def test_from_one_box_of_a_new_class(make):
    audit = make()
    audit.add(FIRST, "brick", RED[FIRST])
    assert_finds(audit.find("brick", 7), without(FIRST))


def test_from_a_confirmed_detection(make):
    audit = make([(FIRST, "red", RED[FIRST], 0.3), ("owner1/1.png", "red", (0, 0, 9, 9), 0.4)])
    audit.confirm(audit.detections["id"][0])
    assert_finds(audit.find("red", 7), without(FIRST))


def test_from_captions_alone(make):
    audit = make(captions={FIRST: "My red", SECOND: "A red on the floor"})
    search = audit.parts.finder.search("red", 8)
    assert [found.reason for found in search.proposals[:3:2]] == ["caption names it", "looks alike"]
    assert_finds(audit.find("red", 8), RED)


def test_with_nothing_to_start_from_it_says_what_to_do(make):
    with pytest.raises(InputError, match="Draw one box"):
        make().find("red", 8)


@pytest.mark.parametrize(("label", "n"), [("no such", 1), ("red", -1), ("red", 1.5)])
def test_bad_arguments_are_refused(make, label, n):
    with pytest.raises(InputError):
        make(references=["red"]).find(label, n)


def test_before_indexing_it_says_what_to_do(tmp_path):
    audit = audit_of(painted(tmp_path, scattered(2), references=["red"]), tmp_path / "review")
    with pytest.raises(InputError, match="boxaudit index"):
        audit.find("red", 1)


@pytest.mark.parametrize("new_owners", [False, True])
def test_settled_photos_leave_and_an_undo_brings_them_back(make, new_owners):
    audit = make(references=["red"])
    before = audit.find("red", 99, new_owners)
    assert sorted(before["image"]) == sorted(SCENES)
    boxed, dismissed, done = before["image"][:3]
    audit.add(boxed, "red", (0, 0, 9, 9))
    audit.dismiss(dismissed, "red")
    audit.mark_done(done)
    assert set(SCENES) - set(audit.find("red", 99, new_owners)["image"]) == {boxed, dismissed, done}
    tally = audit.parts.finder.tally("red")
    assert (tally.boxed, tally.owners, tally.absent) == (1, 1, 2)
    audit.mark_done(SCENES)
    assert audit.find("red", 5, new_owners).empty
    for _ in range(4):
        audit.undo()
    assert audit.find("red", 99, new_owners).equals(before)


def test_dismissals_teach_it_what_is_not_meant(make):
    both = {"both.png": [("red", (20, 20, 25, 40)), ("blue", (45, 20, 35, 40))]}
    audit = make(scenes=SCENES | both)
    audit.add("both.png", "red", (20, 20, 60, 40))
    blue = [image for image, [(name, _)] in SCENES.items() if name == "blue"]
    assert audit.find("red", 8)["image"].isin(blue).any()
    audit.dismiss(blue[:3], "red")
    assert set(audit.find("red", 8)["image"]) == set(RED)


def test_new_owners_come_first(make):
    scenes = {f"rich/{i}.png": [("red", (10 + i, 20, 40, 40))] for i in range(8)}
    scenes |= {"poor/0.png": [("red", (50, 50, 12, 12))], "poor/1.png": [], "poor/2.png": []}
    audit = make(scenes=scenes)
    for i in range(2):
        audit.add(f"rich/{i}.png", "red", (10 + i, 20, 40, 40))
    assert audit.find("red", 4)["image"].str.startswith("rich").all()
    assert audit.find("red", 4, new_owners=True)["image"][0] == "poor/0.png"


def test_the_truth_is_read_only_when_asked_and_then_not_proposed_again(make):
    two = {"two.png": [("red", (5, 5, 30, 30)), ("red", (60, 60, 30, 30))]}
    truth = [(image, "red", box) for image, box in without(FIRST).items()]
    audit = make(scenes=SCENES | two, truth=[*truth, ("two.png", "red", (5, 5, 30, 30))])
    with pytest.raises(InputError, match="Draw one box"):
        audit.find("red", 2)
    missed = {FIRST: RED[FIRST], "two.png": (60, 60, 30, 30)}
    assert_finds(audit.find("red", 2, beyond_truth=True), missed)


def test_accepting_a_detections_box_confirms_it(make):
    audit = make([(FIRST, "red", RED[FIRST], 0.9)], references=["red"])
    best = audit.parts.finder.search("red", 1).proposals[0]
    assert (audit.dataset.images[best.photo], best.box) == (FIRST, RED[FIRST])
    audit.decide(lambda state: answer(state, "red", [(FIRST, best.box)], []))
    assert audit.reviewed["id"].tolist() == audit.detections["id"].tolist()


def test_an_answer_can_be_repeated_and_changed(make):
    audit, place = make(), (FIRST, RED[FIRST])

    def decide(accepted, dismissed):
        audit.decide(lambda state: answer(state, "red", accepted, dismissed))
        return len(audit.reviewed), len(audit.state().dismissed)

    assert decide([place], [(SECOND, RED[SECOND])]) == (1, 1)
    assert len(audit.history()) == 1
    assert decide([place], []) == (1, 1)
    assert decide([], [place]) == (0, 2)
    assert decide([place], []) == (1, 1)
