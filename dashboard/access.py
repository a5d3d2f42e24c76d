"""Who may see and who may decide. Every request passes through here first.

The reviewers' token allows everything. The audience's token is derived from it, and only reads.
"""

import hmac
import os
import secrets
import tempfile
from contextlib import suppress
from dataclasses import dataclass
from ipaddress import ip_address
from pathlib import Path
from urllib.parse import unquote, urlencode, urlsplit

from flask import Flask, Response, abort, g, request

from boxaudit.review.review import Reviewer
from boxaudit.workspace import Workspace
from dashboard.markup import render

_COOKIE_SECONDS = 90 * 24 * 3600
_NAME_COOKIE = "boxaudit-name"


@dataclass(frozen=True)
class Access:
    token: str
    base_path: str
    open_on_loopback: bool  # for the demo, which holds nothing of the user's

    @property
    def audience_token(self) -> str:
        return self._derived("audience")

    def link(self, address: str, *, audience: bool = False) -> str:
        return f"{address}?{urlencode({'token': self.audience_token if audience else self.token})}"

    def guard(self, server: Flask, script_hashes: list[str]) -> None:
        """Put the checks before every route of a server, and the policy on every answer."""
        policy = (
            f"default-src 'self'; script-src 'self' {' '.join(script_hashes)}; "
            "style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; object-src 'none'; "
            "base-uri 'none'; form-action 'self'; frame-ancestors 'self'"
        )
        server.before_request_funcs.setdefault(None, []).insert(0, self._admit)

        @server.after_request
        def protect(response: Response) -> Response:
            response.headers.setdefault("Content-Security-Policy", policy)
            response.headers["X-Content-Type-Options"] = "nosniff"
            response.headers["Referrer-Policy"] = "same-origin"
            response.headers["Cross-Origin-Resource-Policy"] = "same-origin"
            response.headers.setdefault("Cache-Control", "no-store")
            if "token" in request.args and g.get("admitted"):
                response.set_cookie(
                    self._cookie,
                    self.audience_token if g.read_only else self._derived("session"),
                    max_age=_COOKIE_SECONDS,
                    path=self.base_path,
                    secure=request.is_secure,
                    httponly=True,
                    samesite="Lax",
                )
            return response

    @property
    def _cookie(self) -> str:
        # Browsers share cookies between ports, so each server needs a name of its own.
        return f"boxaudit-{self._derived('cookie')[:8]}"

    def _derived(self, purpose: str) -> str:
        return hmac.new(self.token.encode(), purpose.encode(), "sha256").hexdigest()[:32]

    def _admit(self) -> Response | None:
        if request.endpoint == "health":
            return None
        if request.method not in ("GET", "HEAD") and _is_cross_site():
            abort(403, "Requests from another site are refused.")
        bearer = request.authorization.token if request.authorization else None
        given = request.args.get("token") or bearer or request.cookies.get(self._cookie) or ""
        reviewer, session, audience = (
            hmac.compare_digest(given.encode(), token.encode())
            for token in (self.token, self._derived("session"), self.audience_token)
        )
        if not (reviewer or session or audience or (self.open_on_loopback and _is_local())):
            return Response(render("locked.html"), 401, {"WWW-Authenticate": "Bearer"})
        g.admitted, g.read_only, g.has_token = True, audience, reviewer or session or audience
        return None


def stored_token(workspace: Workspace) -> str:
    """The workspace's token, so that all workers agree and links outlive a restart."""
    file, fresh = workspace.folder / "token", secrets.token_urlsafe(24)
    with suppress(OSError), tempfile.NamedTemporaryFile("w", dir=workspace.folder) as draft:
        draft.write(fresh)
        draft.flush()
        os.link(draft.name, file)  # whole, readable by its owner alone, and only if there is none
    with suppress(OSError, UnicodeError):
        return Path(file).read_text("ascii").strip() or fresh
    return fresh


def has_token() -> bool:
    """False for one who came to the open demo without a link. Nothing of the user's is for them."""
    return bool(g.has_token)


def reviewer_name() -> str | None:
    """The name that the person gave. At the server's own machine, its user's name will do."""
    given = unquote(request.cookies.get(_NAME_COOKIE, "")).strip()
    return given or (Reviewer.local().name if _is_local() else None)


def _is_loopback(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def _is_local() -> bool:
    """From this machine, not through a proxy, and not by another site's name for 127.0.0.1."""
    proxied = any(name in request.headers for name in ("X-Forwarded-For", "Forwarded"))
    host = urlsplit(f"//{request.host}").hostname or ""
    return _is_loopback(request.remote_addr or "") and _is_loopback(host) and not proxied


def _is_cross_site() -> bool:
    if site := request.headers.get("Sec-Fetch-Site"):
        return site not in ("same-origin", "none")
    origin = request.headers.get("Origin")
    return origin is not None and origin.partition("://")[2] != request.host
