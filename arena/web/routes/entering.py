"""How to enter: the terms, the starters and the upload."""

from functools import partial

from fastapi import Depends, HTTPException, Request, Response

from arena.contest.remote import Receipt
from arena.contest.terms import Terms
from arena.errors import ArenaError
from arena.languages.registry import LANGUAGES
from arena.programs.starters import starter_path
from arena.web import forms
from arena.web.answers import SIGNED, as_file, as_json, gives, routers
from arena.web.parameters import TheSite, TheVisit
from arena.web.problems import problem_of
from arena.web.visit import Visit

api, pages = routers()


_FIELDS = {"file": {"type": "string", "format": "binary"}, "label": {"type": "string"}}
_UPLOAD = {"multipart/form-data": {"schema": {"properties": _FIELDS, "required": ["file"]}}}


@pages.get("/enter")
def enter(visit: TheVisit) -> Response:
    return _entry_page(visit)


@pages.post("/enter", dependencies=[Depends(forms.same_origin)])
async def upload_by_form(request: Request, site: TheSite, visit: TheVisit) -> Response:
    owner = visit.require_owner()
    try:
        receipt = await site.intake.take(request, owner, partial(forms.require_key, visit.form_key))
    except (ArenaError, HTTPException) as error:
        status, problem = problem_of(error)
        return _entry_page(visit, status, problem=problem)
    return _entry_page(visit, 201, receipt=receipt)


@pages.get("/contest.toml")
def contest_file(site: TheSite) -> Response:
    return as_file("contest.toml", site.terms().as_toml())


@pages.get("/starters/{language}")
def starter(language: str) -> Response:
    if language not in LANGUAGES:
        raise HTTPException(404, f"There are starters in {', '.join(LANGUAGES)}.")
    path = starter_path(language)
    return as_file(path.name, path.read_bytes())


@api.get("/contest", responses=gives(Terms))
def contest(site: TheSite) -> Response:
    """The contest's rules and limits."""
    return as_json(site.terms())


@api.post(
    "/bots",
    status_code=201,
    responses=gives(Receipt, 201),
    openapi_extra={**SIGNED, "requestBody": {"required": True, "content": _UPLOAD}},
)
async def upload(request: Request, site: TheSite, visit: TheVisit) -> Response:
    """Check a bot, and store it as a new version of the one named after the token's owner."""
    return as_json(await site.intake.take(request, visit.require_bearer()), 201)


def _entry_page(visit: Visit, status: int = 200, **outcome: object) -> Response:
    starter = starter_path("python").read_text(encoding="utf-8")
    terms = visit.site.terms()
    values = {"receipt": None, "problem": None, **outcome}
    values |= {"terms": terms, "languages": [LANGUAGES[key] for key in terms.languages]}
    return visit.page("enter", status, starter=starter, **values)
