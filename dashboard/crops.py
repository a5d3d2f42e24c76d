"""JPEG crops of photos, for tiles, the editor and the report.

A photo is decoded at the smallest scale that fills the crop, and the crop is kept in the cache.
"""

import io
import math
import os
import secrets
import zlib
from contextlib import suppress
from hashlib import blake2b
from pathlib import Path

from PIL import Image

from boxaudit import photos
from boxaudit.cache import Cache
from boxaudit.errors import InputError

Window = tuple[float, float, float, float]
"""Left, top, right and bottom, as fractions of a photo."""

WHOLE: Window = (0, 0, 1, 1)
_QUALITY = 85
_SEAL_BYTES = 4


def crop(file: str, window: Window, side: int, cache: Cache) -> bytes:
    """A window of a photo, at most `side` pixels long. Raises InputError if it is unreadable."""
    try:
        stat = Path(file).stat()
    except OSError as error:
        raise InputError(f"The photo cannot be read: {error.strerror}") from error
    key = ascii((file, stat.st_size, stat.st_mtime_ns, window, side))
    name = blake2b(key.encode(), digest_size=16).hexdigest()
    stored = cache.folder / "crops" / name[:2] / f"{name}.jpg"
    with suppress(OSError):
        sealed = stored.read_bytes()
        if len(sealed) > _SEAL_BYTES and sealed == _sealed(sealed[:-_SEAL_BYTES]):
            return sealed[:-_SEAL_BYTES]
    content = _cut(file, window, side)
    with suppress(OSError):
        stored.parent.mkdir(parents=True, exist_ok=True)
        draft = stored.with_suffix(f".{os.getpid()}{secrets.token_hex(2)}")
        draft.write_bytes(_sealed(content))
        draft.replace(stored)
    return content


def _sealed(content: bytes) -> bytes:
    """With a checksum after it, by which a damaged file is known."""
    return content + zlib.crc32(content).to_bytes(_SEAL_BYTES)


def _cut(file: str, window: Window, side: int) -> bytes:
    left, top, right, bottom = window
    photo = photos.decode(file, at_least=math.ceil(side / max(right - left, bottom - top)))
    box = (left * photo.width, top * photo.height, right * photo.width, bottom * photo.height)
    width, height = box[2] - box[0], box[3] - box[1]
    scale = min(1, side / max(width, height))
    if max(width, height) < side / 2:  # enlarged here, a tiny crop keeps its exact edges
        scale = side / 2 / max(width, height)
    size = (max(1, round(width * scale)), max(1, round(height * scale)))
    content = io.BytesIO()
    cut = photo.resize(size, Image.Resampling.BICUBIC, box, reducing_gap=2)
    cut.save(content, "JPEG", quality=_QUALITY, comment=b"")
    return content.getvalue()
