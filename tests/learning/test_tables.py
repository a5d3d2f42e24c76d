import numpy as np
import pandas as pd
import pytest

from benchmarks.teachers import after_labels, animal_task, learning_curve, plain_curve
from boxaudit.errors import InputError
from boxaudit.learning.teaching.shelf import Shelf
from boxaudit.learning.teaching.svm import teach
from boxaudit.learning.teaching.tables import Table
from boxaudit.workspace import Workspace
from tests.servers import ROOT

DESSERTS = {"brownie": 1, "ice cream": 1, "apple pie": 1, "steak": -1, "ramen": -1, "hummus": -1}


@pytest.fixture(scope="module")
def dishes():
    return Table.read(ROOT / "data" / "dishes.csv")


def line(n=41):
    return Table.of(pd.DataFrame({"x": np.linspace(0, 1, n)}))


def test_six_labels_separate_desserts_from_the_rest(dishes):
    lesson = dishes.teach(DESSERTS)
    positive = lesson.scores["positive"]
    assert positive[["tiramisu", "cheesecake", "baklava", "doughnut", "waffles"]].all()
    assert not positive[["pho", "vindaloo", "paella", "kimchi", "tacos"]].any()
    leading = lesson.leading(3).set_index("column")
    assert leading.loc["sweet", "positive"]
    assert not leading.loc["salty", "positive"]


def test_one_column_gives_a_threshold_between_the_labels():
    positive = line().teach({"Row 11": -1, "Row 21": 1}).scores["positive"].to_numpy()
    assert not positive[:14].any()
    assert positive[17:].all()


def test_a_less_confident_label_pulls_less():
    def reach(doubtful):
        labels = {"Row 5": -1, "Row 20": -1, "Row 37": 1, "Row 22": doubtful}
        return line().teach(labels).scores.loc["Row 24", "confidence"]

    assert reach(0.3) < reach(1)


def test_a_label_outranks_the_model():
    labels = {"Row 1": -1, "Row 2": -1, "Row 3": 0.3, "Row 4": -1, "Row 40": 1, "Row 41": 1}
    row = line().teach(labels).scores.loc["Row 3"]
    assert (row["taught"], row["confidence"] < 0, row["positive"]) == (0.3, True, True)


def test_suggestions_are_unlabelled_and_begin_with_the_least_sure(dishes):
    lesson = dishes.teach(DESSERTS)
    unlabelled = lesson.scores.drop(index=list(DESSERTS))["confidence"].abs()
    suggested = lesson.suggestions(5)
    assert len(set(suggested) & set(unlabelled.index)) == 5
    assert suggested[0] == unlabelled.idxmin()


def test_a_large_table_shows_both_ends_and_the_least_sure():
    lesson = teach(line(5000), {"Row 4900": 1, "Row 4700": -1})
    shown = lesson.useful(100)
    assert len(set(shown)) == 100
    assert {0, 4999, np.abs(lesson.confidence).argmin()} <= set(shown)
    assert (lesson.confidence[shown] > 0).sum() > 30


def test_units_and_the_order_of_rows_change_nothing(dishes):
    other = dishes.frame.assign(sweet=dishes.frame["sweet"] * 1e200 + 5e200)[::-1]
    scores = Table.of(other).teach(DESSERTS).scores[::-1]
    pd.testing.assert_frame_equal(scores, dishes.teach(DESSERTS).scores, atol=2e-3)


def test_words_and_categories_are_learnt_from_and_named():
    frame = pd.DataFrame(
        {
            "review": [
                f"the {thing} that came in the post last week was {mood}, I must say"
                for thing in ("lamp", "desk", "mug", "rug")
                for mood in ("splendid", "broken")
            ],
            "shop": ["north", "north", "south", "south", None, "north", "south", "north"],
        }
    )
    lesson = Table.of(frame).teach({"Row 1": 1, "Row 2": -1})
    assert lesson.scores["positive"].tolist() == [True, False] * 4
    assert lesson.leading(1).to_numpy()[0, [0, 2, 3]].tolist() == ["review", "splendid", True]


def test_empty_constant_and_numbering_columns_are_left_out():
    table = Table.of(
        pd.DataFrame(
            {
                "id": [1, 2, 3, 4, 5, 6],
                "name": ["fox", "fox", "owl", "cod", "elk", "eel"],
                "empty": np.nan,
                "same": 7,
                "size": [1, np.inf, 3, None, 2, 9],
                "when": pd.date_range("2020", periods=6),
                "wild": [True, False] * 3,
            }
        )
    )
    assert table.groups == ("size", "when", "wild")
    assert table.keys[:3].tolist() == ["fox", "fox (2)", "owl"]
    assert np.isfinite(table.stored).all()


@pytest.mark.parametrize(
    ("labels", "message"),
    [
        ({"brownie": 1}, "Label a negative sample"),
        ({}, "Label a negative and a positive sample"),
        ({"brownie": 1, "stake": -1}, "no row 'stake'"),
        ({"brownie": 1, "steak": -2}, "from -1"),
        ({"brownie": True, "steak": False}, "from -1"),
        ({"brownie": 1, "steak": float("nan")}, "from -1"),
    ],
)
def test_unusable_labels_are_refused(dishes, labels, message):
    with pytest.raises(InputError, match=message):
        dishes.teach(labels)


@pytest.mark.parametrize(
    ("columns", "message"),
    [({"a": [1]}, "fewer than two rows"), ({"a": ["x", "y"], "b": [1, 1]}, "nothing to learn")],
)
def test_unusable_tables_are_refused(columns, message):
    with pytest.raises(InputError, match=message):
        Table.of(pd.DataFrame(columns))


def test_an_export_keeps_every_column_even_one_named_as_a_score():
    frame = pd.DataFrame({"name": ["fox", "owl", "cod"], "confidence": [1, 2, 9]})
    table = Table.of(frame).teach({"fox": -1, "cod": 1}).annotated
    assert table.columns.tolist() == ["name", "confidence", "taught", "confidence (2)", "positive"]
    assert table["confidence"].tolist() == [1, 2, 9]


def test_uploads_stay_in_the_workspace_and_replace_nothing(tmp_path):
    shelf = Shelf(Workspace(tmp_path / "workspace"), [ROOT / "data" / "dishes.csv"])
    first, second = b"name;size\nfox;1,5\nowl;2\n", b"name,size\nelk,7\neel,1\n"
    uploads = [("../a.csv", first), ("a.csv", second), ("A.csv", first), ("dishes.csv", first)]
    names = [shelf.add(*upload) for upload in uploads]
    assert names == ["a.csv", "a 2.csv", "a.csv", "dishes 2.csv"]
    assert shelf.get("a.csv").frame["size"].tolist() == [1.5, 2]
    with pytest.raises(InputError):
        shelf.add("empty.csv", b"")
    with pytest.raises(InputError, match="no table"):
        shelf.get("../tables/a.csv")
    kept = {file.relative_to(tmp_path).as_posix() for file in tmp_path.rglob("*.*")}
    assert kept == {f"workspace/tables/{name}" for name in names}


def test_on_the_animals_it_beats_a_plain_svm_and_suggestions_beat_chance(real_data):
    scores = [
        [
            learning_curve(table, answer, 5, seed)[-1],
            plain_curve(table, answer, 5, seed)[-1],
            after_labels(table, answer, 16, seed, suggested=True),
            after_labels(table, answer, 16, seed, suggested=False),
        ]
        for table, answer in (
            animal_task(real_data, column) for column in ("domestic", "horns", "hunter", "water")
        )
        for seed in range(20)
    ]
    ours, plain, suggested, random = np.mean(scores, axis=0)
    assert ours >= plain
    assert suggested >= 0.85 > random


def test_the_order_of_columns_and_stray_words_among_numbers_change_nothing(dishes):
    minutes = dishes.frame["minutes to make"].astype("str").fillna("#DIV/0!")
    other = dishes.frame.assign(**{"minutes to make": minutes}).iloc[:, ::-1]
    scores = Table.of(other).teach(DESSERTS).scores
    pd.testing.assert_frame_equal(scores, dishes.teach(DESSERTS).scores, atol=2e-3)
