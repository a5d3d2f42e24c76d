import numpy as np
import pytest

from boxaudit import Filter, InputError
from boxaudit.analysis.ranking import AREAS
from boxaudit.analysis.shortfall import RULES, false_under, unfound_under
from tests.analysis.scenes import plausible, pycocotools_result, tangled
from tests.analysis.test_errors import ONE_OF_EACH, TRUTH
from tests.builders import audit_of, make_dataset


@pytest.fixture
def audit(tmp_path):
    return audit_of(make_dataset(list(ONE_OF_EACH.values())[::-1], TRUTH), tmp_path)


def test_false_positives_come_surest_first_with_their_kind_and_true_box(audit):
    false = audit.scorecard().detections()
    assert false["kind"].tolist() == list(ONE_OF_EACH)[1:]
    cat, dog, owl = audit.truth["id"]
    assert false["truth_id"].tolist() == [cat, dog, cat, owl, -1]
    assert audit.scorecard(Filter(label="cat")).detections(n=2)["score"].tolist() == [0.8, 0.7]
    assert audit.scorecard(Filter(score=0.45)).detections("background").empty
    with pytest.raises(InputError, match="misplaced"):
        audit.scorecard().detections("missed")


def test_a_class_keeps_the_confusions_on_either_side_of_it(audit):
    cells = audit.scorecard(Filter(label="dog")).confusions().fillna("nothing")
    assert cells.to_numpy().tolist() == [["nothing", "dog", 2], ["dog", "cat", 1]]


def test_a_class_taken_for_another_has_the_errors_behind_its_gain(audit):
    card = audit.scorecard(Filter(label="dog"))
    assert card.errors().iloc[0].tolist() == ["wrong class", 1, 1]
    assert card.detections("wrong class")["label"].tolist() == ["cat"]


def test_the_score_changes_the_counts_but_not_ap(tmp_path):
    audit = audit_of(plausible(2), tmp_path)
    whole, cut = audit.scorecard(), audit.scorecard(Filter(score=0.5))
    assert cut.metrics().ap == whole.metrics().ap
    assert len(cut.detections()) == (whole.detections()["score"] >= 0.5).sum() > 0
    assert cut.errors().set_index("error")["count"].drop("missed").sum() == len(cut.detections())


@pytest.mark.parametrize("seed", range(1, 9))
def test_the_boxes_behind_each_number_are_those_of_pycocotools(seed, tmp_path):
    dataset = tangled(seed)
    outcomes = audit_of(dataset, tmp_path).scorecard().outcomes
    groups = [group for group in pycocotools_result(dataset).evalImgs if group]

    def of_area(area):
        return [group for group in groups if tuple(group["aRng"]) == AREAS[area]]

    for rules in RULES.values():
        lane = {0.5: 0, 0.75: 5}[rules.iou]
        false = [
            id - 1
            for g in of_area(rules.area)
            for id, box, ignored in zip(
                g["dtIds"], g["dtMatches"][lane], g["dtIgnore"][lane], strict=True
            )
            if not (box or ignored)
        ]
        assert np.flatnonzero(false_under(outcomes, rules)).tolist() == sorted(false)
        unfound = [
            id - 1
            for g in of_area(rules.area)
            for id, by, ignored in zip(g["gtIds"], g["gtMatches"][lane], g["gtIgnore"], strict=True)
            if not ignored and by not in g["dtIds"][: rules.most]
        ]
        if rules.area == "all" and not lane:
            assert np.flatnonzero(unfound_under(outcomes, rules)).tolist() == sorted(unfound)
