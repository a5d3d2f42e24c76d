"""The export dialog, and the downloads behind it."""

import tempfile
import zipfile
from pathlib import Path

from flask import Response, request

from boxaudit import exporting, photos
from boxaudit.audit import Audit
from boxaudit.errors import WorkspaceError
from boxaudit.formats.staging import record_name
from boxaudit.spreadsheet import spreadsheet_csv
from dashboard.downloads import download
from dashboard.markup import render
from dashboard.site import Site
from dashboard.view import View

_SWITCHES = ("unreviewed", "only_done", "photos")


def wire(site: Site) -> None:
    @site.fragment("export", follows=(), live=True)
    def dialog(audit: Audit, view: View) -> str:
        on = {switch: bool(view.get(switch)) for switch in _SWITCHES}
        return render(
            "dialogs/export.html",
            formats=exporting.FORMATS,
            format=view.choice("format", exporting.FORMATS),
            on=on,
            plan=exporting.plan(
                audit.state(), unreviewed=on["unreviewed"], only_done=on["only_done"]
            ),
        )

    @site.route("export.zip")
    def annotations() -> Response:
        audit, asked = site.audit(), View(request.args)
        format = asked.choice("format", exporting.FORMATS)
        archive = tempfile.TemporaryFile()  # noqa: SIM115 - the response closes it
        try:
            with tempfile.TemporaryDirectory() as scratch, zipfile.ZipFile(archive, "w") as bundle:
                folder = Path(scratch, "export")
                audit.export(format, folder, **{s: bool(asked.get(s)) for s in _SWITCHES})
                (folder / record_name(format)).unlink(missing_ok=True)
                for file in sorted(folder.rglob("*")):
                    packed = file.suffix.lower() in photos.SUFFIXES
                    method = zipfile.ZIP_STORED if packed else zipfile.ZIP_DEFLATED
                    bundle.write(file, file.relative_to(folder), method, compresslevel=1)
        except OSError as error:
            archive.close()
            raise WorkspaceError(f"The export could not be packed: {error.strerror}.") from error
        archive.seek(0)
        return download(archive, f"{audit.dataset.name}-{format}.zip")

    @site.route("log.csv")
    def log() -> Response:
        audit = site.audit()
        return download(spreadsheet_csv(audit.log), f"{audit.dataset.name}-log.csv")
