"""Browse: how precise its results are on the true boxes of vast-mc2, and how fast they come.

python -m benchmarks.browse [--speed]
"""

import resource
import sys
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from functools import partial
from multiprocessing import get_context

import numpy as np

import boxaudit
from benchmarks.crops import synthetic_crops, true_crops
from benchmarks.inputs import VAST, VAST_WITH_TRUTH, indexed, scratch
from benchmarks.measuring import duration, median_seconds, print_table, seconds, size
from boxaudit.boxes import Floats, Ints
from boxaudit.cache import Cache
from boxaudit.learning.browsing.annotations import annotations
from boxaudit.learning.browsing.forest import Forest, visual_trees
from boxaudit.learning.browsing.search import Search
from dashboard.factory import create_site

ROUNDS = (1, 3, 5)
RESULTS = 20
MARKS = 2  # positives, and as many negatives, that a round marks among its results
SEEDS = 10
MANY = 100_000

Ranking = Callable[[Search, int], Ints]


def precision(forest: Forest, label: Ints, ranking: Ranking, seeds: int = SEEDS) -> Floats:
    """(ROUNDS,) the mean over classes and seeds. Each search starts from one random positive."""
    found = []
    for goal in np.unique(label):
        for seed in range(seeds):
            random, hits = np.random.default_rng([goal, seed]), []
            yes, no = random.choice(np.flatnonzero(label == goal), 1), np.zeros(0, int)
            for _ in range(max(ROUNDS) + 1):
                shown = ranking(Search(forest, yes, no, np.ones(len(label), bool)), RESULTS)
                right = label[shown] == goal
                hits.append(right.sum() / RESULTS)
                yes = np.append(yes, random.permutation(shown[right])[:MARKS])
                no = np.append(no, random.permutation(shown[~right])[:MARKS])
            found.append(hits)
    return np.mean(found, axis=0)[list(ROUNDS)]


def nearest_to_covers(search: Search, n: int) -> Ints:
    """The write-up's order: by the size of the smallest node that holds a sample and a cover."""
    width = np.full(len(search.among), np.inf)
    for cover in search.covers:
        tree = search.forest.trees[cover.best.tree]
        for node in tree.above(np.array([cover.best.node])):
            leaves = tree.leaves(node)
            width[leaves] = np.minimum(width[leaves], len(leaves) / cover.best.positives)
    width[search.positives] = width[search.negatives] = np.inf
    # True boxes are listed photo by photo, which must not break ties.
    shuffled = np.random.default_rng(0).permutation(len(width))
    return shuffled[np.argsort(width[shuffled], kind="stable")[:n]]


def quality(forest: Forest, label: Ints, ranking: Ranking) -> Iterator[list[str]]:
    def of(*names: str) -> Floats:
        trees = {name: forest.trees[name] for name in names}
        return precision(replace(forest, trees=trees), label, ranking)

    alone = {name: of(name) for name in forest.trees}
    for name, figures in alone.items():
        yield [f"{name} alone", *(f"{figure:.3f}" for figure in figures)]
    classical = [name for name in forest.trees if name != "backbone"]
    for title, names in (("all together", forest.trees), ("all but the backbone", classical)):
        best = np.max([alone[name] for name in names], axis=0)
        cells = (f"{one:.3f} ({one / top:.0%})" for one, top in zip(of(*names), best, strict=True))
        yield [title, *cells]


def true_forest() -> tuple[Forest, Ints]:
    """Every tree but that of the class, which is the answer."""
    with indexed(VAST) as workspace:
        audit = boxaudit.open(**VAST_WITH_TRUTH, workspace=workspace)
        audit.index()
        samples, label = true_crops(audit)
        written = annotations(audit.dataset, samples, audit.parts.people.mentions())
        del written["class"]
        return Forest.of(samples, visual_trees(samples, audit.workspace.cache), written), label


def speed() -> Iterator[list[str]]:
    with indexed(VAST) as workspace:
        audit = boxaudit.open(**VAST, workspace=workspace)
        samples = audit.parts.browser.forest("crops").samples
        growing = seconds(lambda: visual_trees(samples, Cache(workspace / "empty")))
        yield ["Trees for the 4,417 crops of vast-mc2", duration(growing), ""]
        site = create_site(audit)
        client = site.app.server.test_client()
        eyeballs = audit.detections["label"] == "eyeball"
        yes, no = (audit.detections["id"][side][::40][:10] for side in (eyeballs, ~eyeballs))
        view = {"yes": ",".join(map(str, yes)), "no": ",".join(map(str, no))}
        ask = partial(client.post, f"/fragment/browse?token={site.access.token}", json=view)
        assert "Cover 1" in ask().text
        answer = duration(median_seconds(ask, 11))
        yield ["New covers on vast-mc2, 20 examples: the server's answer", answer, "100 ms"]
    # A process of its own, so that the peak of memory is this work's.
    with ProcessPoolExecutor(1, get_context("spawn")) as process:
        yield from process.submit(_at_scale).result()


def _at_scale() -> list[list[str]]:
    samples, label = synthetic_crops(MANY)
    with scratch() as folder:
        growing = seconds(lambda: visual_trees(samples, Cache(folder)))
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
        forest = Forest.of(samples, visual_trees(samples, Cache(folder)), {})

    def search(examples: int) -> None:
        yes, no = (np.flatnonzero(side)[: examples // 2] for side in (label == 0, label != 0))
        found = Search(forest, yes, no, np.ones(MANY, bool))
        found.results(RESULTS)
        for cover in found.covers[:4]:
            found.levels(cover.best.tree, cover.best.node, 3, 8)

    rows = [
        [f"Four trees for {MANY:,} synthetic crops", duration(growing), "2 min"],
        ["Peak memory of that process", size(peak), "2 GB"],
    ]
    for n in (20, 300):
        answer = duration(median_seconds(partial(search, n)))
        rows.append([f"New covers on those, {n} examples", answer, "500 ms"])
    return rows


def main() -> None:
    if "--speed" not in sys.argv:
        forest, label = true_forest()
        print("Precision of 20 results. Together should reach 95% of the best tree alone.\n")
        after = [f"After {rounds}" for rounds in ROUNDS]
        for title, ranking in (("Best matches", Search.results), ("Covers", nearest_to_covers)):
            print_table(quality(forest, label, ranking), (title, *after))
    print_table(speed())


if __name__ == "__main__":
    main()
