"""Turns each error into a status and a sentence that a visitor may read."""

import logging

from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from arena.contest.admission import TooOftenError
from arena.contest.private import ForbiddenError
from arena.contest.remote import Problem
from arena.contest.sender import RevokedError
from arena.contest.uploads import NotAllowedError
from arena.errors import ArenaError, MachineError, NotFoundError, UsageError
from arena.programs.submission import CannotBuildError, RefusedError
from arena.store.bots import PrunedError

log = logging.getLogger(__name__)

_STATUSES: dict[type[Exception], int] = {
    RevokedError: 401,
    ForbiddenError: 403,
    UsageError: 404,  # A visitor can only misuse a name or a number.
    NotFoundError: 404,
    NotAllowedError: 409,
    PrunedError: 410,
    RefusedError: 422,
    TooOftenError: 429,
}
_OUR_FAULT = "The arena could not do that, which is no fault of yours; tell the organiser."
# In place of the framework's bare words.
_NO_ROUTE = {
    "Not Found": "There is nothing at that address.",
    "Method Not Allowed": "That address can't be used in that way.",
}
UNKNOWN_TOKEN = "That token is unknown or revoked; ask the organiser for one."


def problem_of(error: Exception) -> tuple[int, Problem]:
    if isinstance(error, HTTPException):
        return error.status_code, Problem(_NO_ROUTE.get(error.detail, error.detail))
    if isinstance(error, RequestValidationError):
        first = error.errors()[0]
        return 400, Problem(f"{first['loc'][-1]}: {first['msg']}.")
    if status := _STATUSES.get(type(error)):
        return status, Problem(str(error), getattr(error, "detail", ""))
    if not isinstance(error, ArenaError):
        return 500, Problem(_OUR_FAULT)
    log.warning("%s", error)  # It may name the organiser's files, so only they see it.
    if isinstance(error, CannotBuildError):
        return 503, Problem(f"{error.without_hint} That is no fault of yours; tell the organiser.")
    return 503, Problem(_OUR_FAULT)


def whole_problem_of(error: Exception) -> tuple[int, Problem]:
    """Do as `problem_of` does, for an organiser, from whom no cause is kept."""
    if not isinstance(error, ArenaError):
        return problem_of(error)
    status = 503 if isinstance(error, MachineError) else _STATUSES.get(type(error), 400)
    return 400 if isinstance(error, UsageError) else status, Problem(str(error))
