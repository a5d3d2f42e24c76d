"""The learning image browser: search crops or photos by positive and negative examples."""

import logging
import threading
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, wait
from contextlib import ExitStack, contextmanager, suppress

import numpy as np
import pandas as pd
from filelock import FileLock

from boxaudit import limits
from boxaudit.boxes import Mask
from boxaudit.errors import InputError
from boxaudit.features.index import Index
from boxaudit.learning.browsing.annotations import annotations
from boxaudit.learning.browsing.forest import Forest, load_tree, visual_trees
from boxaudit.learning.browsing.search import Search
from boxaudit.learning.pictures import KINDS, load_pictures, pictures
from boxaudit.learning.samples import Key
from boxaudit.people.people import People
from boxaudit.progress import Progress, silent
from boxaudit.review.edits import records_of
from boxaudit.review.review import Review
from boxaudit.rows import spaced

_PREPARING = "Growing the trees for Browse"
_STAND_INS = 2500  # detections that are compared, of the box's class and of all


class Browser:
    def __init__(self, review: Review, index: Index, people: People) -> None:
        self.review = review
        self.index = index
        self.people = people
        self._forests: dict[str, tuple[str, pd.DataFrame, Future[Forest]]] = {}
        self._starting = threading.Lock()

    @contextmanager
    def turn(self) -> Iterator[None]:
        """While one process has it, the others wait for its trees instead of growing their own."""
        with ExitStack() as stack:
            with suppress(OSError):  # where the cache cannot be written, each process grows its own
                stack.enter_context(FileLock(self.review.workspace.cache.folder / "trees.lock"))
            yield

    def prepare(self, progress: Progress = silent) -> None:
        """Put the samples and their trees into the cache, so that a server only maps them."""
        if (features := self.index.features()) is None:
            return
        dataset, cache = self.review.dataset, self.review.workspace.cache
        found, total = [], len(KINDS) * (1 + len(features.kinds))
        for done, kind in enumerate(KINDS):
            progress(_PREPARING, done, total)
            try:
                found.append(load_pictures(dataset, features, cache, kind))
            except InputError as error:
                logging.getLogger(__name__).warning("Browse leaves out the %s. %s", kind, error)
        wanted = [(samples, kind) for samples in found if len(samples) for kind in samples.groups]
        for done, (samples, kind) in enumerate(wanted, total - len(wanted)):
            progress(_PREPARING, done, total)
            load_tree(samples, kind, cache)

    def forest(self, kind: str) -> Forest:
        """The trees over all "crops" or all "photos". The first call waits while they grow."""
        return self._growing(kind).result()

    def ready(self, kind: str, seconds: float) -> bool:
        """Whether the trees are there within this time. If not, they go on growing."""
        return not wait([self._growing(kind)], seconds).not_done

    def search(
        self,
        kind: str,
        positives: Iterable[Key],
        negatives: Iterable[Key] = (),
        among: Mask | None = None,
    ) -> Search:
        """Examples are detections' ids or photos' paths; any not in the index are passed over.

        `among` says which rows of the detections, or of the photos, may be shown.
        """
        forest = self.forest(kind)
        samples = forest.samples
        yes, no = (pd.unique(samples.rows_of(keys)) for keys in (positives, negatives))
        yes, no = yes[yes >= 0], no[no >= 0]
        if len(yes) + len(no) > limits.BROWSE_EXAMPLES:
            raise InputError(
                f"A search takes at most {limits.BROWSE_EXAMPLES} examples. Go on in Teach."
            )
        if np.isin(yes, no).any():
            raise InputError("An example is both positive and negative. Take one mark away.")
        shown = np.ones(len(samples), bool) if among is None else among[samples.source]
        return Search(forest, yes, no, shown)

    def stand_in(self, id: int) -> int:
        """The detection that looks most like a true or added box. A detection stands for itself."""
        dataset, features = self.review.dataset, self.index.require()
        boxes, state = dataset.detections, self.review.state()
        (record,) = records_of(state, id).values()
        photo = dataset.photo_row(record.image)
        if not features.indexed[photo]:
            raise InputError(f"{record.image} has no readable file, so nothing can look like it.")
        if boxes.rows_of([id])[0] >= 0:
            return id
        known = np.flatnonzero(features.indexed[boxes.photo])
        same_class = known[boxes.label[known] == state.label_index(record.final_label)]
        pools = boxes.in_photos(photo), spaced(same_class, _STAND_INS), spaced(known, _STAND_INS)
        rows, kind = np.concatenate(pools), "backbone" if features.backbone else "colour"
        apart = features.detections(kind, rows) - features.boxes(kind, [photo], [record.final_box])
        return int(boxes.id[rows[np.square(apart).sum(axis=1).argmin()]])

    def _growing(self, kind: str) -> Future[Forest]:
        features, mentions = self.index.require(), self.people.mentions()
        dataset, cache = self.review.dataset, self.review.workspace.cache

        def grow(future: Future[Forest]) -> None:
            try:
                with self.turn():
                    samples = pictures(dataset, features, cache, kind, None)
                    if not len(samples):
                        raise InputError(f"There are no {kind} to browse: none is in the index.")
                    visual = visual_trees(samples, cache)
                written = annotations(dataset, samples, mentions)
                future.set_result(Forest.of(samples, visual, written))
            except Exception as error:
                future.set_exception(error)

        with self._starting:
            key, said, future = self._forests.get(kind, ("", mentions, Future()))
            failed = future.done() and future.exception()
            if failed or key != features.key or said is not mentions:
                future = Future()
                self._forests[kind] = features.key, mentions, future
                # Not an executor: its threads would keep the server from stopping.
                threading.Thread(target=grow, args=(future,), daemon=True).start()
            return future
