"""The index on disk. Records are known by a photo's content, so renaming or copying costs nothing.

digests     a file's name in the data, size and times -> the digest of its content
looks       a digest and a box -> colour, texture and thumbnail
backbone-*  a digest -> its patches, on the basis that the name ends with
palette-*   the same with no backbone
"""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd

from boxaudit.boxes import Floats, Ints
from boxaudit.cache import Cache
from boxaudit.dataset import Dataset
from boxaudit.features.basis import Basis
from boxaudit.features.classical import COLOUR_BINS, TEXTURE_WIDTH, THUMBNAIL_SIDE
from boxaudit.features.patches import SLOTS, WHOLE, spans_of
from boxaudit.features.table import Table, record, stamp
from boxaudit.features.weights import TOKEN_WIDTH
from boxaudit.ids import Words, hash_names

Source = Literal["backbone", "palette"]
"""What describes the patches."""

FORMAT = "2"
LOOK = record(
    ("colour", "u1", COLOUR_BINS),
    ("thumbnail", "u1", THUMBNAIL_SIDE**2),
    ("texture", "<f2", TEXTURE_WIDTH),
)


@dataclass(frozen=True)
class Store:
    folder: Path

    @property
    def cache(self) -> Cache:
        return Cache(self.folder)

    @property
    def digests(self) -> Table:
        return Table(self.folder / "digests.table", record(("digest", "<u8")))

    @property
    def looks(self) -> Table:
        return Table(self.folder / f"looks{FORMAT}.table", LOOK)

    def grids(self, source: Source, basis: Basis) -> Table:
        scene = ("scene", "i1", TOKEN_WIDTH if source == "backbone" else 1)
        dtype = record(("shape", "u1", 2), scene, ("patches", "i1", (SLOTS, len(basis.step) // 2)))
        return Table(self.folder / f"{source}-{basis.name}.table", dtype)

    def basis(self, source: Source) -> Basis | None:
        arrays = self.cache.read(f"{source}-basis", FORMAT)
        return Basis(**arrays) if arrays else None

    def start_again(self, source: Source, basis: Basis) -> None:
        """Store a new basis, which makes the patches on any other useless."""
        for file in self.folder.glob(f"{source}-*.table"):
            file.unlink()
        self.cache.write(f"{source}-basis", FORMAT, vars(basis))

    def stamp(self) -> str:
        """Changes whenever anything stored does."""
        files = [*self.folder.glob("*.table"), *self.folder.glob("*-basis/*")]
        return "\n".join(f"{file.name}:{stamp(file)}" for file in sorted(files))


class Wanted:
    """All that a data set needs of the store, as its files now are.

    Its *files* are the photos and then the references. Its *boxes* are each file whole, and then
    the detections.
    """

    def __init__(self, dataset: Dataset) -> None:
        self.dataset = dataset
        self.files: list[str] = [*dataset.photos["file"].tolist(), *dataset.references["file"]]
        stamps = [stamp(file) for file in self.files]
        self.present = np.array([bool(found) for found in stamps], bool)
        # Not the whole path, which differs once the data is moved, or reached through a link.
        references = dataset.references.itertuples(index=False)
        names = [*dataset.images, *(f"{label}/{Path(file).name}" for label, file in references)]
        self.stamps = hash_names([f"{n}:{s}" for n, s in zip(names, stamps, strict=True)])

    @cached_property
    def box_file(self) -> Ints:
        return np.concatenate([np.arange(len(self.files)), self.dataset.detections.photo])

    @cached_property
    def spans(self) -> Floats:
        boxes = self.dataset.detections
        inside = spans_of(boxes.xywh, self.dataset.sizes[boxes.photo])
        return np.concatenate([WHOLE.repeat(len(self.files), axis=0), inside])

    def digests(self, store: Store) -> tuple[Words, np.ndarray]:
        """Each file's digest, 0 if it has none, and whether that is still to be worked out."""
        rows = store.digests.rows_of(self.stamps)
        known = np.append(store.digests.mapped()["digest"], np.uint64(0))
        return known[rows], self.present & (rows < 0)

    def look_keys(self, digests: Words) -> Words:
        """The key of each box in `Store.looks`."""
        place = np.rint(self.spans * 65535).astype("<u2", order="C").view("<u8").ravel()
        return pd.util.hash_array(pd.util.hash_array(place) ^ digests[self.box_file])
