import pytest
from hypothesis import given
from hypothesis import strategies as st

from boxaudit.people.words import Vocabulary, name_words, tokens

LABELS = ["canadaPencil", "spiderPencil", "redDie", "brownDie", "cactusPaper", "Hard_hat", "sign"]
LABELS += ["sunglasses", "turtle"]


def named(text, synonyms=()):
    vocabulary = Vocabulary(LABELS, [(LABELS.index(label), word) for label, word in synonyms])
    return {
        LABELS[m.label] + ("" if m.certain else "?"): text[m.start : m.end]
        for m in vocabulary.mentions(tokens(text))
    }


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("", ()),
        ("canadaPencil", ("canada", "pencil")),
        ("Hard_hat", ("hard", "hat")),
        ("traffic lights", ("traffic", "light")),
        ("mice_geese_knives_saw_rang", ("mouse", "goose", "knife", "saw", "rang")),
        ("USBCable", ("usb", "cable")),
    ],
)
def test_class_names_split_into_words(name, words):
    assert name_words(name) == words


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("", {}),
        ("A red sky, on hard ground", {}),
        ("Signed at last", {}),
        ("Two TURTLES!", {"turtle": "TURTLES"}),
        ("the turtle's day", {"turtle": "turtle's"}),
        ("My cacti", {"cactusPaper": "cacti"}),
        ("Roll the dice", {"redDie?": "dice", "brownDie?": "dice"}),
        ("brown cube dice", {"brownDie": "brown cube dice"}),
        ("It is red. Dice are fun", {"redDie?": "Dice", "brownDie?": "Dice"}),
        ("a pencil", {"canadaPencil?": "pencil", "spiderPencil?": "pencil"}),
        ("my Canada pencil", {"canadaPencil": "Canada pencil"}),
        ("sun glasses and hardhats", {"sunglasses": "sun glasses", "Hard_hat": "hardhats"}),
        ("a turtle sign", {"turtle?": "turtle", "sign?": "sign"}),
        ("a turtle, sign and hat", {"turtle": "turtle", "sign": "sign", "Hard_hat": "hat"}),
        ("a red turtle die", {"redDie": "red turtle die", "turtle?": "turtle"}),
        ("the hat doesn't hat", {"Hard_hat": "hat"}),
        ("no hat today", {"Hard_hat?": "hat"}),
        ("a tortoise", {}),
    ],
)
def test_what_a_text_names(text, expected):
    assert named(text) == expected


def test_a_synonym_is_inflected_and_takes_its_words_from_other_classes():
    synonyms = [("turtle", "tortoise"), ("canadaPencil", "maple leaf pencil")]
    assert named("Tortoises and maple leaf pencils", synonyms) == {
        "turtle": "Tortoises",
        "canadaPencil": "maple leaf pencils",
    }


@given(st.text(), st.text())
def test_a_name_is_found_and_located_amid_any_text(before, after):
    assert named(f"{before}. A turtle. {after}")["turtle"].lower() == "turtle"
