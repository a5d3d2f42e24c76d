"""What the store holds of one data set, with every record checked."""

from dataclasses import dataclass
from hashlib import sha256

import numpy as np

from boxaudit.cache import Arrays
from boxaudit.features.basis import Basis
from boxaudit.features.features import Features
from boxaudit.features.store import Source, Store, Wanted
from boxaudit.ids import hash_names


@dataclass(frozen=True)
class Inventory:
    done: int  # photos
    total: int  # photos that have a file
    pending: bool  # something is lacking, if only of a reference
    features: Features | None


def take_inventory(wanted: Wanted, store: Store, backbone: bool) -> Inventory:
    """The first source of patches that is complete, or else how far the furthest has come."""
    photos = len(wanted.dataset.photos)
    total, done = int(wanted.present[:photos].sum()), 0
    sources: list[Source] = ["backbone", "palette"] if backbone else ["palette"]
    for source in sources:
        if (basis := store.basis(source)) is None:
            continue
        rows = _remembered_rows(wanted, store, source, basis)
        if not rows["lacking"].any():
            if not rows["shape"][:photos].any():
                return Inventory(total, total, False, None)
            tables = store.looks.mapped(), store.grids(source, basis).mapped()
            features = Features(wanted.dataset, rows, *tables, basis, backbone=source == "backbone")
            return Inventory(total, total, False, features)
        done = max(done, total - int(rows["lacking"][:photos].sum()))
    return Inventory(done, total, total > 0, None)


def _remembered_rows(wanted: Wanted, store: Store, source: Source, basis: Basis) -> Arrays:
    """Checking reads the whole store, so it is done once for each state of it and of the data."""
    dataset = wanted.dataset
    boxes = _fingerprint(dataset.detections.id, dataset.sizes)
    names = _fingerprint(hash_names([*dataset.references["label"], store.stamp()]))
    key = f"{boxes}-{names}-{_fingerprint(wanted.stamps)}"
    return store.cache.get(f"{source}-rows", key, lambda: _rows(wanted, store, source, basis))


def _rows(wanted: Wanted, store: Store, source: Source, basis: Basis) -> Arrays:
    digests, lacking = wanted.digests(store)
    grids = store.grids(source, basis)
    grid, look = grids.rows_of(digests), store.looks.rows_of(wanted.look_keys(digests))
    incomplete = grid < 0
    incomplete[wanted.box_file[look < 0]] = True
    shape = np.zeros((len(grid), 2), np.uint8)
    shape[grid >= 0] = grids.mapped()["shape"][grid[grid >= 0]]
    dataset = wanted.dataset
    labels = hash_names(dataset.references["label"])
    content = _fingerprint(digests, dataset.detections.id, dataset.sizes, labels)
    return {
        "grid": grid.astype(np.int32),
        "look": look.astype(np.int32),
        "shape": shape,
        "lacking": lacking | (incomplete & (digests != 0)),
        "content": np.array([content], np.uint64),
    }


def _fingerprint(*arrays: np.ndarray) -> int:
    return int.from_bytes(sha256(b"".join(array.tobytes() for array in arrays)).digest()[:8])
