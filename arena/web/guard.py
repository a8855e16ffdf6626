"""What every request passes through, so that no route can forget it."""

from urllib.parse import quote

from fastapi import HTTPException, Request, Response
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from arena.contest.admission import TooOftenError
from arena.errors import ArenaError
from arena.web.answers import as_json
from arena.web.preview import Preview
from arena.web.problems import problem_of, whole_problem_of
from arena.web.site import Site
from arena.web.visit import Visit

_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
}
# On a private site these are the ways in, and what a monitor asks.
_OPEN = ("/sign-in", "/sign-out", "/sign-up", "/healthz")


class Gate:
    """Finds out who is asking, keeps out those who may not, and adds the protective headers."""

    def __init__(self, app: ASGIApp, site: Site, preview: Preview) -> None:
        self._app = app
        self._site = site
        self._preview = preview

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope)
        visit = request.state.visit = Visit(self._site, request)
        is_static = visit.path.startswith("/static/")
        # What a token was shown must not come back from the browser's history.
        keep = "no-store" if visit.secret and not is_static else "private, no-cache"

        begun = False

        async def send_guarded(message: Message) -> None:
            nonlocal begun
            if message["type"] == "http.response.start":
                begun = True
                headers = MutableHeaders(scope=message)
                headers.update(_HEADERS)
                headers.setdefault("Cache-Control", keep)
            await send(message)

        try:
            if not is_static:
                await self._admit(visit)
            await self._app(scope, receive, send_guarded)
        except Exception as error:
            if not begun:
                await (await explain(request, error))(scope, receive, send_guarded)
            if not isinstance(error, ArenaError | HTTPException):
                raise  # The server logs its traceback.

    async def _admit(self, visit: Visit) -> None:
        if visit.secret:
            visit.token = await run_in_threadpool(self._site.recognise, visit.secret)
        if visit.is_admin:
            visit.require_organiser()
            if visit.is_preview:
                visit.site = self._preview.afresh()
        elif self._site.settings.private and visit.path not in _OPEN:
            visit.require_owner()


async def explain(request: Request, error: Exception) -> Response:
    """Answer a failed request: with JSON for a program, and with a page for a person."""
    visit: Visit = request.state.visit
    tell = whole_problem_of if visit.is_admin and visit.is_organiser else problem_of
    status, problem = tell(error)
    is_api = visit.path.startswith("/api/") or visit.path in ("/healthz", "/openapi.json")
    if is_api and "text/html" not in request.headers.get("accept", ""):
        answer = as_json(problem, status)
    elif status == 401:
        asked = f"{quote(visit.path)}?{request.url.query}".rstrip("?")
        back = asked if request.method == "GET" else ""
        answer = visit.page("sign_in", status, problem=problem.error, back=back)
    else:
        answer = visit.page("problem", status, problem=problem)
    answer.headers.update(getattr(error, "headers", None) or {})
    if isinstance(error, TooOftenError):
        answer.headers["Retry-After"] = str(error.seconds)
    return answer
