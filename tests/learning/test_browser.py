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


def test_another_process_gets_the_same_trees_from_the_cache(audit, monkeypatch):
    grown = audit.parts.browser.forest("crops").trees
    monkeypatch.delattr("boxaudit.learning.browsing.trees.cluster")
    again = boxaudit.open(DEMO, truth=DEMO_TRUTH, workspace=audit.workspace.folder)
    for name, tree in again.parts.browser.forest("crops").trees.items():
        assert np.array_equal(tree.parent, grown[name].parent)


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
