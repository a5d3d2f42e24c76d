import re

import pytest
from playwright.sync_api import expect

import boxaudit
from tests.servers import DEMO


@pytest.fixture
def audit(indexed):
    return boxaudit.open(DEMO, workspace=indexed)


def listed(tiles, name="id"):
    return tiles.evaluate_all(f"tiles => tiles.map(tile => tile.dataset.{name})")


def commonest(audit, n):
    """The ids of n detections of one class, and of 30 of others."""
    table = audit.detections
    inside = table["label"] == table["label"].mode()[0]
    sides = table["id"][inside].sample(n, random_state=0), table["id"][~inside][::9][:30]
    return table["label"].mode()[0], *(",".join(map(str, side)) for side in sides)


def test_mark_examples_from_a_varied_start_and_take_marks_back(audit, serve, visit):
    page = visit(serve(), "browse")
    top, yes = page.locator("#matches .tile"), page.locator("#examples [data-example=yes]")
    no = page.locator("#examples [data-example=no]")
    top.first.wait_for()
    assert len(set(listed(top, "label"))) > 3
    first = listed(top)[0]
    page.keyboard.press("ArrowRight")
    page.keyboard.press("p")
    expect(page.locator(".cover")).to_contain_text("One positive is its own cover")
    assert listed(yes) == [first]

    shown = listed(top)
    assert first not in shown
    expect(top.first).to_be_focused()
    top.nth(0).click()
    top.nth(1).click()
    page.keyboard.press("x")
    expect(yes).to_have_count(3)
    expect(page.locator(".tile[aria-selected=true]")).to_have_count(0)
    assert set(listed(no)) == set(shown[2:])
    assert not set(listed(top)) & set(shown)

    no.first.click()
    page.get_by_role("button", name="Unmark").click()
    expect(no).to_have_count(len(shown) - 3)
    page.go_back()
    expect(no).to_have_count(len(shown) - 2)
    page.get_by_role("button", name="New search").click()
    expect(page.locator("#matches")).to_contain_text("A varied selection")
    assert audit.history().empty


def test_a_cover_names_its_tree_moves_and_fills_the_grid(audit, serve, visit):
    label, yes, no = commonest(audit, 12)
    total = (audit.detections["label"] == label).sum()
    page = visit(serve(), f"browse?yes={yes}&no={no}")
    cover = page.locator(".cover")
    nearest = cover.locator(".level").first
    expect(cover.locator("h2")).to_contain_text(f"Class tree · {label}")
    expect(cover).to_contain_text(f"12 of your 12 positives with {total - 12} unlabelled crops")
    assert set(listed(nearest.locator(".tile"), "label")) == {label}
    assert label not in listed(cover.locator(".level").last.locator(".tile"), "label")

    cover.get_by_label("Up the tree").click()
    expect(nearest).to_contain_text(f"{len(audit.detections):,} crops")
    cover.get_by_label("Down the tree").click()
    expect(nearest).to_contain_text(f"The cover {total} crops", use_inner_text=True)

    cover.get_by_role("button", name="Grid").click()
    expect(page.locator(".grid-heading")).to_contain_text(re.compile(f"tree · {label}\\s+{total}"))
    assert set(listed(page.locator("#grid-panel .tile"), "label")) == {label}


def test_a_cover_goes_to_teach_with_the_examples_as_labels(audit, serve, visit):
    label, yes, no = commonest(audit, 12)
    page = visit(serve(), f"browse?yes={yes}&no={no}")
    page.locator(".cover").get_by_role("button", name="Teach").click()
    expect(page.locator("#teach-finding")).to_contain_text("30 negative and 12 positive")
    brought = page.locator(".sample[aria-selected=true]")
    expect(brought.first).to_be_visible()
    labels = audit.detections.set_index("id")["label"]
    assert set(labels[[int(key) for key in listed(brought, "sample")]]) == {label}


def test_more_like_this_starts_from_a_tile_of_the_grid(audit, serve, visit):
    page = visit(serve())
    tile = page.locator("#grid-panel .tile").nth(2)
    id = tile.get_attribute("data-id")
    tile.hover()
    tile.locator("[data-like]").click()
    expect(page.locator("#examples .tile")).to_have_attribute("data-id", id)
    best = listed(page.locator("#matches .tile"))
    page.locator("#matches").get_by_role("button", name="Grid").click()
    expect(page.locator(".grid-heading")).to_contain_text("Best matches")
    assert listed(page.locator("#grid-panel .tile"))[:8] == best[:8]


def test_photos_are_browsed_under_the_filter(audit, serve, visit):
    image, owner = audit.images["image"][0], audit.images["owner"].iloc[-1]
    page = visit(serve(), f"browse?like_photo={image}&owner={owner}")
    expect(page.locator("#examples .tile")).to_have_attribute("data-image", image)
    theirs = audit.images["image"][audit.images["owner"] == owner]
    assert set(listed(page.locator("#matches .tile"), "image")) == set(theirs)


def test_the_page_waits_for_the_index_and_then_fills_itself(serve, visit, workspace):
    page = visit(serve(), "browse")
    expect(page.locator(".browse .empty")).to_contain_text("index")
    boxaudit.open(DEMO, workspace=workspace).index()
    expect(page.locator("#matches .tile").first).to_be_visible()
