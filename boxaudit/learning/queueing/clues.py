"""Every clue: what it is worth before any verdict, and how a tile tells of it.

Clues are scaled so that 0 says nothing. One that the data cannot give is left out.
"""

from collections.abc import Mapping
from typing import NamedTuple

from boxaudit.boxes import Floats

Clues = Mapping[str, Floats]
"""Name -> (detections,) float32."""


class Clue(NamedTuple):
    weight: float  # on the log odds of being real
    doubt: float  # standard deviation of that weight: how far verdicts can move it
    # When it speaks for a detection, and against. Clues with the same words speak together.
    words: tuple[str, str]


_SCORE = "High score", "Low score"
_SHAPE = "Usual shape", "Odd size or shape"
_REFERENCE = "Like the reference", "Unlike reference"
_VERDICTS = "Like one confirmed", "Like one rejected"
_CLASS = "Typical of its class", "Unlike its class"
_OWNER = "Owner has one", "Wrong for owner"
_CAPTION = "In the caption", "Not in the caption"

CLUES = {
    # layout
    "score": Clue(1, 0.3, _SCORE),
    "faint": Clue(0.5, 0.3, _SCORE),
    "size": Clue(0, 0.7, ("Size of real ones", "Size of wrong ones")),
    "odd size": Clue(-0.2, 0.2, _SHAPE),
    "odd shape": Clue(-0.2, 0.2, _SHAPE),
    "crowd": Clue(0, 0.4, ("One of several", "One of several")),
    "echo": Clue(1, 2, ("On a surer box", "Duplicate")),
    "part": Clue(-1, 0.7, ("", "Inside a surer box")),
    "whole": Clue(-0.7, 0.7, ("", "Around a surer box")),
    "rival": Clue(-1, 0.7, ("", "Other class surer")),
    "within": Clue(0, 0.7, ("Inside another box", "Inside another box")),
    # captions
    "caption": Clue(2, 1, _CAPTION),
    "other caption": Clue(-0.5, 0.5, _CAPTION),
    "owner's words": Clue(0.8, 0.7, ("Owner mentions it", "")),
    # appearance
    "has reference": Clue(-2, 1, ("", "")),  # what the next four have to make up for
    "peak": Clue(0.6, 0.4, _REFERENCE),
    "resemblance": Clue(2, 2, _REFERENCE),
    "margin": Clue(0.3, 0.3, _REFERENCE),
    "aim": Clue(1, 0.7, _REFERENCE),
    "contrast": Clue(0.5, 1, ("Stands out", "Blends in")),
    "typical": Clue(0.3, 0.3, _CLASS),
    "confusable": Clue(-0.3, 0.3, _CLASS),
    # history
    "on confirmed": Clue(0.5, 1.5, ("On a confirmed box", "Already boxed")),
    "in confirmed": Clue(-1, 1, ("", "Overlaps confirmed")),
    "on rejected": Clue(-1.5, 1, ("", "On a rejected box")),
    "on other class": Clue(-1, 1, ("", "Other class there")),
    "rejected in photo": Clue(-0.3, 0.5, ("", "Wrong in this photo")),
    "confirmed for owner": Clue(1, 0.7, _OWNER),
    "rejected for owner": Clue(-0.3, 0.3, _OWNER),
    "like confirmed": Clue(4, 2, _VERDICTS),
    "like rejected": Clue(-3, 2, _VERDICTS),
}

BASE_DOUBT = 1.5
"""Of the log odds that all detections share."""

CLASS = Clue(0, 0.4, ("Class often real", "Class often wrong"))
"""Each class's own log odds."""
