import re
from itertools import combinations

import pandas as pd
import pytest
from playwright.sync_api import expect

import boxaudit
from dashboard.access import Access
from tests.servers import DEMO

DISHES = DEMO.parent / "dishes.csv"


@pytest.fixture
def teach(start, visit, workspace):
    """`boxaudit teach` on a table, in a browser."""

    def teach(file=DISHES, **options):
        return ready(visit(start("teach", file, "--workspace", workspace), **options))

    return teach


def ready(page):
    """Wait for the layout, and for its glide to end."""
    page.locator("#teach-canvas:not([aria-busy]) .sample").first.wait_for()
    page.evaluate("Promise.allSettled(document.getAnimations().map((glide) => glide.finished))")
    return page


def press(page, name):
    page.get_by_role("button", name=name).click()
    ready(page)


def sample(page, key):
    return page.locator(f'.sample[data-sample="{key}"]')


def drag(page, key, share):
    """To a share of the canvas's width."""
    canvas = page.locator("#teach-canvas").bounding_box()
    sample(page, key).hover()
    page.mouse.down()
    page.mouse.move(canvas["x"] + share * canvas["width"], canvas["y"] + 200, steps=2)
    page.mouse.up()
    ready(page)


def layout(page):
    """By key: side, confidence, the edges in pixels, and the middle from -1 to 1."""
    rows = page.locator(".sample").evaluate_all(
        "all => all.map((one) => ({...one.dataset, ...one.getBoundingClientRect().toJSON()}))"
    )
    table = pd.DataFrame(rows).set_index("sample").astype({"confidence": float})
    canvas = page.locator("#teach-canvas").bounding_box()
    return table.assign(at=(table.left + table.right - 2 * canvas["x"]) / canvas["width"] - 1)


def assert_none_hides_another(table):
    for a, b in combinations(table.itertuples(), 2):
        assert a.right <= b.left or b.right <= a.left or a.bottom <= b.top or b.bottom <= a.top


def save(page, name):
    page.get_by_label("Name of the concept").fill(name)
    page.keyboard.press("Enter")
    expect(page.locator(".concept strong", has_text=name)).to_be_visible()
    ready(page)


def exported(page, name):
    with page.expect_download() as download:
        page.get_by_label(f"Export {name}").click()
    return pd.read_csv(download.value.path())


def test_three_herbivores_and_three_carnivores_separate_the_rest(teach, real_data):
    page = teach(real_data / "animals" / "attributes.csv")
    before = layout(page)
    assert (len(before), before["at"].abs().max() < 0.45) == (50, True)
    assert_none_hides_another(before)
    for name in ("cow", "deer", "rabbit"):
        drag(page, name, 0.04)
    for name in ("lion", "wolf", "tiger"):
        drag(page, name, 0.96)
    press(page, "Update layout")
    after = layout(page)
    assert after.loc[["sheep", "antelope", "giraffe", "ox", "moose"], "at"].max() < -0.3
    assert after.loc[["leopard", "bobcat", "fox", "weasel"], "at"].min() > 0.3
    assert after["at"].corr(after["confidence"]) > 0.97
    assert_none_hides_another(after)
    expect(page.locator("#teach-learnt")).to_contain_text(re.compile("meat|hunter|fierce"))


def test_distance_is_confidence_and_one_side_asks_for_the_other(teach):
    page = teach()
    drag(page, "brownie", 0.99)
    drag(page, "waffles", 0.86)
    press(page, "Update layout")
    expect(page.locator("#toast")).to_contain_text("needs a negative")
    table = layout(page)
    assert table.loc["brownie", "confidence"] == 1 > table.loc["waffles", "confidence"] > 0.25
    assert (table["confidence"] != 0).sum() == (table["side"] == "positive").sum() == 2
    drag(page, "waffles", 0.5)
    expect(sample(page, "waffles")).to_have_attribute("data-side", "")


def test_undo_redo_and_reset_of_labels_and_layouts_outlive_a_reload(teach):
    def confidences():
        return layout(page)["confidence"].sort_index()

    page = teach(reduced_motion="reduce")
    drag(page, "brownie", 0.98)
    drag(page, "steak", 0.02)
    press(page, "Update layout")
    first = confidences()
    drag(page, "pizza", 0.98)
    press(page, "Undo label")
    assert confidences().equals(first)
    press(page, "Redo label")
    expect(sample(page, "pizza")).to_have_attribute("data-side", "positive")
    press(page, "Update layout")
    second = confidences()
    assert second["lasagne"] > first["lasagne"]

    page.reload()
    ready(page)
    press(page, "Reset layout")
    assert (confidences() == 0).all()
    assert (layout(page)["side"] == "").all()
    press(page, "Undo layout")
    assert confidences().equals(second)
    press(page, "Undo layout")
    assert confidences().drop("pizza").equals(first.drop("pizza"))


def test_several_samples_are_dragged_at_once(teach):
    page = teach(reduced_motion="reduce")
    sample(page, "dal").click()
    sample(page, "pho").click(modifiers=["Shift"])
    drag(page, "dal", 0.02)
    assert set(layout(page).query("side == 'negative'").index) == {"dal", "pho"}

    table = layout(page).query("side == ''")
    row = table[table["top"] == table["top"].min()]
    page.mouse.move(row["left"].min() - 8, row["top"].min() + 2)
    page.mouse.down()
    page.mouse.move(row["right"].max() + 8, row["top"].min() + 12, steps=2)
    page.mouse.up()
    drag(page, row.index[0], 0.98)
    assert set(layout(page).query("side == 'positive'").index) == set(row.index)
    press(page, "Undo label")
    assert layout(page).query("side == 'positive'").empty


def test_a_concept_is_taught_by_keyboard_then_saved_exported_and_opened(teach):
    page = teach(reduced_motion="reduce")
    suggested = layout(page).query("rank != ''").sort_values("rank").index
    for key in ("s", "p", "s", "Shift+ArrowLeft", "Shift+ArrowLeft", "ArrowRight", "n", "u"):
        page.keyboard.press(key)
    expect(page.locator("#teach-finding")).to_contain_text("2 negative and 1 positive. Label those")
    name = "<b>=sweet</b>"
    save(page, name)
    shown, scores = layout(page), exported(page, name).set_index("dish")
    assert scores.loc[suggested[:2], "taught"].tolist() == [1, -0.5]
    assert (scores["confidence"] - shown["confidence"]).abs().max() < 0.001

    press(page, "Reset layout")
    page.locator(".concept strong").click()
    expect(page.locator(".sample:not([data-side=''])")).to_have_count(3)
    page.get_by_label(f"Delete {name}").click()
    expect(page.locator(".concept")).to_have_count(0)


def test_a_large_upload_shows_a_few_hundred_rows_and_a_bad_one_is_refused(teach, tmp_path):
    file, page = tmp_path / "many.csv", teach(refusals=True, reduced_motion="reduce")
    file.write_text("only a header\n")
    page.set_input_files("#teach-file", file)
    expect(page.locator("#notice")).to_contain_text("many.csv")
    file.write_text("name;size\n" + "".join(f"<i>{n}</i>;{n},5\n" for n in range(3000)))
    page.set_input_files("#teach-file", file)
    expect(page.locator("#teach-finding")).to_contain_text("3,000 rows")
    expect(sample(ready(page), "<i>0</i>")).to_have_text("<i>0</i>")
    drag(page, "<i>0</i>", 0.02)
    expect(sample(page, "<i>2998</i>")).to_have_count(0)
    page.get_by_label("Find rows").fill("I>2998<")
    page.keyboard.press("Enter")
    expect(sample(page, "<i>2998</i>")).to_be_focused()
    page.keyboard.press("p")
    press(page, "Update layout")
    assert 150 < len(layout(page)) < 250
    assert_none_hides_another(layout(page))
    save(page, "large")
    assert exported(page, "large")["positive"][::300].tolist()[:4] == [False] * 4


def test_the_audience_can_try_labels_and_can_write_nothing(start, visit, workspace):
    server = start("teach", DISHES, "--workspace", workspace)
    link = Access(server.token, "/", False).link(server.address, audience=True)
    page = ready(visit(server, link=link, reduced_motion="reduce"))
    drag(page, "brownie", 0.98)
    drag(page, "steak", 0.02)
    press(page, "Update layout")
    assert layout(page).loc["cheesecake", "confidence"] > 0.25
    expect(page.get_by_role("button", name=re.compile("Upload|Save"))).to_have_count(0)
    table = {"name": "t.csv", "mimeType": "text/csv", "buffer": DISHES.read_bytes()}
    answer = page.request.post(f"{server.address}teach/tables", multipart={"table": table})
    assert (answer.status, (workspace / "tables").exists()) == (403, False)


def test_a_concept_of_crops_filters_the_audit_and_gives_verdicts(indexed, serve, visit):
    audit = boxaudit.open(DEMO, workspace=indexed)
    label = audit.detections["label"].mode()[0]
    page = ready(visit(serve(), f"teach?label={label}", reduced_motion="reduce"))
    assert_none_hides_another(layout(page))
    for key in "spsnsnu":
        page.keyboard.press(key)
    save(ready(page), "real")
    scores = exported(page, "real")
    assert set(scores["id"]) == set(audit.detections.query("label == @label")["id"])

    page.get_by_label("Verdicts from real").click()
    page.get_by_label("Confidence").select_option("0")
    negatives = set(scores["id"][~scores["positive"]])
    give = page.get_by_role("button", name=f"Reject {len(negatives)}")
    expect(give).to_be_visible()
    assert (audit.detections["verdict"] == "unreviewed").all()
    give.click()
    expect(page.locator("#toast")).to_contain_text("Rejected")
    assert set(audit.detections.query("verdict == 'rejected'")["id"]) == negatives

    page.get_by_label("Filter by real").click()
    page.get_by_role("link", name="Audit").click()
    expect(page.locator(".grid-heading .muted").first).to_contain_text(
        f"{scores['positive'].sum()} "
    )
    tiles = page.locator("#grid-panel .tile").evaluate_all("all => all.map((t) => +t.dataset.id)")
    assert tiles and negatives.isdisjoint(tiles)
