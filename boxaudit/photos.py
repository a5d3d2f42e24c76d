"""Photo files as upright RGB pixels. Sizes, crops, the editor and features all use this frame."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from PIL import ExifTags, Image, ImageOps

from boxaudit import limits
from boxaudit.errors import InputError

SUFFIXES = frozenset({".jpg", ".jpeg", ".jfif", ".png", ".bmp", ".webp", ".tif", ".tiff", ".gif"})
_FORMATS = ("JPEG", "PNG", "BMP", "WEBP", "TIFF", "GIF")
_QUARTER_TURNS = {5, 6, 7, 8}  # EXIF orientations that swap width and height

Image.MAX_IMAGE_PIXELS = limits.PHOTO_PIXELS


def upright_size(file: str | Path) -> tuple[int, int]:
    """Width and height, from the header alone. Raises InputError if the file is unreadable."""
    with _opened(file) as photo:
        # PNG's own getexif decodes the whole photo to look for a late EXIF chunk.
        exif = Image.Image.getexif(photo)
        turned = photo.format != "TIFF" and exif.get(ExifTags.Base.Orientation) in _QUARTER_TURNS
        return (photo.height, photo.width) if turned else photo.size


def load(file: str | Path, *, longest: int | None = None) -> Image.Image:
    """The upright photo in RGB, shrunk to a `longest` side.

    Raises InputError if the file is missing, cut short or unreadable.
    """
    pixels = decode(file, at_least=longest)
    if longest:
        pixels.thumbnail((longest, longest), Image.Resampling.BICUBIC)
    return pixels


def decode(file: str | Path, *, at_least: int | None = None) -> Image.Image:
    """Like `load`, but at the cheapest scale of a JPEG that leaves its longer side `at_least`."""
    with _opened(file) as photo:
        if at_least and at_least < max(photo.size):
            scale = at_least / max(photo.size)
            photo.draft("RGB", (math.ceil(photo.width * scale), math.ceil(photo.height * scale)))
        ImageOps.exif_transpose(photo, in_place=True)
        return _as_rgb(photo)


@contextmanager
def _opened(file: str | Path) -> Iterator[Image.Image]:
    try:
        with Image.open(file, formats=_FORMATS) as photo:
            if photo.width * photo.height > limits.PHOTO_PIXELS:
                raise ValueError(f"it has more than {limits.PHOTO_PIXELS:,} pixels")
            yield photo
    except Image.UnidentifiedImageError as error:
        raise InputError("The photo cannot be read: it is not a picture") from error
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        cause = getattr(error, "strerror", None) or error
        raise InputError(f"The photo cannot be read: {cause}") from error


def _as_rgb(photo: Image.Image) -> Image.Image:
    if photo.mode.startswith(("I", "F")):
        # Sensors rarely fill 16 bits, so the brightest pixel becomes white.
        grey = np.nan_to_num(np.asarray(photo, np.float32)).clip(min=0)
        return Image.fromarray((grey * (255 / (grey.max() or 1))).astype(np.uint8)).convert("RGB")
    if photo.has_transparency_data:
        white = Image.new("RGBA", photo.size, "white")
        return Image.alpha_composite(white, photo.convert("RGBA")).convert("RGB")
    return photo if photo.mode == "RGB" else photo.convert("RGB")
