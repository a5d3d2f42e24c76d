"""How far each owner's photos have been searched for each class."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from boxaudit.boxes import Ints, Mask
from boxaudit.review.state import State

TRIES = 6
"""Photos of one owner in which a class is ruled out before we stop looking for it there."""


@dataclass(frozen=True, eq=False)
class Coverage:
    """Each private array is sorted, with a key of class and owner for each photo that it counts."""

    open: Mask  # (photos,) has an owner and a picture, and is not done
    open_of_owner: Ints  # (owners,)
    _dismissed: Ints
    _boxed: Ints
    _answered: Ints  # open photos that are either

    @classmethod
    def of(cls, state: State) -> Self:
        return state.memo("coverage", lambda: cls._count(state))

    @classmethod
    def _count(cls, state: State) -> Self:
        dataset = state.dataset
        owner, owners, photos = dataset.photo_owner, len(dataset.owners), len(dataset.photos)
        pictured = (dataset.photos["file"] != "").to_numpy() & dataset.sizes.all(axis=1)
        is_open = pictured & (owner >= 0) & ~state.done

        def keys(pairs: Ints, among: Mask) -> Ints:
            label, photo = np.divmod(pairs, photos)
            return np.sort((label * owners + owner[photo])[among[photo]])

        boxed = np.unique(state.reviewed.label.astype(np.int64) * photos + state.reviewed.photo)
        dismissed = np.setdiff1d(state.dismissed[:, 1] * photos + state.dismissed[:, 0], boxed)
        return cls(
            is_open,
            np.bincount(owner[is_open], minlength=owners),
            keys(dismissed, owner >= 0),
            keys(boxed, owner >= 0),
            keys(np.r_[dismissed, boxed], is_open),
        )

    def ruled_out(self, label: Ints, owner: Ints | None = None) -> Ints:
        """The photos of each owner, or of anybody, in which each class was dismissed."""
        return self._photos(self._dismissed, label, owner)

    def left(self, label: Ints, owner: Ints | None = None) -> Ints:
        """The open photos of each owner, or of anybody, that have no answer for each class."""
        photos = self.open_of_owner.sum() if owner is None else self.open_of_owner[owner]
        return photos - self._photos(self._answered, label, owner)

    def in_vain(self, label: Ints, owner: Ints) -> Mask:
        """Each class was looked for in its owner's photos, `TRIES` or all, and is in none."""
        tries = self.ruled_out(label, owner)
        enough = (tries >= TRIES) | (tries > 0) & (self.left(label, owner) == 0)
        return enough & (self._photos(self._boxed, label, owner) == 0)

    def _photos(self, keys: Ints, label: Ints, owner: Ints | None) -> Ints:
        owners = len(self.open_of_owner)
        first = label.astype(np.int64) * owners + (0 if owner is None else owner)
        past = first + (owners if owner is None else 1)
        return keys.searchsorted(past) - keys.searchsorted(first)
