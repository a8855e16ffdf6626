"""One request: who makes it, and how they are answered with a page."""

import hashlib
import hmac
from urllib.parse import quote, unquote

from fastapi import HTTPException, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse

from arena import text
from arena.contest.private import ORGANISER, Viewer
from arena.contest.sender import Sender
from arena.store.owners import Token
from arena.web.preview import PREVIEW
from arena.web.problems import UNKNOWN_TOKEN
from arena.web.site import Site

_TOKEN_COOKIE, _SAID_COOKIE = "arena_token", "arena_said"
_SIGNED_IN_SECONDS, _SAID_SECONDS = 30 * 24 * 3600, 60
_MOST_SAID = 300  # characters, of up to 12 bytes each in a cookie of 4,096
_CHALLENGE = {"WWW-Authenticate": "Bearer"}


class Visit:
    def __init__(self, site: Site, request: Request) -> None:
        self.site = site
        self.request = request
        scheme, _, secret = request.headers.get("authorization", "").partition(" ")
        self._bearer = secret if scheme.lower() == "bearer" else ""
        self.secret = self._bearer or request.cookies.get(_TOKEN_COOKIE, "")
        self.token: Token | None = None  # until `guard.Gate` has looked the secret up

    @property
    def owner(self) -> str | None:
        return self.token.owner if self.token else None

    @property
    def is_organiser(self) -> bool:
        return bool(self.token and self.token.organiser)

    @property
    def path(self) -> str:
        """Give the path that was asked for, without the one that the site is under."""
        return str(self.request.scope["path"]).removeprefix(self.site.links.root)

    @property
    def is_admin(self) -> bool:
        """Say whether the path is one for organisers."""
        return f"{self.path}/".startswith("/admin/")

    @property
    def is_preview(self) -> bool:
        return self.path.startswith(f"{PREVIEW}/")

    @property
    def viewer(self) -> Viewer:
        """Say whose faults, output and source this page may show."""
        return ORGANISER if self.is_admin and self.is_organiser else self.owner

    @property
    def form_key(self) -> str:
        """Goes in a signed-in visitor's forms. Only one who has their token could make it."""
        return hmac.new(self.secret.encode(errors="replace"), b"form", hashlib.sha256).hexdigest()

    @property
    def sender(self) -> Sender:
        return Sender(self.secret, self.require_owner())

    def require_owner(self) -> str:
        if self.owner is None:
            why = UNKNOWN_TOKEN if self.secret else "That needs a token; sign in with yours."
            raise HTTPException(401, why, _CHALLENGE)
        return self.owner

    def require_organiser(self) -> str:
        owner = self.require_owner()
        if not self.is_organiser:
            raise HTTPException(403, "That page needs an organiser's token.")
        return owner

    def require_bearer(self) -> str:
        """Give the owner, for a change through the API. Another site could send the cookie."""
        if not self._bearer:
            raise HTTPException(401, UNKNOWN_TOKEN, _CHALLENGE)
        return self.require_owner()

    def page(self, template: str, status: int = 200, **values: object) -> Response:
        said = unquote(self.request.cookies.get(_SAID_COOKIE, ""))
        theirs = {"visit": self, "said": said}
        answer = HTMLResponse(self.site.renderer.render(template, **theirs, **values), status)
        return self._set_cookie(answer, _SAID_COOKIE, "", 0) if said else answer

    def redirect(self, path: str, said: str = "") -> Response:
        """Answer a form by leading to a page, which a reload can't send again. It shows `said`."""
        answer = RedirectResponse(self.site.links.to(path), 303)
        told = quote(text.one_line(said, _MOST_SAID), safe="")
        return self._set_cookie(answer, _SAID_COOKIE, told, _SAID_SECONDS) if said else answer

    def remember(self, secret: str | None, answer: Response) -> Response:
        """Have the browser keep this token or, with `None`, forget the one that it has."""
        seconds = _SIGNED_IN_SECONDS if secret else 0
        return self._set_cookie(answer, _TOKEN_COOKIE, secret or "", seconds)

    def _set_cookie(self, answer: Response, name: str, value: str, seconds: int) -> Response:
        secure, path = self.request.scope["scheme"] == "https", self.site.links.to("/")
        answer.set_cookie(
            name, value, seconds, path=path, secure=secure, httponly=True, samesite="lax"
        )
        return answer
