"""The hunt's steps and verdict, on planted groups."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import pytest

from boxaudit.learning.finding.edits import answer
from boxaudit.people.coverage import TRIES
from tests.builders import audit_of, make_dataset

BOX = (10, 10, 20, 20)


@pytest.fixture
def make(tmp_path):
    def make(owners, photos, labels, captions=(), texts=()):
        images = [f"o{i}/{n}" for i in range(owners) for n in range(photos)]
        seen = [(images[0], label, BOX, 0.5) for label in labels]
        dataset = make_dataset(seen, images=images, labels=[*labels, "unseen"])
        said = [dict(captions).get(image, "") for image in dataset.images]
        dataset = replace(
            dataset,
            photos=dataset.photos.assign(file=dataset.photos["image"], caption=said),
            texts=pd.DataFrame(list(texts), columns=["owner", "file", "text"], dtype="str"),
        )
        return audit_of(dataset, tmp_path)

    return make


def follow(audit, size, true, rounds=1):
    """The classes of the steps taken. Right photos come first, as from a finder that works."""
    labels, rng = [], np.random.default_rng(0)
    while (hunt := audit.parts.people.hunt(size)).step and hunt.rounds < rounds:
        state, label = audit.state(), hunt.step.label
        at, among = state.label_index(label), hunt.step.among.copy()
        among[state.reviewed.photo[state.reviewed.label == at]] = False
        among[state.dismissed[state.dismissed[:, 1] == at, 0]] = False
        images = rng.permutation(np.array(audit.dataset.images)[among]).tolist()
        assert images, "a step with nothing to look at"
        batch = sorted(images, key=lambda image: (image, label) not in true)[:12]
        right = [(image, BOX) for image in batch if (image, label) in true]
        wrong = [(image, BOX) for image in batch if (image, label) not in true]
        audit.decide(partial(answer, label=label, accepted=right, dismissed=wrong))
        labels.append(label)
    return labels


def shown(label, photos):
    return {(f"o{i}/{n}", label) for i, k in enumerate(photos) for n in range(k)}


@pytest.mark.parametrize("size", [2, 5, 8, 20])
def test_it_settles_on_a_planted_totem_and_spends_most_where_it_matters(make, size):
    planted = {
        "common": [1] * 30,
        "over": [4] * size + [1],
        "short": [4] * (size - 1),
        "thin": [5] * (size - 1) + [1],
        "totem": [2] * size,
    }
    audit = make(40, 10, list(planted))
    assert audit.parts.people.hunt(size).verdict == "Not settled: 5 classes to search."
    steps = follow(audit, size, set().union(*(shown(*item) for item in planted.items())))
    hunt = audit.parts.people.hunt(size)
    assert hunt.totem == "totem" and hunt.unknown == ("unseen",)
    assert audit.totems(size, "reviewed")["label"][0] == "totem"
    assert steps.count("common") == size // 12 + 1
    assert steps.count("totem") > steps.count("short") > steps.count("common")
    audit.undo()
    assert audit.parts.people.hunt(size).totem is None


@pytest.mark.parametrize(
    ("true", "verdict"),
    [
        (shown("a", [2, 2]) | shown("b", [3, 3]), "Not settled: a and b fit equally."),
        (shown("a", [2]), "Not settled: no class has exactly 2 owners by checked boxes."),
        (shown("a", [2, 1]), "Not settled: a has 2 owners, but not all show it twice."),
    ],
)
def test_it_says_why_an_answer_is_not_settled_and_can_go_deeper(make, true, verdict):
    audit = make(40, 10, ["a", "b"])
    follow(audit, 2, true)
    assert audit.parts.people.hunt(2).verdict == verdict
    assert follow(audit, 2, true, rounds=2)


def test_it_ends_when_every_photo_has_an_answer(make):
    audit = make(3, 4, ["a"])
    follow(audit, 2, shown("a", [2, 1]), rounds=99)
    hunt = audit.parts.people.hunt(2)
    assert hunt.step is None and hunt.totem == "a"


@pytest.mark.parametrize("words", ["captions", "texts"])
def test_a_stray_word_is_checked_first_and_then_makes_no_owner(make, words):
    said = {"captions": {"o7/3": "My turtle"}, "texts": [("o7", "o7/a.txt", "I want a turtle")]}
    audit = make(40, 10, ["turtle"], **{words: said[words]})
    for image, label in shown("turtle", [2, 2]):
        audit.add(image, label, BOX)
    assert audit.totems(2, ["captions", "reviewed"])["owner_count"][0] == 3
    step = audit.parts.people.hunt(2).step
    assert step.reason.startswith("Only words say that o7 has it")
    assert set(audit.dataset.photos["owner"][step.among]) == {"o7"}
    audit.dismiss([f"o7/{n}" for n in range(TRIES)], "turtle")
    assert audit.totems(2, ["captions", "reviewed"])["owners"][0] == ["o0", "o1"]
    assert audit.parts.people.hunt(2).step.reason.startswith("Exactly 2 owners")
