"""Gathers the routes, and turns each error into a status and a sentence."""

import logging

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from arena import __version__
from arena.contest.admission import TooOftenError
from arena.contest.private import ForbiddenError
from arena.contest.remote import Problem
from arena.contest.uploads import NotAllowedError
from arena.errors import ArenaError, NotFoundError, UsageError
from arena.programs.submission import CannotBuildError, RefusedError
from arena.web import api, guard, pages
from arena.web.render import STATIC
from arena.web.site import Site

log = logging.getLogger(__name__)

_STATUSES: dict[type[Exception], int] = {
    ForbiddenError: 403,
    UsageError: 404,  # A visitor can only misuse a name or a number.
    NotFoundError: 404,
    NotAllowedError: 409,
    RefusedError: 422,
    TooOftenError: 429,
}
_OUR_FAULT = "The arena could not do that, which is no fault of yours; tell the organiser."


def make_app(site: Site) -> FastAPI:
    # The interactive docs are left out because they load from another host.
    app = FastAPI(title="Perudo Arena", version=__version__, docs_url=None, redoc_url=None)
    app.state.site = site
    app.include_router(api.router)
    app.include_router(pages.router)
    app.mount("/static", StaticFiles(directory=STATIC))
    app.add_middleware(guard.Headers)
    for kind in (ArenaError, HTTPException, RequestValidationError):
        app.add_exception_handler(kind, _explain)
    app.openapi()["components"] = api.COMPONENTS
    return app


async def _explain(request: Request, error: Exception) -> Response:
    site: Site = request.app.state.site
    status, problem = _problem(error)
    if request.url.path.startswith("/api/"):
        answer = api.as_json(problem, status)
    elif request.method == "POST":
        viewer = getattr(request.state, "viewer", None)
        answer = pages.entry_page(site, request, viewer, status, problem=problem)
    else:
        answer = pages.page(site, "problem", status, problem=problem)
    answer.headers.update(getattr(error, "headers", None) or {})
    if isinstance(error, TooOftenError):
        answer.headers["Retry-After"] = str(error.seconds)
    return answer


def _problem(error: Exception) -> tuple[int, Problem]:
    if isinstance(error, HTTPException):
        return error.status_code, Problem(error.detail)
    if isinstance(error, RequestValidationError):
        first = error.errors()[0]
        return 400, Problem(f"{first['loc'][-1]}: {first['msg']}.")
    if status := _STATUSES.get(type(error)):
        return status, Problem(str(error), getattr(error, "detail", ""))
    log.warning("%s", error)  # It may name the organiser's files, so only they see it.
    if isinstance(error, CannotBuildError):
        return 503, Problem(f"{error.without_hint} That is no fault of yours; tell the organiser.")
    return 503, Problem(_OUR_FAULT)
