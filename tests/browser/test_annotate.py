"""The box editor."""

import numpy as np
import pytest
from playwright.sync_api import expect

import boxaudit
from boxaudit.boxes import XYWH
from tests.browser.gestures import drag, tile_ids
from tests.servers import DEMO

CHOSEN = ".editor-boxes [aria-selected=true]"


@pytest.fixture
def audit(workspace):
    return boxaudit.open(DEMO, workspace=workspace)


@pytest.fixture
def detection(audit):
    return audit.detections.query("x > 30 and y > 30 and width > 40 and height > 40").iloc[0]


@pytest.fixture
def page(serve, visit, detection):
    page = visit(serve(), f"annotate?image={detection['image']}&box={detection['id']}")
    expect(page.locator("#stage .chosen")).to_be_visible()
    return page


def await_decision(page, summary):
    expect(page.locator("#toast")).to_contain_text(summary)
    expect(page.locator("[data-fragment=editor]")).not_to_have_attribute("aria-busy", "true")


def test_a_box_is_moved_resized_and_restored_with_the_mouse(page, audit, detection):
    x, y, width, height = detection[XYWH]
    drag(page, "#stage .chosen .body", (0.5, 0.5), (0.25, 0.5))
    expect(page.locator("#stage .first")).to_be_visible()
    drag(page, "#stage .chosen .body", (1, 1), (0.5, 0.75))
    expect(page.locator("[data-fragment=editor]")).to_have_attribute("data-revision", "2")
    expected = [x - width / 4, y, width / 2, height * 0.75]
    np.testing.assert_allclose(audit.reviewed[XYWH].iloc[0], expected, atol=2.5)
    page.keyboard.press("u")
    expect(page.locator("#stage .first")).to_have_count(0)
    assert audit.reviewed.empty


def test_a_box_drawn_while_zoomed_and_panned_lands_on_the_same_pixels(page, audit, detection):
    page.keyboard.press("Escape")
    page.get_by_role("button", name="Add a class").click()
    page.locator("dialog input").fill("teapot")
    page.keyboard.press("Enter")
    expect(page.locator("#draw-class")).to_have_value("teapot")
    before = page.locator("#stage img").bounding_box()
    page.locator("#stage").hover()
    page.mouse.wheel(0, -100)
    drag(page, "#stage", (0.5, 0.5), (0.55, 0.45), button="right")
    assert page.locator("#stage img").bounding_box()["width"] > 1.3 * before["width"]
    drag(page, "#stage img", (0.4, 0.4), (0.6, 0.5))
    await_decision(page, "Added teapot")
    size = audit.images.set_index("image").loc[detection["image"], ["width", "height"]].tolist()
    shares = audit.reviewed[XYWH].iloc[0] / (size * 2)
    np.testing.assert_allclose(shares, [0.4, 0.4, 0.2, 0.1], atol=0.005)


def test_the_keyboard_alone_draws_moves_relabels_deletes_and_finishes(page, audit, detection):
    for key in ("ArrowRight", "Shift+ArrowDown", "l"):
        page.keyboard.press(key)
    page.locator("dialog input").fill("teapot")
    page.keyboard.press("Enter")
    expect(page.locator(CHOSEN)).to_contain_text("teapot")
    (moved,) = audit.reviewed.itertuples()
    assert (moved.label, moved.y, moved.width) == pytest.approx(
        ("teapot", *detection[["y", "width"]]), abs=0.01
    )
    assert moved.x > detection["x"]
    assert moved.height > detection["height"]
    for key in ("n", "ArrowLeft", "Enter"):
        page.keyboard.press(key)
    expect(page.locator("[data-origin=added]")).to_have_count(1)
    page.keyboard.press("j")
    expect(page.locator(CHOSEN)).to_contain_text("added")
    page.keyboard.press("Delete")
    expect(page.locator("[data-origin=added]")).to_have_count(0)
    page.keyboard.press("d")
    expect(page.locator(".editor-photo")).to_contain_text("Done: every object is boxed")
    assert len(audit.reviewed) == audit.state().done.sum() == 1


def test_it_steps_through_the_selection_and_goes_back(serve, visit, audit):
    label = audit.detections["label"].mode()[0]
    page = visit(serve(), f"?label={label}&order=high")
    ids = tile_ids(page)
    page.locator(".tile").nth(1).dblclick()
    total = (audit.detections["label"] == label).sum()
    expect(page.locator("#editor-position")).to_have_text(f"2 of {total}")
    page.keyboard.press("]")
    expect(page.locator(CHOSEN)).to_have_attribute("data-id", str(ids[2]))
    expect(page.locator(".editor-references:visible")).to_contain_text(label)
    page.keyboard.press("b")
    assert tile_ids(page) == ids


def test_a_photo_is_opened_by_a_part_of_its_name(page, audit):
    photo = audit.dataset.photos.query("caption != ''").iloc[-1]
    field = page.get_by_placeholder("Photo name")
    field.fill(photo["image"].rpartition("/")[2].upper())
    field.press("Enter")
    expect(page.locator(".editor-photo blockquote")).to_have_text(photo["caption"])
