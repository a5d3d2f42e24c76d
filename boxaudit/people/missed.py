"""Captions against predictions: photos whose caption names a class that no box shows."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from boxaudit.people.evidence import Keys, closed
from boxaudit.review.filter import Filter
from boxaudit.review.state import State


@dataclass(frozen=True, eq=False)
class Missed:
    """`photos` are the open mentions, certain ones first, class by class.

    `classes` has a row for every class, most missed first: `label`, `named` (captions that name it
    for certain), `missed` (those of them still open), `maybe` (open candidates) and `predicted`.
    """

    photos: pd.DataFrame
    classes: pd.DataFrame


def missed(state: State, mentions: pd.DataFrame, filter: Filter) -> Missed:
    """Mentions with no reviewed box, nor a standing detection of the filter's score.

    One is also settled when its class is dismissed or its photo done, and a candidate when a
    reviewer has boxed another class that the same words may mean.
    """
    said = mentions[np.append(filter.photos(state), False)[mentions["photo"].to_numpy()]]
    boxes, keys = state.dataset.detections, Keys(state)
    captioned = np.bincount(said["photo"], minlength=len(state.done)) > 0
    stands = Filter(score=filter.score).detections(state) & ~state.eliminated
    stands &= captioned[boxes.photo]
    key = keys.of_mentions(said)
    detected = np.isin(key, keys.of(boxes.photo[stands], boxes.label[stands]))
    boxed = pd.Series(np.isin(key, keys.of(state.reviewed.photo, state.reviewed.label)), said.index)
    explained = boxed.groupby([said["photo"], said["start"]]).transform("any") & ~said["certain"]
    photos = said[~(detected | boxed | explained | closed(state, said))]

    def by_class(labels: pd.Series) -> np.ndarray:
        return np.bincount(labels, minlength=len(state.labels))

    classes = pd.DataFrame(
        {
            "label": pd.Index(state.labels, dtype="str"),
            "named": by_class(said["label"][said["certain"]]),
            "missed": by_class(photos["label"][photos["certain"]]),
            "maybe": by_class(photos["label"][~photos["certain"]]),
            "predicted": by_class(pd.Series(boxes.label)) > 0,
        }
    )
    return Missed(
        photos.sort_values(["certain", "label"], ascending=[False, True]),
        classes.sort_values(["missed", "maybe"], ascending=False, kind="stable"),
    )
