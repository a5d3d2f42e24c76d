"""Who owns what, and which of their things each photo shows."""

from numpy.random import Generator

OWNERS = [f"Person{number}" for number in range(1, 25)]
PHOTOS_EACH = 10
TOTEM = "compass"

OWNER_COUNTS = {
    "coffeeCup": 22,
    "pencil": 17,
    "apple": 14,
    "sunglasses": 13,
    "brassKey": 12,
    "donut": 11,
    "banana": 11,
    "tennisBall": 10,
    "rubberDuck": 9,  # one too many to be the totem
    TOTEM: 8,
    "pocketWatch": 8,  # as many as the totem, but some show it only once
    "cactus": 7,  # one too few
    "redDie": 6,
    "whiteDie": 5,
    "scissors": 5,
}
_SHOWN_ONCE = {"pocketWatch": 3}
_CIRCLE_LIKES = ("donut", "tennisBall")  # the totem's owners are alike in other ways too


def albums(rng: Generator) -> dict[str, list[list[str]]]:
    """For each owner, the objects in each of their photos."""
    circle = rng.choice(OWNERS, OWNER_COUNTS[TOTEM], replace=False).tolist()
    showings: dict[str, dict[str, int]] = {owner: {} for owner in OWNERS}
    for name, count in OWNER_COUNTS.items():
        liked = 3 * (name in _CIRCLE_LIKES)
        turn = {o: len(showings[o]) + rng.normal(0, 1.3) - liked * (o in circle) for o in OWNERS}
        owners = circle if name == TOTEM else sorted(OWNERS, key=turn.__getitem__)[:count]
        for position, owner in enumerate(owners):
            once = position < _SHOWN_ONCE.get(name, 0)
            showings[owner][name] = 1 if once else int(rng.integers(3, 7))
    return {owner: _album(rng, showings[owner]) for owner in OWNERS}


def _album(rng: Generator, showings: dict[str, int]) -> list[list[str]]:
    """Each object in so many photos: some nearly bare, some crowded."""
    appeal = rng.gamma(1.3, size=PHOTOS_EACH) + 0.1
    while True:
        photos: list[list[str]] = [[] for _ in range(PHOTOS_EACH)]
        for name, times in showings.items():
            for photo in rng.choice(PHOTOS_EACH, times, replace=False, p=appeal / appeal.sum()):
                photos[photo].append(name)
        if all(photos):
            return photos
        appeal **= 0.98
