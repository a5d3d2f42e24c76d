import shutil

import pandas as pd
import pytest
from playwright.sync_api import expect

import boxaudit
from benchmarks.people import follow_hunt
from benchmarks.synthetic import write_coco
from tests.servers import DEMO, DEMO_TRUTH

CY = "document.getElementById('network')._cyreg.cy"
AWKWARD = "=1+1, <b>50% & é"


def drawn(page):
    expect(page.get_by_role("img", name="A network of")).not_to_have_accessible_name(
        "A network of 0 nodes and 0 links"
    )


def places(page):
    return page.evaluate(f"Object.fromEntries({CY}.nodes().map(n => [n.id(), n.position()]))")


def point(page, js):
    """Where on the screen a point of the network lies."""
    corner, at = page.locator("#network").bounding_box(), page.evaluate(js)
    return corner["x"] + at["x"], corner["y"] + at["y"]


def node(page, name):
    return point(
        page, f"{CY}.nodes().filter(n => n.data('about').startsWith('{name}:')).position()"
    )


def expect_lit(page, count):
    page.wait_for_function(f"() => {CY}.nodes('[?lit][kind=\"owner\"]').length === {count}")


def grid_title(page):
    return page.locator(".grid-heading h2")


def test_an_analyst_reads_the_totem_and_follows_the_network(serve, visit):
    page = visit(serve(DEMO, "--truth", DEMO_TRUTH), "people")
    expect(page.locator(".totem").first).to_contain_text("compass")
    expect(page.locator(".case")).to_contain_text("Exactly 8 owners; each seen at least twice")
    expect(grid_title(page)).to_have_text("compass")
    expect(page.locator("#map-finding")).to_contain_text("Hidden as common: coffeeCup")
    drawn(page)
    expect_lit(page, 8)

    page.mouse.click(*node(page, "cactus"))
    expect(grid_title(page)).to_have_text("cactus")
    expect(page.locator(".case")).to_contain_text("7 owners, 1 too few")
    expect_lit(page, 7)
    page.mouse.click(*node(page, "Person3"))
    expect(grid_title(page)).to_have_text("Person3")
    expect(page.locator(".tile:not([data-image^='Person3/'])")).to_have_count(0)
    expect_lit(page, 1)
    off_centre = """edge => Math.hypot(
        edge.midpoint().x - edge.cy().width() / 2, edge.midpoint().y - edge.cy().height() / 2
    )"""
    page.mouse.click(*point(page, f"{CY}.edges().min({off_centre}).ele.midpoint()"))
    expect(grid_title(page)).to_contain_text(" of Person")

    page.get_by_label("Group size").fill("7")
    page.keyboard.press("Enter")
    expect(page.locator(".totem").first).to_contain_text("cactus")
    page.locator("nav [data-page=annotate]").click()
    page.locator("nav [data-page=people]").click()
    expect(grid_title(page)).to_have_text("cactus")


def test_a_decision_changes_the_ranking_and_moves_no_node(serve, visit, workspace):
    audit = boxaudit.open(DEMO, workspace=workspace)
    best = audit.totems(8, "detections", score=0.6).iloc[0]
    page = visit(serve(), "people?source=detections&score=0.6")
    expect(page.locator(".totem").first).to_contain_text("unreviewed")
    drawn(page)
    before, (x, y) = places(page), node(page, "Person1")
    page.mouse.move(x, y)
    page.mouse.down()
    page.mouse.move(x, y + 90, steps=5)
    page.mouse.up()
    dragged = places(page)
    assert dragged != before

    expect(page.locator(".tile").first).to_be_visible()
    page.keyboard.press("a")
    shown = page.locator(".tile").count()
    page.keyboard.press("r")
    expect(page.locator("#toast")).to_contain_text("Rejected")
    rejected = audit.detections.query("verdict == 'rejected'")
    assert rejected["label"].tolist() == [best["label"]] * shown
    owners = audit.totems(8, "detections", score=0.6).set_index("label")["owner_count"]
    assert owners.get(best["label"], 0) < best["owner_count"]
    expect(page.locator(".totem").first).not_to_contain_text(best["label"])
    expect(page.locator(".case h2")).to_have_text(best["label"])
    expect_lit(page, owners.get(best["label"], 0))
    assert places(page).items() <= dragged.items()


def test_the_ranking_leads_to_the_finder(serve, visit, indexed):
    page = visit(serve(), "people")
    label = page.locator(".case h2").inner_text()
    page.keyboard.press("o")
    expect(page.locator(".finder .tile").first).to_have_attribute("data-label", label)
    assert "new_owners=1" in page.url


def test_the_hunt_goes_from_step_to_step_and_ends_on_the_totem(serve, visit, indexed, tmp_path):
    audit = boxaudit.open(DEMO, workspace=indexed)
    truth = boxaudit.open(DEMO, truth=DEMO_TRUTH, workspace=tmp_path / "answers").truth
    true = set(zip(truth["image"], truth["label"], strict=True))
    page = visit(serve(), "people", name="Ann")
    expect(page.locator(".hunt")).to_contain_text("Not settled: 15 classes to search")
    page.keyboard.press("n")
    for _ in range(2):
        label = audit.parts.people.hunt().step.label
        expect(page.locator(".finder h2")).to_have_text(label)
        for tile in page.locator(".finder .tile").all():
            if (tile.get_attribute("data-image"), label) in true:
                tile.click()
        page.keyboard.press("x")
        expect(page.locator(".finder h2")).not_to_have_text(label)

    list(follow_hunt(audit, truth, 8))
    page.reload()
    expect(page.locator(".hunted")).to_contain_text("Settled: compass has 8 owners")
    page.keyboard.press("n")
    expect(page.locator(".totem").first).to_contain_text("compass")
    page.get_by_role("button", name="Go deeper").click()
    expect(page.locator(".finder .step")).to_contain_text("ruled out")


def test_a_class_that_nobody_has_shows_leads_and_can_come_to_fit(serve, visit):
    page = visit(serve(), "people?source=reviewed&label=compass&size=1")
    expect(page.locator(".case")).to_contain_text("Nobody has it by this evidence")
    expect(grid_title(page)).to_have_text("compass: leads")
    page.locator(".tile").first.click()
    page.keyboard.press("c")
    expect(page.locator(".case")).to_contain_text("Exactly 1 owner")
    page.get_by_role("button", name="Detections").click()
    expect(page.locator("#groups-panel")).to_contain_text("By reviewed boxes alone, compass fits")


def test_a_wrong_caption_is_dismissed_from_the_grid(serve, visit, workspace):
    page = visit(serve(), "people?score=1")
    photos = page.locator(".tile")
    expect(photos.first).to_be_visible()
    image = photos.first.get_attribute("data-image")
    photos.first.click()
    page.keyboard.press("d")
    expect(page.locator(f".tile[data-image='{image}']")).to_have_count(0)
    assert image in boxaudit.open(DEMO, workspace=workspace).history()["summary"].iloc[0]


def test_cliques_and_heatmaps_lead_to_photos_and_tables_download(serve, visit):
    page = visit(serve(DEMO, "--truth", DEMO_TRUTH), "people?map=people")
    page.get_by_role("button", name="Cliques").click()
    expect(page.locator("#groups-panel")).to_contain_text("stopped at its bound of 2,000")
    page.get_by_role("button", name="All have compass").first.click()
    expect(grid_title(page)).to_have_text("Shared by 8 owners")
    expect(page.locator(".tile").first).to_have_attribute("data-label", "compass")
    expect_lit(page, 8)

    for name, finding, title in (
        ("Similarity", "alike", "Shared by"),
        ("Counts", "most is", " of "),
    ):
        page.get_by_role("button", name=name).click()
        expect(page.locator("#map-finding")).to_contain_text(finding)
        row = page.locator("#heatmap .ytick").first
        page.locator("#heatmap .nsewdrag").click(position={"x": 60, "y": 5}, force=True)
        expect(grid_title(page)).to_contain_text(title)
        expect(grid_title(page)).to_contain_text(row.text_content())

    page.get_by_role("button", name="Tables").click()
    tables = {}
    for name in ("totems", "evidence", "similarity", "cliques"):
        with page.expect_download() as download:
            page.get_by_role("link", name=f"{name}.csv").click()
        tables[name] = pd.read_csv(download.value.path())
    assert tables["totems"]["label"][0] == "compass"
    assert (tables["evidence"]["label"] == "compass").sum() == 8
    assert tables["similarity"].shape == (24, 25)
    assert tables["totems"]["owners"][0] in tables["cliques"]["owners"].tolist()


def test_awkward_names_stay_text_and_an_empty_owner_does_no_harm(serve, visit, tmp_path):
    for owner, label in ((AWKWARD, AWKWARD), ("plain", AWKWARD), ("empty", None)):
        folder = tmp_path / "data" / owner
        folder.mkdir(parents=True)
        shutil.copy(DEMO / "Person1" / "Person1_1.jpg", folder / "1.jpg")
        row = f'1,1,50,50,0.9,"{label}"\n' if label else ""
        (folder / "1.csv").write_text(f"x,y,Width,Height,Score,Label\n{row}", "utf-8")
    page = visit(serve(tmp_path / "data"), "people?map=similarity")
    page.locator(".owner", has_text=AWKWARD).click()
    expect(grid_title(page)).to_have_text(f"{AWKWARD} of {AWKWARD}")
    expect(page.locator(".tile")).to_have_count(1)
    expect(page.locator("#heatmap .ytick")).to_have_text([AWKWARD, "plain", "empty"])
    page.get_by_role("button", name="Tables").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="totems.csv").click()
    assert pd.read_csv(download.value.path())["label"].tolist() == [f"'{AWKWARD}"]


@pytest.mark.parametrize(
    ("owners", "words"), [(0, "--owners folder"), (120, "most relevant part: 50 of 120 owners")]
)
def test_no_owners_and_too_many_are_explained(serve, visit, tmp_path, owners, words):
    files = write_coco(tmp_path / "data", 240, detections=5, owners=owners)
    page = visit(serve(files.truth, "--predictions", files.results), "people")
    expect(page.locator("main")).to_contain_text(words)
