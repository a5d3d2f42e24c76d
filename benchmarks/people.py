"""The People page: its answers on vast-mc2, and how soon it is painted.

python -m benchmarks.people [--speed]
"""

import sys
from collections.abc import Iterator
from functools import partial

import pandas as pd
from playwright.sync_api import Locator, Page

import boxaudit
from benchmarks.finder import BATCH, leader
from benchmarks.inputs import ROOT, VAST, VAST_WITH_TRUTH, Source, indexed, scratch
from benchmarks.measuring import duration, print_table, size
from benchmarks.screen import browser_page, serving, settle, timed
from benchmarks.synthetic import write_coco
from boxaudit.audit import Audit
from boxaudit.learning.finding.edits import answer
from boxaudit.people.hunt import Hunt

Row = tuple[str, str, str]


def answers(audit: Audit) -> Iterator[Row]:
    best = audit.totems(8, "truth").iloc[0]
    persons = ", ".join(owner.removeprefix("Person") for owner in best["owners"])
    target = "canadaPencil: 4, 7, 14, 15, 22, 25, 35, 39"
    yield "First totem, by the truth", f"{best['label']}: {persons}", target
    decoy = audit.totems(8, "detections", score=0.55).set_index("label").loc["yellowBag"]
    yield "yellowBag, by detections at 0.55", decoy["reason"], "marked as unreviewed"
    alike = audit.parts.people.similarity("detections").loc["Person4", "Person7"]
    yield "Similarity of Person4 and Person7", f"{alike:.5f}", "0.91623"


def mention_quality(audit: Audit) -> Iterator[Row]:
    """Pairs of a captioned photo and a class, against those of the truth."""
    truth, captioned = audit.dataset.truth, audit.dataset.photos["caption"].to_numpy() != ""
    assert truth is not None
    true = {(p, label) for p, label in zip(truth.photo, truth.label, strict=True) if captioned[p]}
    mentions = audit.parts.people.mentions().query("photo >= 0")
    for name, said in (("Certain", mentions[mentions["certain"]]), ("With candidates", mentions)):
        right = len(true.intersection(zip(said["photo"], said["label"], strict=True)))
        precision, recall = (f"{right / n:.2f} ({right} of {n})" for n in (len(said), len(true)))
        yield name, precision, recall


def follow_hunt(audit: Audit, truth: pd.DataFrame, size: int) -> Iterator[tuple[int, Hunt]]:
    """Tiles seen and the hunt after each step that the page suggests, to the end of a round.

    The reviewer accepts each right photo's box as proposed, and boxes nothing else.
    """
    true, tiles = set(zip(truth["image"], truth["label"], strict=True)), 0
    hunt = audit.parts.people.hunt(size)
    while hunt.step and not hunt.paused:
        label = hunt.step.label
        search = audit.parts.finder.search(label, BATCH, new_owners=True, among=hunt.step.among)
        places = [(audit.dataset.images[found.photo], found.box) for found in search.proposals]
        right = [place for place in places if (place[0], label) in true]
        wrong = [place for place in places if place not in right]
        audit.decide(partial(answer, label=label, accepted=right, dismissed=wrong))
        tiles, hunt = tiles + len(places), audit.parts.people.hunt(size)
        yield tiles, hunt


def hunts() -> Iterator[Row]:
    for source in (VAST, {"data": ROOT / "data" / "demo"}):
        data = source["data"]
        with indexed(source) as workspace, scratch() as other:
            truth = data.with_name(f"{data.name}-truth.json")
            informed = boxaudit.open(**source, truth=truth, workspace=other)
            audit, right = boxaudit.open(**source, workspace=workspace), informed.totems(8, "truth")
            leads = 0
            for tiles, hunt in follow_hunt(audit, informed.truth, 8):
                first = leader(audit.parts.people.totems(8, ["captions", "reviewed"]))
                leads = (leads or tiles) if first == leader(right) else 0
                ending = f"{tiles:,} tiles. {hunt.verdict}"
            yield data.name, f"{leads:,} tiles" if leads else "not reached", ending


def painting(name: str, source: Source, target: str) -> Iterator[Row]:
    """From the click on the tab, with nothing computed or cached, to the last picture on screen."""
    with (
        scratch() as workspace,
        serving(source, workspace, "--no-index") as server,
        browser_page() as page,
    ):
        page.goto(server.url("annotate"))
        settle(page)
        gestures = {
            "open the People page": page.locator("nav [data-page=people]"),
            "take detections as evidence too": page.get_by_role("button", name="Detections"),
            "choose the second totem": page.locator(".totem").nth(1),
            "show the similarity heatmap": page.get_by_role("button", name="Similarity"),
            "list the cliques": page.get_by_role("button", name="Cliques"),
        }
        for step, (work, button) in enumerate(gestures.items()):
            click = timed(page, partial(_press, page, button), within="main")
            cost = f"server {duration(click.server)}, {size(click.bytes)}"
            yield (
                f"{name}: {work}",
                f"{duration(click.painted)} ({cost})",
                "" if step else target,
            )
        if "most relevant part" in (finding := page.locator("#map-finding").inner_text()):
            yield f"{name}: what it says", finding[finding.index("Showing") :], "says so"


def _press(page: Page, button: Locator) -> None:
    """Plotly's script comes late and unseen by the stopwatch, so its chart is waited for."""
    button.click()
    if "map=similarity" in page.url:
        page.wait_for_selector("#heatmap .hm")


def speed() -> Iterator[Row]:
    yield from painting("vast-mc2", VAST_WITH_TRUTH, "under 1 s")
    with scratch() as folder:
        files = write_coco(folder, 5_000, classes=500, pictures=True, owners=2_000)
        source = {"data": files.truth, "predictions": files.results, "images": folder / "images"}
        yield from painting("2,000 owners, 500 classes", source, "under 3 s")


def main() -> None:
    if "--speed" not in sys.argv:
        with scratch() as workspace:
            audit = boxaudit.open(**VAST_WITH_TRUTH, workspace=workspace)
            print_table(answers(audit))
            print_table(mention_quality(audit), ("Caption mentions", "Precision", "Recall"))
        print_table(hunts(), ("Guided hunt", "The totem leads with the right eight", "It ends"))
    print_table(speed())


if __name__ == "__main__":
    main()
