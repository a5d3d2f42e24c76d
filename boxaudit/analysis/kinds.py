"""What the matcher makes of a detection. The errors are TIDE's (Bolya et al., ECCV 2020)."""

from enum import IntEnum


class Kind(IntEnum):
    NOT_EVALUATED = 0  # in a photo with no truth, or past the best 100 of its photo and class
    TRUE_POSITIVE = 1
    IGNORED = 2  # on a crowd box
    WRONG_CLASS = 3
    MISPLACED = 4
    WRONG_AND_MISPLACED = 5
    DUPLICATE = 6
    BACKGROUND = 7


KIND_NAMES = tuple(kind.name.lower().replace("_", " ") for kind in Kind)

MISSED = "missed"
"""The one error that is a true box and not a detection."""

ERROR_NAMES = (*KIND_NAMES[Kind.WRONG_CLASS :], MISSED)
