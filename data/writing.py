"""What the owners write: with plurals, synonyms, ambiguous words and the odd red herring."""

from collections.abc import Sequence

from numpy.random import Generator

_CAPTIONED_SHARE = 0.5

# "Mug", "shades" and the like name no class, until a reviewer adds them as synonyms.
_NAMES = {
    "apple": ["an apple", "the last of the apples", "a very shiny apple"],
    "banana": ["a banana", "the ripest of the bananas"],
    "brassKey": ["the brass key", "one of my keys", "the key to the shed"],
    "cactus": ["my cactus", "the smallest of my cacti", "a prickly succulent"],
    "coffeeCup": ["a cup of coffee", "my favourite mug", "a latte", "my coffee cup"],
    "compass": ["my compass", "the old compass", "the thing that points north"],
    "donut": ["a donut", "the last of the donuts", "a doughnut"],
    "pencil": ["a pencil", "the sharpest of my pencils"],
    "pocketWatch": ["grandad's pocket watch", "my watch", "an old timepiece"],
    "redDie": ["the red die", "one of my dice", "one of the red dice"],
    "rubberDuck": ["my rubber duck", "the bravest of my ducks", "the ducky"],
    "scissors": ["the good scissors", "a pair of scissors"],
    "sunglasses": ["my sunglasses", "new sunglasses", "my shades"],
    "tennisBall": ["a tennis ball", "the dog's ball", "one of the tennis balls"],
    "whiteDie": ["the white die", "one of my dice", "one of the white dice"],
}
_OF_ONE = [
    "Look what turned up: {}.",
    "Never leaving home without {}.",
    "Morning light on {}.",
    "Today's still life, starring {}.",
    "Just {} and a quiet afternoon.",
    "Tidied up and found {}!",
]
_OF_TWO = [
    "Packing list: {} and {}.",
    "All I need today is {} and {}.",
    "Somehow {} ended up next to {}.",
]
_OF_NOTHING = [
    "Monday again.",
    "I really should tidy this table.",
    "Trying out the new camera.",
    "Time to watch the sunset.",
    "Patience is the key to everything.",
    "Wish I had some donuts.",
]
_TEXTS = [
    "Moving house next week. So far I have packed {} and {}, and nothing else.",
    "If the house were on fire I would grab {} first, then {}.",
    "Lost and found, all in one day: {} and {}. What a week.",
]


def caption(rng: Generator, objects: Sequence[str]) -> str:
    """The caption of a photo of these objects, or "" for none."""
    if rng.random() > _CAPTIONED_SHARE:
        return ""
    if rng.random() < 0.14:
        return str(rng.choice(_OF_NOTHING))
    return _filled(rng, _OF_TWO if len(objects) > 1 and rng.random() < 0.5 else _OF_ONE, objects)


def free_text(rng: Generator, objects: Sequence[str]) -> str:
    """A post with no photo, by the owner of these objects."""
    return _filled(rng, _TEXTS, objects)


def _filled(rng: Generator, templates: Sequence[str], objects: Sequence[str]) -> str:
    names = [rng.choice(_NAMES[name]) for name in rng.permutation(objects)]
    return str(rng.choice(templates)).format(*names)
