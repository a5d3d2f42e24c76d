"""The boxes and captions behind a claim that some owners have some classes."""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from boxaudit.boxes import Boxes, Ints, Mask
from boxaudit.people.evidence import Keys, closed
from boxaudit.review.filter import Filter
from boxaudit.review.state import State


@dataclass(frozen=True, eq=False)
class Exhibits:
    """Each part takes the owners in turn, so that its first few show all of them."""

    detections: Ints  # rows of `dataset.detections`
    boxes: Boxes  # reviewed and true ones
    mentions: pd.DataFrame  # in captions of photos with none of the above, one a photo

    def __len__(self) -> int:
        return len(self.detections) + len(self.boxes) + len(self.mentions)


def behind(
    state: State,
    mentions: pd.DataFrame,
    sources: tuple[str, ...],
    filter: Filter,
    labels: Ints,
    owners: Ints,
) -> Exhibits:
    """What these sources show of these classes, in their order, in these owners' photos.

    A caption brings its photo's detections of the class with it, so that they can be confirmed.
    Of the filter, the score and the verdict count.
    """
    dataset, keys = state.dataset, Keys(state)
    theirs = np.append(np.isin(dataset.photo_owner, owners), False)
    place = np.full(len(state.labels), -1)
    place[labels] = np.arange(len(labels))

    def wanted(photo: Ints, label: Ints) -> Mask:
        return theirs[photo] & (place[label] >= 0)

    def in_turn(photo: Ints, label: Ints) -> Ints:
        owner = dataset.photo_owner[photo]
        turn = pd.Series(owner * len(place) + label).to_frame("cell").groupby("cell").cumcount()
        return np.argsort((place[label] * len(owner) + turn.to_numpy()) * len(theirs) + owner)

    said = mentions[wanted(mentions["photo"].to_numpy(), mentions["label"].to_numpy())]
    said = said[~closed(state, said) & ("captions" in sources)]

    boxes = state.reviewed if "reviewed" in sources else Boxes.build()
    if "truth" in sources and state.truth is not None:
        boxes = Boxes.join(boxes[~np.isin(boxes.id, state.truth.id)], state.truth)
    boxes = boxes[wanted(boxes.photo, boxes.label) & (filter.verdict in (None, "confirmed"))]

    found = dataset.detections
    passes = replace(filter, label=None, owner=None).detections(state)
    stands = ~state.eliminated | (filter.verdict == "rejected")
    rows = np.flatnonzero(passes & stands & wanted(found.photo, found.label))
    if "detections" not in sources:
        rows = rows[np.isin(keys.of(found.photo[rows], found.label[rows]), keys.of_mentions(said))]
    rows = rows[~np.isin(found.id[rows], boxes.id)]
    rows = rows[np.argsort(-found.score[rows], kind="stable")]

    boxed = keys.of(np.r_[found.photo[rows], boxes.photo], np.r_[found.label[rows], boxes.label])
    unjudged = filter.verdict in (None, "unreviewed")
    said = said[~np.isin(keys.of_mentions(said), boxed) & unjudged]
    said = said.iloc[in_turn(said["photo"].to_numpy(), said["label"].to_numpy())]
    return Exhibits(
        rows[in_turn(found.photo[rows], found.label[rows])],
        boxes[in_turn(boxes.photo, boxes.label)],
        said.drop_duplicates("photo"),
    )
