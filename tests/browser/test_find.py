import pytest
from playwright.sync_api import expect

import boxaudit
from tests.servers import DEMO, DEMO_TRUTH


@pytest.fixture
def audit(indexed):
    return boxaudit.open(DEMO, workspace=indexed)


@pytest.fixture
def label(audit):
    return audit.dataset.references["label"][0]


def images(page):
    expect(page.locator(".finder .tile")).to_have_count(12)
    return page.locator(".finder .tile").evaluate_all("tiles => tiles.map(t => t.dataset.image)")


def test_from_captions_to_a_class_and_through_a_batch_by_keyboard(audit, label, serve, visit):
    expected = audit.find(label, 12)
    page = visit(serve(), "find", name="Ann")
    expect(page.locator("#captions-panel")).to_be_visible()
    page.get_by_role("button", name="Finder", exact=True).click()
    page.locator(f".finder-classes button[title={label}]").click()
    first = images(page)
    assert first == expected["image"].tolist()
    for tile in page.locator(".finder .tile").all():
        expect(tile).to_be_in_viewport(ratio=1)
    expect(page.locator(".close-up")).to_contain_text(first[0])
    expect(page.locator(".finder aside")).to_contain_text("no backbone")
    expect(page.locator(".tile .overlay").first).to_be_visible()
    page.keyboard.press("h")
    expect(page.locator(".tile .overlay").first).to_be_hidden()

    for key in "crc":
        page.keyboard.press(key)
    expect(page.locator(".tile[data-status=confirmed]")).to_have_count(2)
    expect(page.locator(".grid-heading")).to_contain_text("Boxed in 2 photos")
    assert sorted(audit.reviewed["image"]) == sorted([first[0], first[2]])
    assert audit.reviewed.set_index("image").loc[first[0], "x"] == expected["x"][0]

    page.locator(".finder .tile").nth(5).click()
    page.keyboard.press("x")
    expect(page.locator(".tile[data-status=unreviewed]")).to_have_count(12)
    assert not set(images(page)) & set(first)
    assert (len(audit.reviewed), len(audit.state().dismissed)) == (3, 9)

    page.keyboard.press("z")
    expect(page.locator(".grid-heading")).to_contain_text("ruled out in 1")


def test_a_link_from_the_totems_skipping_and_the_editor(audit, label, serve, visit):
    expected = audit.find(label, 24, new_owners=True)["image"].tolist()
    page = visit(serve(), f"find?label={label}&new_owners=1", name="Ann")
    assert images(page) == expected[:12]
    page.keyboard.press("]")
    expect(page.locator(".finder .tile").first).to_have_attribute("data-image", expected[12])
    page.keyboard.press("e")
    expect(page.locator(".editor-photo")).to_have_attribute("data-shown", expected[12])
    assert f"draw={label}" in page.url


def test_the_editor_starts_from_the_proposed_box(audit, label, serve, visit):
    image, x, *rest = audit.find(label, 1).iloc[0]
    page = visit(serve(), f"find?label={label}", name="Ann")
    assert images(page)[0] == image
    page.keyboard.press("e")
    expect(page.locator("#toast")).to_contain_text("proposed box")
    page.keyboard.press("ArrowRight")
    page.keyboard.press("Enter")
    expect(page.locator("#toast")).to_contain_text(label)
    ((left, *same),) = audit.state().reviewed.xywh
    assert left > x and same == pytest.approx(rest, abs=0.01)
    page.keyboard.press("b")
    assert image not in images(page)


def test_with_a_truth_an_accepted_box_joins_it(indexed, label, serve, visit):
    audit = boxaudit.open(DEMO, truth=DEMO_TRUTH, workspace=indexed)
    before, expected = len(audit.truth), audit.find(label, 12, beyond_truth=True)
    page = visit(serve(DEMO, "--truth", DEMO_TRUTH), f"find?label={label}", name="Ann")
    assert images(page) == expected["image"].tolist()
    page.keyboard.press("c")
    expect(page.locator(".tile[data-status=confirmed]")).to_have_count(1)
    assert len(audit.truth) == before + 1


def test_the_page_fills_itself_once_the_server_has_indexed(start, workspace, visit):
    label = boxaudit.open(DEMO, workspace=workspace).dataset.references["label"][0]
    page = visit(start("serve", DEMO, "--workspace", workspace), f"find?label={label}")
    expect(page.locator(".finder .tile")).to_have_count(12, timeout=180_000)


def test_with_no_index_it_says_what_to_do(serve, workspace, visit):
    label = boxaudit.open(DEMO, workspace=workspace).labels[0]
    page = visit(serve(), f"find?label={label}")
    expect(page.locator("#finder-panel")).to_contain_text("Run `boxaudit index`")
