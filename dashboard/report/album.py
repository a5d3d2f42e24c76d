"""The report's pictures, embedded in it, within a budget that keeps the file fit for e-mail."""

from base64 import b64encode
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

from boxaudit.audit import Audit
from boxaudit.errors import InputError
from dashboard import crops
from dashboard.tiles import Framing, Tile, framing

_SIDE = 208  # twice the printed size
_BUDGET_BYTES = 3_500_000


class Album:
    """A picture's `url` is "" if there is no readable photo, or no room left for it."""

    def __init__(self, audit: Audit) -> None:
        self._dataset, self._cache = audit.dataset, audit.workspace.cache
        self._room = _BUDGET_BYTES

    def show(self, tiles: Sequence[Tile]) -> list[Framing]:
        framed = [framing(self._dataset, tile) for tile in tiles]
        files = self._dataset.photos["file"].iloc[[tile.photo for tile in tiles]]
        with ThreadPoolExecutor(4) as pool:  # Pillow decodes outside the interpreter's lock
            urls = pool.map(self._embedded, files, [picture.window for picture in framed])
        return [replace(f, url=self._afforded(url)) for f, url in zip(framed, urls, strict=True)]

    def reference(self, label: str) -> str:
        references = self._dataset.references
        files = references["file"][references["label"] == label]
        return self._afforded(self._embedded(next(iter(files), ""), crops.WHOLE))

    def _embedded(self, file: str, window: crops.Window) -> str:
        try:
            content = file and crops.crop(file, window, _SIDE, self._cache)
        except InputError:
            return ""
        return f"data:image/jpeg;base64,{b64encode(content).decode()}" if content else ""

    def _afforded(self, url: str) -> str:
        self._room -= len(url)
        return url if self._room >= 0 else ""
