import pytest

import boxaudit
from tests.conftest import ROOT


@pytest.fixture(scope="module")
def vast(real_data, tmp_path_factory):
    truth, workspace = real_data / "vast-mc2-truth.json", tmp_path_factory.mktemp("vast")
    return boxaudit.open(real_data / "vast-mc2", truth=truth, workspace=workspace)


def test_the_truth_gives_the_totem_of_vast(vast):
    best = vast.totems(8, "truth").iloc[0]
    assert best["label"] == "canadaPencil"
    assert best["owners"] == [f"Person{n}" for n in (4, 7, 14, 15, 22, 25, 35, 39)]


def test_the_decoy_is_marked_as_unreviewed(vast):
    decoy = vast.totems(8, "detections", score=0.55).set_index("label").loc["yellowBag"]
    assert (decoy["owner_count"], decoy["unreviewed_share"]) == (8, 1)
    assert "Rests on unreviewed detections alone" in decoy["reason"]


def test_similarity_of_two_people(vast):
    similarity = vast.parts.people.similarity("detections")
    assert similarity.loc["Person4", "Person7"] == pytest.approx(0.91623, abs=5e-6)


def test_the_truth_gives_the_totem_of_the_demo():
    demo = boxaudit.open(ROOT / "data" / "demo", truth=ROOT / "data" / "demo-truth.json")
    ranking = demo.totems(8, "truth")
    assert ranking["label"][:2].tolist() == ["compass", "pocketWatch"]
    assert ranking["owner_count"][:2].tolist() == [8, 8]
