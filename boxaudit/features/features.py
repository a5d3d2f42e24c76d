"""A finished index, as vectors for photos, detections, references and any other box."""

from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from boxaudit.boxes import Floats, Ints
from boxaudit.cache import Arrays
from boxaudit.dataset import Dataset
from boxaudit.errors import InputError
from boxaudit.features.basis import Basis, principal_axes
from boxaudit.features.extraction import Job, extract
from boxaudit.features.foreground import foreground
from boxaudit.features.patches import SLOTS, Patches, spans_of, unit
from boxaudit.features.store import LOOK
from boxaudit.features.table import Records

CLASSICAL = ("colour", "texture", "components")
COMPONENTS = 100

_FITTED_ROWS = 2000  # of photos, and as many of detections
_POOLED_AT_ONCE = 8192


class Features:
    """Every result is (n, d) float32, and zero for a photo with no readable file.

    colour      768  roots of the shares of the Ohta histogram
    texture      15  MRSAR
    components  100  principal components of the brightness at 16 by 16
    backbone    224  the mean patch at unit length; for a whole photo, the class token (384)
    """

    def __init__(
        self,
        dataset: Dataset,
        rows: Arrays,
        looks: Records,
        grids: Records,
        basis: Basis,
        *,
        backbone: bool,
    ) -> None:
        """`rows` says where the files and boxes of `store.Wanted` are in `grids` and `looks`."""
        self.dataset = dataset
        self.backbone = backbone
        self.kinds = (*CLASSICAL, "backbone") if backbone else CLASSICAL
        self.key = f"{basis.name}-{rows['content'][0]:016x}"
        self._looks, self._look_rows = looks, rows["look"]
        photos, at, shapes = len(dataset.photos), rows["grid"], rows["shape"].astype(np.int64)
        self.patches = Patches(grids, at[:photos], shapes[:photos], basis)
        self.indexed = self.patches.used > 0
        readable = np.flatnonzero(shapes[photos:, 0])
        self._reference_files, self._files = photos + readable, len(at)
        self.reference_labels: tuple[str, ...] = tuple(dataset.references["label"].iloc[readable])
        self.reference_patches = Patches(
            grids, at[self._reference_files], shapes[self._reference_files], basis
        )

    def photos(self, kind: str, rows: ArrayLike) -> Floats:
        rows = np.asarray(rows, np.intp)
        if not self._is_backbone(kind):
            return self._classical(kind, rows)
        scenes = self.patches.records["scene"][self.patches.at[rows]].astype(np.float32)
        return unit(scenes * self.indexed[rows, None])

    def detections(self, kind: str, rows: ArrayLike) -> Floats:
        rows, boxes = np.asarray(rows, np.intp), self.dataset.detections
        if self._is_backbone(kind):
            return self.boxes(kind, boxes.photo[rows], boxes.xywh[rows])
        return self._classical(kind, self._files + rows)

    def boxes(self, kind: str, photos: ArrayLike, xywh: ArrayLike) -> Floats:
        """Any boxes, in pixels. For the classical kinds their photos are read again."""
        photos = np.asarray(photos, np.intp)
        spans = self.spans(photos, xywh)
        if self._is_backbone(kind):
            blocks = np.array_split(np.arange(len(photos)), len(photos) // _POOLED_AT_ONCE + 1)
            return np.concatenate([unit(self.patches.pooled(photos[b], spans[b])) for b in blocks])
        looks = np.zeros(len(photos), LOOK)
        for photo in np.unique(photos[self.indexed[photos]]):
            job = Job(self.dataset.photos["file"].iat[photo], spans[photos == photo], grid=False)
            for name, values in extract(job).looks.items():
                looks[name][photos == photo] = values
        return self._decoded(kind, looks, np.arange(len(photos)))

    def references(self, kind: str) -> Floats:
        """In the order of `reference_labels`, and comparable with boxes."""
        if not self._is_backbone(kind):
            return self._classical(kind, self._reference_files)
        return unit(self.reference_means)

    def spans(self, photos: ArrayLike, xywh: ArrayLike) -> Floats:
        """Boxes in pixels as `Patches` takes them."""
        sizes = self.dataset.sizes[np.asarray(photos, np.intp)]
        return spans_of(np.asarray(xywh, float).reshape(-1, 4), sizes)

    @cached_property
    def foreground(self) -> Floats:
        """(references, SLOTS) from 0 to 1: how surely each patch shows the object."""
        patches = self.reference_patches
        weights = np.zeros((len(patches.at), SLOTS), np.float32)
        for row, used in enumerate(patches.used):
            weights[row, :used] = foreground(patches.grid(row)).ravel()
        return weights

    @cached_property
    def reference_means(self) -> Floats:
        """(references, d) the mean patch of each one's foreground."""
        means = np.zeros((len(self.foreground), len(self.patches.spread)), np.float32)
        for row, weights in enumerate(self.foreground):
            means[row] = weights @ self.reference_patches.vectors([row])[0] / weights.sum()
        return means

    def _is_backbone(self, kind: str) -> bool:
        if kind not in self.kinds:
            raise InputError(f"This index has {', '.join(self.kinds)}, but no {kind!r}.")
        return kind == "backbone"

    def _classical(self, kind: str, boxes: Ints) -> Floats:
        return self._decoded(kind, self._looks, self._look_rows[boxes])

    def _decoded(self, kind: str, looks: Records, at: Ints) -> Floats:
        if kind == "components":
            mean, axes = self._components
            vectors = (looks["thumbnail"][at] / np.float32(255) - mean) @ axes
        elif kind == "colour":
            vectors = looks["colour"][at] / np.float32(255)
        else:
            vectors = looks["texture"][at].astype(np.float32)
        # The shares of a histogram sum to 1, so only the look of no pixels has none.
        vectors[(at < 0) | ~looks["colour"][at].any(axis=1)] = 0
        return vectors

    @cached_property
    def _components(self) -> tuple[Floats, Floats]:
        parts = np.split(self._look_rows, [self._files])
        at = np.concatenate([part[:: len(part) // _FITTED_ROWS + 1] for part in parts])
        sample = self._looks["thumbnail"][at[at >= 0]] / np.float32(255)
        return principal_axes(sample, COMPONENTS)[:2]
