"""Files that a browser saves."""

import io
import re
from typing import IO

from flask import Response, send_file


def download(content: bytes | IO[bytes], name: str) -> Response:
    """An attachment. The name may hold users' text."""
    file = io.BytesIO(content) if isinstance(content, bytes) else content
    name = re.sub(r"[^\w.-]+", "-", name)
    return send_file(file, as_attachment=True, download_name=name)
