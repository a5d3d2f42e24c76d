"""What Teach and Browse share: crops and photos as samples, in tiles and in the URL."""

from dataclasses import replace

import numpy as np

from boxaudit.audit import Audit
from boxaudit.boxes import Ints, Mask
from boxaudit.learning.pictures import Pictures
from boxaudit.learning.samples import Key
from dashboard.tiles import Tile, box_tiles
from dashboard.view import View

NAMES = {
    "backbone": "Backbone",
    "colour": "Colour",
    "texture": "Texture",
    "components": "Principal components",
    "class": "Class",
    "caption": "Caption words",
    "owner": "Owner",
}
"""Of the kinds of feature and of annotation."""

NOUNS = {"crops": "crop", "photos": "photo", "table": "row"}


def kinds(audit: Audit) -> dict[str, str]:
    """The kinds of picture that the data has, as the options of a choice."""
    counts = {"crops": len(audit.dataset.detections), "photos": len(audit.dataset.photos)}
    return {kind: kind.capitalize() for kind, n in counts.items() if n}


def passing(audit: Audit, view: View, kind: str) -> Mask:
    """The detections that pass the filter, or the photos. Those must hold such a detection."""
    filter = view.filter
    if kind == "crops":
        return audit.select(filter)
    photos = audit.select_photos(filter)
    if filter.label or filter.verdict or filter.score:
        holders = audit.dataset.detections.photo[audit.select(replace(filter, concept=None))]
        return photos & (np.bincount(holders, minlength=len(photos)) > 0)
    return photos


def sample_tiles(audit: Audit, samples: Pictures, rows: Ints) -> list[Tile]:
    source = samples.source[rows]
    if samples.kind == "crops":
        return box_tiles(audit.state(), audit.dataset.detections[source])
    captions = audit.dataset.photos["caption"].array
    return [Tile(photo, note=captions[photo]) for photo in source.tolist()]


def tokens(samples: Pictures, rows: Ints) -> list[str]:
    """How a URL names samples: a crop by its id, and a photo by its row, as paths are long."""
    numbers = samples.keys[rows] if samples.kind == "crops" else samples.source[rows]
    return [str(number) for number in numbers.tolist()]


def keys_in(audit: Audit, view: View, parameter: str, kind: str) -> list[Key]:
    """The samples that a parameter lists as `tokens`."""
    images = audit.dataset.images
    end = 2**53 if kind == "crops" else len(images)
    numbers = [int(number) for number in view.numbers(parameter) if 0 <= number < end]
    return [number if kind == "crops" else images[number] for number in numbers]
