"""The Metrics page: from a number to its photos, and from a suspect to a corrected truth."""

import json
import re

import pytest
from playwright.sync_api import expect

import boxaudit
from boxaudit import Filter
from tests.browser.gestures import tile_ids
from tests.servers import DEMO, DEMO_TRUTH

GRID_TITLE = ".grid-heading h2"


@pytest.fixture
def audit(workspace):
    return boxaudit.open(DEMO, truth=DEMO_TRUTH, workspace=workspace)


def stat(page, name):
    return page.locator(".stat").filter(has=page.get_by_text(name, exact=True)).locator("strong")


def open_tab(page, name):
    page.locator("#details-panel header").get_by_role("button", name=name).click()


def click_mark(page, selector):
    """Plotly listens on a layer above its marks, and wants the mouse to arrive first."""
    mark = page.locator(f"#metric-chart {selector}").first
    expect(mark).to_be_visible()
    mark.hover(force=True)
    expect(page.locator("#metric-chart .hovertext")).to_be_visible()
    mark.click(force=True)


def test_from_the_weakest_class_to_its_errors_by_keyboard(serve, visit, audit):
    page = visit(serve(DEMO, "--truth", DEMO_TRUTH), "metrics", name="Ann")
    expect(stat(page, "AP")).to_have_text(f"{audit.metrics().ap:.3f}")
    false = audit.scorecard().detections()["id"].tolist()
    assert tile_ids(page)[:5] == false[:5]

    label = audit.scorecard().classes()["label"].iloc[0]
    card = audit.scorecard(Filter(label=label))
    page.locator("#classes-panel th button").last.focus()
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    expect(page.locator("#errors-panel h2")).to_have_text(f"Errors of {label}")
    expect(stat(page, "AP50")).to_have_text(f"{card.metrics().ap50:.3f}")
    expect(page.locator("#classes-panel [aria-current] .name button")).to_be_focused()
    page.locator("#errors-panel").get_by_role("button", name="Missed").press("Enter")
    expect(page.locator(GRID_TITLE)).to_have_text(f"{label} · Missed")
    assert set(tile_ids(page)) <= set(audit.truth.query("label == @label")["id"])

    page.keyboard.press("Escape")
    page.get_by_role("button", name="Clear").click()
    score, f1 = audit.scorecard().best_threshold()
    expect(page.locator("#score-numbers")).to_contain_text(f"Try {score:.2f}")
    page.keyboard.press("b")
    expect(stat(page, "F1")).to_have_text(f"{f1:.3f}")
    expect(stat(page, "AP")).to_have_text(f"{audit.metrics().ap:.3f}")


def test_marks_open_their_photos(serve, visit, audit):
    page = visit(serve(DEMO, "--truth", DEMO_TRUTH), "metrics?tab=confusion", name="Ann")
    cell = page.locator("#metric-chart .heatmap-label").first
    number = cell.text_content()
    click_mark(page, ".heatmap-label")
    expect(page).to_have_url(re.compile("pick=confused"))
    expect(page.locator(".grid-heading .muted").first).to_have_text(number)

    open_tab(page, "Calibration")
    expect(page.locator("#metric-chart")).to_contain_text("too modest")
    click_mark(page, ".point")
    lowest = audit.scorecard().calibration().iloc[0]
    expect(page.locator(GRID_TITLE)).to_contain_text(f"Scores {lowest['start']:.1f}")

    open_tab(page, "Threshold")
    expect(page.locator("#metric-chart")).to_contain_text("Best F1")
    click_mark(page, ".point")
    expect(page.locator("#score-value")).to_have_text(
        f"{audit.scorecard().best_threshold()[0]:.2f}"
    )

    open_tab(page, "Slices")
    page.get_by_role("button", name="Medium objects").click()
    expect(page.locator(GRID_TITLE)).to_contain_text("medium objects")


def test_a_mistake_in_the_truth_is_mended_undone_and_opened_in_the_editor(serve, visit, audit):
    files, truth, ap = DEMO_TRUTH.read_bytes(), audit.truth, audit.metrics().ap
    mistakes = audit.scorecard().mistakes()
    page = visit(serve(DEMO, "--truth", DEMO_TRUTH), "metrics", name="Ann")
    open_tab(page, "Truth")
    expect(page.locator(GRID_TITLE)).to_have_text("Likely mistakes in the truth")
    assert tile_ids(page)[:2] == mistakes["id"][:2].tolist()
    tile = page.locator(f'.tile[data-id="{mistakes["id"][0]}"]')
    tile.click()
    page.keyboard.press("t")
    expect(tile).to_have_count(0)
    assert audit.metrics().ap > ap
    expect(stat(page, "AP")).to_have_text(f"{audit.metrics().ap:.3f}")
    assert DEMO_TRUTH.read_bytes() == files

    page.keyboard.press("z")
    expect(tile).to_be_visible()
    assert audit.truth.equals(truth)
    page.get_by_role("button", name="Edit", exact=True).first.click()
    expect(page.locator(".editor-photo h2")).to_have_text(mistakes["image"][0])


def test_without_truth_it_says_what_to_do_and_then_uses_done_photos(serve, visit, workspace):
    audit = boxaudit.open(DEMO, workspace=workspace)
    page = visit(serve(), "metrics", name="Ann")
    expect(page.locator("main")).to_contain_text("mark them done")
    image = audit.detections["image"][0]
    audit.confirm(audit.detections["id"][0])
    audit.mark_done(image)
    page.reload()
    expect(page.locator("#coco-numbers")).to_contain_text(f"1 of {len(audit.images)} photos")
    expect(stat(page, "True")).to_have_text("1")
    assert set(tile_ids(page)) == set(audit.detections.query("image == @image")["id"][1:])


def test_two_runs_side_by_side_with_no_photo_files(serve, visit, tmp_path):
    boxes = [{"image_id": 1, "category_id": 1, "bbox": [30 * i, 0, 20, 20]} for i in range(3)]
    files = {
        "truth": {
            "images": [{"id": 1, "file_name": "a.jpg", "width": 100, "height": 100}],
            "categories": [{"id": 1, "name": "<b>cat</b>"}],
            "annotations": [box | {"id": i + 1} for i, box in enumerate(boxes)],
        },
        "old": [boxes[0] | {"score": 0.9}],
        "new": [box | {"score": 0.8} for box in boxes[1:]],
    }
    for name, content in files.items():
        (tmp_path / f"{name}.json").write_text(json.dumps(content))
    truth, old, new = (tmp_path / f"{name}.json" for name in files)
    server = serve(truth, "--predictions", old, "--predictions", new)
    page = visit(server, "metrics", name="Ann")
    expect(page.locator("#details-panel")).to_contain_text("gains 2 objects and loses 1")
    page.get_by_role("button", name="2 gained").click()
    expect(page.locator(".tile .name")).to_have_text(["<b>cat</b>"] * 2)
    open_tab(page, "Confusion")
    expect(page.locator("#metric-chart .ytick text").first).to_have_text("<b>cat</b>")
