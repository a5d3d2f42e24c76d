import numpy as np
import pytest

import boxaudit
from boxaudit import limits
from boxaudit.errors import InputError
from tests.servers import DEMO, DEMO_TRUTH


@pytest.fixture
def audit(indexed):
    audit = boxaudit.open(DEMO, truth=DEMO_TRUTH, workspace=indexed)
    audit.index()
    return audit


@pytest.mark.parametrize(("tree", "column"), [("owner", "owner"), ("class", "label")])
def test_an_annotations_tree_covers_examples_that_share_only_it(audit, tree, column):
    table = audit.detections.merge(audit.images[["image", "owner"]])
    value = table[column].mode()[0]
    inside, outside = table[table[column] == value], table[table[column] != value]
    yes, no = inside["id"].sample(12, random_state=0), outside["id"].sample(30, random_state=0)
    search = audit.parts.browser.search("crops", yes, no)
    (cover,) = search.covers
    assert (cover.best.tree, cover.best.unlabelled) == (tree, len(inside) - 12)
    assert search.forest.terms(tree, cover.best.node) == [value]


def test_photos_are_grouped_by_what_their_captions_name(audit):
    forest, mentions = audit.parts.browser.forest("photos"), audit.parts.people.mentions()
    tree, captions = forest.trees["caption"], audit.dataset.photos["caption"].str.lower()
    groups = [node for node in tree.children(tree.parent.argmin()) if tree.size(node) > 1]
    assert len(groups) > 3
    for node in groups:
        term, photos = forest.terms("caption", node)[0], forest.samples.source[tree.leaves(node)]
        named = np.isin(photos, mentions["photo"][np.take(audit.labels, mentions["label"]) == term])
        assert (named | captions.iloc[photos].str.contains(term, regex=False)).all()


def test_a_true_box_is_stood_in_for_by_a_detection_like_it(audit):
    browser, detections = audit.parts.browser, audit.detections.set_index("id")
    first = detections.iloc[0]
    twin = audit.add(first["image"], first["label"], first[["x", "y", "width", "height"]])
    assert browser.stand_in(twin) == browser.stand_in(first.name) == first.name
    assert browser.stand_in(audit.truth["id"][0]) in detections.index


def test_after_indexing_another_process_computes_no_samples_and_no_trees(workspace, monkeypatch):
    monkeypatch.setattr("boxaudit.learning.teaching.concepts._QUICK_CROPS", 1)
    monkeypatch.setattr("boxaudit.learning.teaching.concepts._PREPARED_CLASSES", 2)
    steps = set()
    boxaudit.open(DEMO, workspace=workspace).index(progress=lambda step, *_: steps.add(step))
    assert {"Growing the trees for Browse", "Preparing the classes for Teach"} <= steps
    monkeypatch.delattr("boxaudit.learning.browsing.trees.cluster")
    monkeypatch.delattr("boxaudit.learning.pictures.compact")
    audit = boxaudit.open(DEMO, workspace=workspace)
    audit.index()
    for kind, table in (("crops", audit.detections), ("photos", audit.images)):
        assert len(audit.parts.browser.forest(kind).trees["colour"].order) == len(table)
    sizes = audit.detections["label"].value_counts()
    assert len(audit.parts.concepts.pictures("crops", sizes.index[0])) == sizes.iloc[0]


def test_too_many_crops_are_left_out_and_photos_and_classes_still_work(audit, monkeypatch, caplog):
    monkeypatch.setattr(limits, "COMPARED_PICTURES", len(audit.detections) - 1)
    audit.index()
    assert "Browse leaves out the crops" in caplog.text
    with pytest.raises(InputError, match="Choose photos"):
        audit.parts.browser.forest("crops")
    assert len(audit.parts.browser.forest("photos").samples) == len(audit.images)
    assert len(audit.parts.concepts.pictures("crops", audit.detections["label"][0]))


def test_unusable_searches_are_refused(audit):
    browser, ids = audit.parts.browser, audit.detections["id"]
    with pytest.raises(InputError, match="both positive and negative"):
        browser.search("crops", ids[:2], ids[1:3])
    with pytest.raises(InputError, match="at most"):
        browser.search("crops", ids[: limits.BROWSE_EXAMPLES + 1])
    with pytest.raises(InputError, match="crops or photos"):
        browser.search("rows", [])
    for address in ("colour:99999999", "shape:1", "colour:-1", ""):
        with pytest.raises(InputError, match="gone"):
            browser.forest("crops").locate(address)


def test_with_no_index_it_says_how_to_get_one(workspace):
    with pytest.raises(InputError, match="index"):
        boxaudit.open(DEMO, workspace=workspace).parts.browser.search("photos", [])
