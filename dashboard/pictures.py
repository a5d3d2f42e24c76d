"""The routes that serve photos and references, and their URLs.

A request names a row of the data set, never a path, so nothing else on the disk can be asked for.
"""

from flask import Response, abort, request

from boxaudit.dataset import Dataset
from boxaudit.errors import InputError
from dashboard import crops
from dashboard.crops import WHOLE, Window
from dashboard.markup import render
from dashboard.site import Site
from dashboard.view import View

_LONGEST_SIDE = 8192
_KEEP = "private, max-age=86400"


def photo_url(dataset: Dataset, photo: int, side: int = 256, window: Window = WHOLE) -> str:
    part = "" if window == WHOLE else "&window=" + ",".join(f"{edge:.5f}" for edge in window)
    return f"photo/{photo}?side={side}{part}&v={dataset.signature[:10]}"


def reference_urls(dataset: Dataset, label: str | None, side: int = 160) -> list[str]:
    """The class's reference photos, if it has any."""
    rows = dataset.reference_rows.get(label or "", ())
    return [f"reference/{row}?side={side}&v={dataset.signature[:10]}" for row in rows]


def wire(site: Site) -> None:
    dataset, cache = site.base.dataset, site.base.workspace.cache
    files = {"photo": dataset.photos["file"].array, "reference": dataset.references["file"].array}

    @site.route("<any(photo, reference):kind>/<int:row>")
    def picture(kind: str, row: int) -> Response:
        asked = View(request.args)
        if row >= len(files[kind]):
            abort(404, "There is no such photo.")
        try:
            if not files[kind][row]:
                raise InputError("No photo file")
            side = asked.whole("side", 256, 16, _LONGEST_SIDE)
            content = crops.crop(files[kind][row], _window(asked), side, cache)
        except InputError:
            return Response(render("no-photo.svg"), mimetype="image/svg+xml")
        return Response(content, mimetype="image/jpeg", headers={"Cache-Control": _KEEP})


def _window(asked: View) -> Window:
    match asked.numbers("window"):
        case [left, top, right, bottom] if 0 <= left < right - 1e-6 and 0 <= top < bottom - 1e-6:
            return (left, top, right, bottom) if max(right, bottom) <= 1 else WHOLE
    return WHOLE
