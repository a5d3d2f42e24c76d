from collections import Counter

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from boxaudit.errors import InputError
from boxaudit.people import exhibits, synonyms
from boxaudit.people.evidence import gather
from boxaudit.people.mentions import quotes
from boxaudit.review.filter import Filter
from boxaudit.review.state import State
from tests.builders import audit_of, make_dataset

BOX = (10, 10, 20, 20)


@pytest.fixture
def audit(tmp_path):
    dataset = make_dataset(
        [
            ("ann/1", "turtle", BOX, 0.9),
            ("ann/2", "turtle", BOX, 0.3),
            ("bo/1", "redDie", BOX, 0.6),
        ],
        images=["ann/1", "ann/2", "bo/1", "bo/2", "cy/1", "loose"],
        labels=["turtle", "redDie", "blueDie"],
        captions={
            "ann/2": "My turtle",
            "bo/2": "Two turtles and some dice",
            "cy/1": "A tortoise",
            "loose": "A turtle",
        },
        texts=pd.DataFrame({"owner": ["di"], "file": ["di.txt"], "text": ["I lost my red die"]}),
    )
    return audit_of(dataset, tmp_path)


def held(audit, source, score=0):
    table = audit.parts.people.evidence(source, score).table().query("count > 0")
    return set(zip(table["owner"], table["label"], strict=True))


def missed(audit, **filter):
    photos = audit.parts.people.missed(Filter(**filter)).photos
    return {(audit.dataset.images[m.photo], audit.labels[m.label]) for m in photos.itertuples()}


def test_each_source_gives_its_own_owners(audit):
    assert held(audit, "reviewed") == set()
    assert held(audit, "detections") == {("ann", "turtle"), ("bo", "redDie")}
    assert held(audit, "detections", 0.7) == {("ann", "turtle")}
    assert held(audit, "captions") == {("ann", "turtle"), ("bo", "turtle"), ("di", "redDie")}


def test_evidence_follows_decisions_and_undo(audit):
    first, _, die = audit.detections["id"]
    audit.confirm([first])
    audit.relabel([die], "blueDie")
    audit.add("cy/1", "new", BOX)
    assert held(audit, "reviewed") == {("ann", "turtle"), ("bo", "blueDie"), ("cy", "new")}
    assert held(audit, "detections") == {("ann", "turtle")}
    audit.dismiss("bo/2", "turtle")
    assert ("bo", "turtle") not in held(audit, "captions")
    audit.undo()
    assert ("bo", "turtle") in held(audit, "captions")


def test_a_photo_counts_once_however_many_sources_show_it(audit):
    table = audit.parts.people.evidence(["captions", "detections"]).table()
    cell = table.query("owner == 'ann'").iloc[0]
    assert cell[["count", "checked", "named", "unreviewed"]].tolist() == [2, 0, 1, 1]
    assert cell["weight"] == pytest.approx(1 - 0.5 * 0.75)


@pytest.mark.parametrize(("source", "message"), [("truth", "no truth"), ("gossip", "no source")])
def test_a_missing_source_is_refused(audit, source, message):
    with pytest.raises(InputError, match=message):
        audit.totems(source=source)


def test_synonyms_are_decisions(audit, tmp_path):
    audit.decide(lambda state: synonyms.add(state, "turtle", " Tortoise "))
    assert audit.decide(lambda state: synonyms.add(state, "turtle", "tortoise")) is None
    assert ("cy", "turtle") in held(audit_of(audit.dataset, tmp_path), "captions")
    audit.decide(lambda state: synonyms.remove(state, "turtle", "tortoise"))
    assert ("cy", "turtle") not in held(audit, "captions")
    audit.undo()
    assert ("cy", "turtle") in held(audit, "captions")


@pytest.mark.parametrize(("label", "phrase"), [("turtle", "?!"), ("turtle", "a" * 999), ("x", "y")])
def test_a_bad_synonym_is_refused(audit, label, phrase):
    with pytest.raises(InputError):
        audit.decide(lambda state: synonyms.add(state, label, phrase))


def test_quotes_cut_the_text_at_the_words(audit):
    quoted = quotes(audit.dataset, audit.parts.people.mentions())
    assert quoted.iloc[1][["before", "words", "after"]].tolist() == [
        "Two ",
        "turtles",
        " and some dice",
    ]
    assert quoted.iloc[-1]["words"] == "red die"


def test_a_mention_is_missed_until_boxed_dismissed_or_done(audit):
    dice = {("bo/2", "redDie"), ("bo/2", "blueDie")}
    assert missed(audit) == {("bo/2", "turtle"), ("loose", "turtle"), *dice}
    assert missed(audit, score=0.5, owner="ann") == {("ann/2", "turtle")}
    classes = audit.parts.people.missed().classes.set_index("label")
    assert classes.loc["turtle"].tolist() == [3, 2, 0, True]
    assert classes.loc["blueDie"].tolist() == [0, 0, 1, False]
    audit.add("bo/2", "blueDie", BOX)
    audit.dismiss("bo/2", "turtle")
    audit.mark_done("loose")
    assert missed(audit) == set()
    audit.reject([audit.detections["id"][1]])
    assert missed(audit) == {("ann/2", "turtle")}


def test_exhibits_are_what_the_sources_show(audit):
    def shown(*sources, **filter):
        mentions, turtle, owners = audit.parts.people.mentions(), np.array([0]), np.arange(4)
        found = exhibits.behind(audit.state(), mentions, sources, Filter(**filter), turtle, owners)
        return found.detections.tolist(), len(found.boxes), found.mentions["photo"].tolist()

    assert shown("detections") == ([0, 1], 0, [])
    assert shown("captions") == ([1], 0, [3])
    assert shown("captions", score=0.5) == ([], 0, [1, 3])
    audit.confirm([audit.detections["id"][0]])
    assert shown("detections", "reviewed") == ([1], 1, [])
    assert shown("detections", "reviewed", verdict="unreviewed") == ([1], 0, [])


ROWS = st.tuples(st.sampled_from("abc"), st.integers(0, 2), st.sampled_from("xyz"), st.floats(0, 1))


@given(st.lists(ROWS, max_size=30), st.floats(0, 1))
def test_counts_equal_a_plain_tally(rows, least):
    dataset = make_dataset([(f"{o}/{n}", label, BOX, score) for o, n, label, score in rows])
    table = gather(State.unreviewed(dataset), None, ("detections",), least).table()
    kept = [row[:3] for row in rows if row[3] >= least]
    cells = table.set_index(["owner", "label"])
    assert cells["count"].to_dict() == Counter((o, label) for o, _, label in kept)
    assert cells["unreviewed"].to_dict() == Counter((o, label) for o, _, label in set(kept))
