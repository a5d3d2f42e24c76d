"""Filling the store with what it lacks, and nothing else."""

from collections.abc import Callable, Iterator
from functools import partial
from itertools import chain

import numpy as np

from boxaudit.boxes import Ints, Mask
from boxaudit.errors import InputError
from boxaudit.features.basis import Basis
from boxaudit.features.extraction import Extract, Grid, Job, Model, digest, extract
from boxaudit.features.patches import SLOTS
from boxaudit.features.store import Source, Store, Wanted
from boxaudit.features.table import Table
from boxaudit.features.workers import Workers
from boxaudit.ids import Words
from boxaudit.progress import Progress

STEP = "Indexing photos"

_FITTED_PHOTOS = 96
_TOO_FEW_FITTED = 24  # a basis from fewer is fitted again, once there are four times as many
_DIGESTS_AT_ONCE = 256


def identify(wanted: Wanted, store: Store, workers: Workers, progress: Progress) -> Words:
    """The digest of each file, reading only those that are new or were touched."""
    digests, unknown = wanted.digests(store)
    rows = np.flatnonzero(unknown)
    found = workers.map(digest, (wanted.files[row] for row in rows))
    for start in range(0, len(rows), _DIGESTS_AT_ONCE):
        progress("Checking photos", start, len(rows))
        some = rows[start : start + _DIGESTS_AT_ONCE]
        digests[some] = np.fromiter(found, np.uint64, len(some))
        for row in some[digests[some] == 0]:
            if workers.remote and digest(wanted.files[row]):
                raise InputError(
                    f"A worker cannot read {wanted.files[row]}. "
                    "Every worker must see the photos at the same path as this machine."
                )
        store.digests.append(wanted.stamps[some], digest=digests[some])
    store.digests.prune(wanted.stamps)
    return digests


def lacking_grids(store: Store, source: Source, digests: Words) -> Mask:
    """(files,) those whose patches are still to be computed."""
    basis = store.basis(source)
    if basis is None:
        return digests != 0
    return (store.grids(source, basis).rows_of(digests) < 0) & (digests != 0)


class Build:
    """One run. With no `model`, any patches that `source` lacks are palettes."""

    def __init__(
        self, wanted: Wanted, store: Store, digests: Words, source: Source, model: Model | None
    ) -> None:
        self.wanted, self.store, self.digests = wanted, store, digests
        self.source, self.model = source, model
        self.look_keys = wanted.look_keys(digests)
        self.basis = store.basis(source)
        self.needs_grid = lacking_grids(store, source, digests)
        if self.basis and self.needs_grid.any() and not self._still_suits(self.basis):
            self.basis, self.needs_grid = None, digests != 0

    def run(self, workers: Workers, progress: Progress) -> None:
        work = self._work()
        photos = self.digests[: len(self.wanted.dataset.photos)]
        total = int(self.wanted.present[: len(photos)].sum())
        todo = self.digests[[file for file, _ in work]]
        in_order = np.sort(photos)
        copies = in_order.searchsorted(todo, "right") - in_order.searchsorted(todo)
        done = total - int(copies.sum())
        progress(STEP, done, total)
        jobs = (
            Job(self.wanted.files[file], self.wanted.spans[boxes], bool(self.needs_grid[file]))
            for file, boxes in work
        )
        extracts = workers.map(partial(extract, model=self.model), jobs)
        if self.basis is None and work:
            extracts = self._fit_basis(extracts, partial(progress, STEP, done, total))
        for (file, boxes), n, found in zip(work, copies.tolist(), extracts, strict=True):
            if len(boxes):
                self.store.looks.append(self.look_keys[boxes], **found.looks)
            if self.needs_grid[file] and self.basis:
                self._keep_grid(self.basis, self.digests[file], found.grid)
            done += n
            progress(STEP, done, total)
        self.store.looks.prune(self.look_keys)
        if self.basis:
            self._grids(self.basis).prune(self.digests)

    def _still_suits(self, basis: Basis) -> bool:
        fitted, weights = basis.origin.tolist()
        outgrown = fitted < _TOO_FEW_FITTED and np.count_nonzero(self.digests) > 4 * fitted
        return not outgrown and weights == (self.model.digest if self.model else 0)

    def _work(self) -> list[tuple[int, Ints]]:
        """A file and its lacking boxes for each distinct photo, in an order as good as random."""
        owner = self.digests[self.wanted.box_file]
        boxes = np.flatnonzero((self.store.looks.rows_of(self.look_keys) < 0) & (owner != 0))
        boxes = boxes[np.unique(self.look_keys[boxes], return_index=True)[1]]
        boxes = boxes[np.argsort(owner[boxes], kind="stable")]
        distinct, files = np.unique(self.digests, return_index=True)
        parts = np.split(boxes, owner[boxes].searchsorted(distinct, "right"))
        work = [
            (file, part)
            for file, part in zip(files.tolist(), parts, strict=False)
            if len(part) or self.needs_grid[file]
        ]
        # References show what will be looked for, so they get up to half of the basis's photos.
        photos = len(self.wanted.dataset.photos)
        first = set([file for file, _ in work if file >= photos][: _FITTED_PHOTOS // 2])
        return sorted(work, key=lambda item: item[0] not in first)

    def _fit_basis(
        self, extracts: Iterator[Extract], alive: Callable[[], None]
    ) -> Iterator[Extract]:
        """Fit on the first photos, and give all of the extracts back."""
        first, grids = [], []
        for found in extracts:
            alive()
            first.append(found)
            grids += [found.grid.patches] if found.grid else []
            if len(grids) == _FITTED_PHOTOS:
                break
        self.basis = Basis.fit(grids, self.model.digest if self.model else 0)
        self.store.start_again(self.source, self.basis)
        return chain(first, extracts)

    def _grids(self, basis: Basis) -> Table:
        return self.store.grids(self.source, basis)

    def _keep_grid(self, basis: Basis, key: np.uint64, grid: Grid | None) -> None:
        if grid is None:
            self._grids(basis).append(key)
            return
        patches = np.pad(basis.pack(grid.patches), ((0, SLOTS - len(grid.patches)), (0, 0)))
        scene = 0 if grid.scene is None else np.rint(grid.scene / np.abs(grid.scene).max() * 127)
        self._grids(basis).append(key, shape=grid.shape, patches=patches, scene=scene)
