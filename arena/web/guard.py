"""Keeps other sites from acting for a visitor, and from putting anything into a page."""

import hashlib
import hmac
from urllib.parse import urlsplit

from fastapi import HTTPException, Request
from starlette.datastructures import FormData, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from arena.web.site import COOKIE

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "private, no-cache",
}


class Headers:
    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_guarded(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_HEADERS)
            await send(message)

        await self._app(scope, receive, send_guarded)


async def same_origin(request: Request) -> None:
    """A browser says where a form came from, in one header or the other."""
    site, origin = request.headers.get("sec-fetch-site"), request.headers.get("origin")
    if site:
        ours = site in ("same-origin", "none")
    else:
        ours = origin is None or urlsplit(origin).netloc == request.headers.get("host")
    if not ours:
        raise HTTPException(403, "That form came from another site; use this site's own.")


def form_key(request: Request) -> str:
    """Goes in a signed-in visitor's forms. Only one who has their token could make it."""
    token = request.cookies.get(COOKIE, "").encode(errors="replace")
    return hmac.new(token, b"form", hashlib.sha256).hexdigest()


def require_form_key(request: Request, form: FormData) -> None:
    given = str(form.get("key")).encode(errors="replace")
    if not hmac.compare_digest(given, form_key(request).encode()):
        raise HTTPException(403, "That form is out of date; reload the page and try again.")
