"""What is written about pictures, as paths from which trees are grouped: class, owner, caption."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from boxaudit.boxes import Ints
from boxaudit.dataset import Dataset
from boxaudit.learning.pictures import Pictures
from boxaudit.people.words import STOP_WORDS

_DEPTH = 3
_WORD = r"[^\W\d_]{3,}"


@dataclass(frozen=True, eq=False)
class Annotation:
    """A path of terms for each sample, from the general to the particular."""

    paths: Ints  # (n, depth) positions in `terms`, then -1
    terms: pd.Index


def annotations(
    dataset: Dataset, samples: Pictures, mentions: pd.DataFrame
) -> dict[str, Annotation]:
    """Those that tell some samples apart. `mentions` has the photo and label of captions."""
    if samples.kind == "crops":
        classes = Annotation(
            dataset.detections.label[samples.source, None], pd.Index(dataset.labels)
        )
    else:
        classes = _of_photos(dataset, samples, _detected(dataset))
    found = {
        "class": classes,
        "caption": _of_photos(dataset, samples, _captioned(dataset, mentions)),
        "owner": Annotation(dataset.photo_owner[samples.photo, None], pd.Index(dataset.owners)),
    }
    return {name: one for name, one in found.items() if (one.paths != one.paths[:1]).any()}


def _detected(dataset: Dataset) -> pd.DataFrame:
    """photo, term: a photo's classes, the best scored first."""
    boxes = dataset.detections
    table = pd.DataFrame({"photo": boxes.photo, "label": boxes.label, "score": boxes.score})
    best = table.groupby(["photo", "label"], as_index=False).max()
    best = best.sort_values("score", ascending=False, kind="stable")
    return best.assign(term=pd.Index(dataset.labels).take(best["label"]))


def _captioned(dataset: Dataset, mentions: pd.DataFrame) -> pd.DataFrame:
    """photo, term: the classes that a caption names, then its other words, the commonest first."""
    captions = dataset.photos["caption"].reset_index(drop=True)
    found = captions[captions != ""].astype(object).str.lower().str.findall(_WORD).explode()
    found = found[found.notna() & ~found.isin(STOP_WORDS)]
    words = pd.DataFrame({"photo": found.index, "term": found.to_numpy(), "named": False})
    # A class that a reviewer added has no name here, and counts only by its words.
    said = mentions[(mentions["photo"] >= 0) & (mentions["label"] < len(dataset.labels))]
    named = said[["photo"]].assign(term=pd.Index(dataset.labels).take(said["label"]))
    terms = pd.concat([named.assign(named=True), words]).drop_duplicates(["photo", "term"])
    terms["uses"] = terms.groupby("term")["photo"].transform("size")
    terms = terms[terms["uses"] > 1]
    return terms.sort_values(["named", "uses", "term"], ascending=[False, False, True])


def _of_photos(dataset: Dataset, samples: Pictures, terms: pd.DataFrame) -> Annotation:
    """Give each sample its photo's first few terms."""
    codes, names = pd.factorize(terms["term"])
    photo, depth = terms["photo"].to_numpy(int), terms.groupby("photo").cumcount().to_numpy()
    paths = np.full((len(dataset.photos), _DEPTH), -1, np.int32)
    early = depth < _DEPTH
    paths[photo[early], depth[early]] = codes[early]
    return Annotation(paths[samples.photo], names)
