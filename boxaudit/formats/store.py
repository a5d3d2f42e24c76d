"""A data set in the workspace's cache. Its boxes are mapped into memory, so workers share them."""

import json
from dataclasses import fields
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from boxaudit.boxes import Boxes
from boxaudit.cache import Arrays, Cache
from boxaudit.dataset import Dataset, Origin, Provenance
from boxaudit.formats.files import unchanged
from boxaudit.formats.source import Source

_ENTRY = "dataset"
_TABLES = ("photos", "references", "texts", "problems")
_TUPLES = ("labels", "understood", "photo_ids", "label_ids", "truth_ids")
_WHOLE_NUMBERS = ("width", "height", "line")


def recall(source: Source, cache: Cache) -> Dataset | None:
    """The data set that was read for the same request, if no file of it has changed since."""
    arrays = cache.read(_ENTRY, source.digest)
    if arrays is None:
        return None
    facts = json.loads(arrays["facts"].tobytes())
    if not unchanged(facts["stamps"]):
        return None
    origin = None
    if facts["origin"]:
        format, folder, files, score_at = facts["origin"]
        origin = Origin(
            format, Path(folder), tuple(files), arrays["file"], arrays["line"], score_at
        )
    parts: dict[str, Any] = {name: table(facts[name]) for name in _TABLES}
    parts |= {name: tuple(facts[name]) for name in _TUPLES}
    return Dataset(
        name=facts["name"],
        root=Path(facts["root"]),
        runs={name: _boxes(arrays, str(number)) for number, name in enumerate(facts["runs"])},
        truth=_boxes(arrays, "truth") if "truth.id" in arrays else None,
        signature=facts["signature"],
        source_labels=facts["source_labels"],
        origin=origin,
        provenance=Provenance(source.digest, facts["stamps"], tuple(facts["protected"])),
        **parts,
    )


def remember(dataset: Dataset, cache: Cache) -> None:
    """Keep a data set for `recall`."""
    origin = dataset.origin
    facts = {
        "name": dataset.name,
        "root": str(dataset.root),
        "runs": list(dataset.runs),
        "signature": dataset.signature,
        "source_labels": dataset.source_labels,
        "origin": origin and (origin.format, str(origin.folder), origin.files, origin.score_at),
        "stamps": dataset.provenance.stamps,
        "protected": dataset.provenance.protected,
        **{name: getattr(dataset, name) for name in _TUPLES},
        **{name: {k: v.tolist() for k, v in getattr(dataset, name).items()} for name in _TABLES},
    }
    arrays: dict[str, Any] = {"facts": np.frombuffer(json.dumps(facts).encode(), np.uint8)}
    if origin:
        arrays |= {"file": origin.file, "line": origin.line}
    for part, boxes in [*enumerate(dataset.runs.values()), ("truth", dataset.truth)]:
        if boxes is not None:
            arrays |= {f"{part}.{name}": column for name, column in boxes.columns().items()}
    cache.write(_ENTRY, dataset.provenance.options, arrays)


def table(columns: dict[str, Any]) -> pd.DataFrame:
    """One of a data set's tables, with the same types whether it was read or recalled."""
    return pd.DataFrame(
        {
            name: pd.Series(values, dtype="int64" if name in _WHOLE_NUMBERS else "str")
            for name, values in columns.items()
        }
    )


def _boxes(arrays: Arrays, part: str) -> Boxes:
    return Boxes(*(arrays[f"{part}.{field.name}"] for field in fields(Boxes)))
