"""The Audit page, and the main job from a bar to the export."""

import json
import re
import zipfile
from urllib.parse import parse_qs, urlsplit

import numpy as np
import pytest
from playwright.sync_api import expect

import boxaudit
from tests.browser.gestures import drag, lasso, tile_ids
from tests.servers import DEMO, DEMO_TRUTH

SELECTED = ".tile[aria-selected=true]"


def saved(workspace, verdict):
    table = boxaudit.open(DEMO, workspace=workspace).detections
    return set(table.loc[table["verdict"] == verdict, "id"])


def heading(page):
    return page.locator(".grid-heading")


@pytest.mark.parametrize("data", ["demo", "vast-mc2"])
def test_from_a_bar_to_the_export_across_a_restart(serve, visit, request, workspace, data):
    data = DEMO if data == "demo" else request.getfixturevalue("real_data") / data
    server = serve(data)
    page = visit(server, "?order=low", refusals=True)
    bar = page.locator("a.bar").first
    label = bar.get_attribute("data-class")
    bar.click()
    expect(heading(page).locator("h2")).to_have_text(label)
    expect(page.locator(".references img").first).to_be_visible()
    ids, tiles = tile_ids(page), page.locator(".tile")
    tiles.nth(0).click()
    tiles.nth(2).click(modifiers=["Shift"])
    page.keyboard.press("r")
    expect(page.locator(".tile[data-status=rejected]")).to_have_count(3)
    detections = boxaudit.open(data, workspace=workspace).detections.set_index("id")
    scores = detections.loc[detections["label"] == label, "score"]
    moved = f"rose from {scores.mean():.4f} to {scores.drop(ids[:3]).mean():.4f}"
    expect(page.locator("#projection-finding")).to_contain_text(moved)
    expect(page.locator("#projection .point")).to_have_count(2)

    tiles.nth(4).dblclick()
    expect(page.locator("#stage .chosen")).to_be_visible()
    page.keyboard.press("w")
    drag(page, "#stage img", (0.25, 0.25), (0.75, 0.5))
    expect(page.locator(".editor-boxes")).to_contain_text("redrawn")

    server.stop()
    server.start()
    page.goto(server.url())
    expect(page.locator(".totals")).to_contain_text("3 rejected")
    page.get_by_role("button", name="Export").click()
    expect(page.locator("dialog .callout")).to_contain_text(f"{len(detections) - 4:,}")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download zip").click()
    coco = json.loads(zipfile.ZipFile(download.value.path()).read("annotations.json"))
    (photo,), (box,) = coco["images"], coco["annotations"]
    assert photo["file_name"] == detections.loc[ids[4], "image"]
    shares = np.array(box["bbox"]) / ([photo["width"], photo["height"]] * 2)
    np.testing.assert_allclose(shares, [0.25, 0.25, 0.5, 0.25], atol=0.01)
    with page.expect_download() as download:
        page.get_by_role("link", name="Log as CSV").click()
    log = download.value.path().read_text("utf-8-sig").splitlines()
    assert {id for id in ids for line in log if f",{id}," in line and ",rejected," in line} == {
        *ids[:3]
    }


def test_tiles_are_selected_by_drag_and_by_keyboard(serve, visit, workspace):
    page = visit(serve(), "?order=high")
    ids = tile_ids(page)
    drag(page, ".tile", (0.5, 0.5), (2.5, 0.6))
    expect(page.locator(SELECTED)).to_have_count(3)
    page.keyboard.press("Escape")
    expect(page.get_by_role("button", name="Reject r", exact=True)).to_be_disabled()
    for key in ("ArrowRight", " ", "ArrowRight", "ArrowRight", " ", "c"):
        page.keyboard.press(key)
    expect(page.locator(".tile[data-status=confirmed]")).to_have_count(2)
    assert saved(workspace, "confirmed") == {ids[1], ids[3]}
    page.keyboard.press("z")
    expect(page.locator(".tile[data-status=confirmed]")).to_have_count(0)
    page.keyboard.press("h")
    expect(page.locator("dialog s")).to_contain_text("Confirmed 2")
    page.keyboard.press("Escape")
    page.keyboard.press("?")
    expect(page.locator(".key-list")).to_contain_text("reject the rest of the page")


@pytest.mark.parametrize(
    ("key", "chosen", "rest"), [("x", "confirmed", "rejected"), ("v", "rejected", "confirmed")]
)
def test_one_key_decides_all_in_sight_and_brings_the_next_batch(
    serve, visit, workspace, key, chosen, rest
):
    page = visit(serve())
    ids = tile_ids(page)
    expect(page.locator(".tile").last).to_be_in_viewport(ratio=0.99)
    page.locator(".tile").nth(1).click()
    page.keyboard.press(key)
    expect(page.locator(f'.tile[data-id="{ids[0]}"]')).to_have_count(0)
    assert not set(tile_ids(page)) & set(ids)
    assert saved(workspace, chosen) == {ids[1]}
    assert saved(workspace, rest) == set(ids) - {ids[1]}


def test_paging_a_queue_after_some_verdicts_skips_no_tile(serve, visit):
    page = visit(serve(), "?order=high")
    first = tile_ids(page)
    page.keyboard.press("]")
    expect(heading(page)).to_contain_text(f"{len(first) + 1}–")
    assert not set(first) & set(tile_ids(page))
    page.get_by_label("Order").select_option("real")
    expect(heading(page)).to_contain_text("likely real first")
    page.locator(".tile").first.click()
    page.keyboard.press("r")
    expect(page.locator(".tile[data-status=rejected]")).to_have_count(1)
    page.keyboard.press("]")
    expect(page).to_have_url(re.compile(f"from={len(first) - 1}$"))


def test_relabelling_in_bulk_adds_the_class_to_the_filter(serve, visit, workspace):
    page = visit(serve())
    ids = tile_ids(page)
    page.keyboard.press("a")
    page.keyboard.press("l")
    page.locator("dialog input").fill("teapot")
    page.keyboard.press("Enter")
    expect(page.locator("#set-label option[value=teapot]")).to_be_attached()
    reviewed = boxaudit.open(DEMO, workspace=workspace).reviewed
    assert (set(reviewed["id"]), set(reviewed["label"])) == (set(ids), {"teapot"})


def test_a_lasso_fills_the_grid_with_what_it_encloses(serve, visit, workspace):
    page = visit(serve(), "?points=detection")
    expect(page.locator("#size .point").first).to_be_attached()
    lasso(page, "#size .nsewdrag", (0.3, 0.05), (0.9, 0.5))
    expect(heading(page)).to_contain_text("Lassoed by size")
    corners = np.array(parse_qs(urlsplit(page.url).query)["of"][0].split(","), float).reshape(-1, 2)
    (left, bottom), (right, top) = corners.min(axis=0), corners.max(axis=0)
    audit = boxaudit.open(DEMO, workspace=workspace)
    table = audit.detections.merge(audit.images, on="image", suffixes=("", "_of_photo"))
    size = np.log10(100 * table.eval("width * height / width_of_photo / height_of_photo"))
    inside = table["id"][size.between(left, right) & table["score"].between(bottom, top)]
    assert set(tile_ids(page)) <= set(inside)
    shown = int(heading(page).locator(".muted").first.inner_text().split()[0])
    assert shown == pytest.approx(len(inside), rel=0.03)

    lasso(page, "#clutter .nsewdrag", (0.1, 0.1), (0.6, 0.9))
    expect(heading(page)).to_contain_text("Lassoed by clutter")


def test_a_click_on_a_class_sets_the_filter_and_a_copied_link_opens_the_same(serve, visit):
    server = serve()
    page = visit(server, "?order=high&score=0.5")
    page.locator("#size .point").first.click(force=True)
    expect(page).to_have_url(re.compile("label="))
    label = parse_qs(urlsplit(page.url).query)["label"][0]
    expect(heading(page).locator("h2")).to_have_text(label)
    assert "token" not in page.url
    other = visit(server, link=f"{page.url}&token={server.token}")
    expect(other.locator("#set-label")).to_have_value(label)
    expect(other.locator("#score-value")).to_have_text("0.50")
    assert tile_ids(other) == tile_ids(page)
    page.go_back()
    expect(heading(page).locator("h2")).to_have_text("All classes")


def test_the_size_chart_names_each_class_that_is_chosen(serve, visit):
    page = visit(serve())
    expect(page.locator("#size .point").first).to_be_attached()
    for bar in page.locator("a.bar").all()[:4]:
        bar.click()
        name = bar.get_attribute("data-class")
        expect(page.locator("#size").get_by_text(name, exact=True).first).to_be_visible()


def test_a_spot_check_gives_a_precision(serve, visit, workspace):
    page = visit(serve())
    page.get_by_role("button", name="Spot check").click()
    page.locator("dialog input").fill("10")
    page.keyboard.press("Enter")
    expect(heading(page).locator("h2")).to_have_text("Spot check")
    page.locator(".tile").first.click()
    page.keyboard.press("x")
    expect(page.locator("#grid-panel")).to_contain_text("The spot check is finished")
    precision = boxaudit.open(DEMO, workspace=workspace).precision()
    assert precision.checks == 10
    expect(page.locator(".beside")).to_contain_text(f"{precision.low:.1%} to {precision.high:.1%}")


def test_the_demo_says_what_it_is_lists_its_problems_and_switches_its_truth_on(start, visit):
    server = start("demo", "--no-index")
    page = visit(server, link=server.address)
    expect(page.locator(".about")).to_contain_text("synthetic")
    page.get_by_role("button", name="problems").click()
    expect(page.locator("dialog tbody tr")).to_have_count(len(boxaudit.open(DEMO).problems))
    page.keyboard.press("Escape")
    page.get_by_role("button", name="Truth").click()
    expect(page.locator(".bars-key")).to_contain_text("false by truth")
    measured = boxaudit.open(DEMO, truth=DEMO_TRUTH).false_positives().table["false_detections"]
    expect(page.locator("a.bar > :last-child").first).to_have_text(f"{measured[0]:.0f}")


def test_a_selection_outlives_a_resized_window(serve, visit):
    page = visit(serve(), "?order=high")
    ids = tile_ids(page)
    page.locator(".tile").nth(1).click()
    page.set_viewport_size({"width": 1920, "height": 1080})
    expect(page.locator(".tile").nth(len(ids))).to_be_visible()
    expect(page.locator(SELECTED)).to_have_attribute("data-id", str(ids[1]))


def test_rejecting_all_alike_is_previewed_unseen_and_undone_at_once(serve, visit, indexed):
    audit = boxaudit.open(DEMO, workspace=indexed)
    judged = boxaudit.open(DEMO, truth=DEMO_TRUTH)
    real = judged.parts.evaluation.matches().true_positive
    ids, taught = audit.detections["id"], np.arange(len(real)) % 3 == 0
    audit.confirm(ids[taught & real])
    audit.reject(ids[taught & ~real])
    before = saved(indexed, "rejected")
    page = visit(serve(), "?order=wrong")
    shown = tile_ids(page)
    page.keyboard.press("a")
    page.keyboard.press("s")
    expect(page.locator("dialog .tile").first).to_be_visible()
    assert saved(indexed, "rejected") == before
    offer = page.locator("dialog button.reject")
    promised = int(offer.inner_text().split()[1])
    offer.click()
    expect(page.locator("#toast")).to_contain_text("unseen")
    assert len(saved(indexed, "rejected") - before) == promised > len(shown)
    assert np.count_nonzero(audit.state().evidence) == taught.sum() + len(shown)
    page.keyboard.press("z")
    expect(page.locator("#toast")).to_contain_text("Undid")
    assert saved(indexed, "rejected") == before
