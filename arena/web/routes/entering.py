"""How to enter: the terms, the starters and the upload."""

from fastapi import Depends, HTTPException, Request, Response

from arena.contest import uploads
from arena.contest.remote import Problem, Receipt
from arena.contest.sender import RevokedError
from arena.contest.terms import Terms
from arena.contest.uploads import Taken
from arena.errors import ArenaError
from arena.languages.registry import LANGUAGES
from arena.programs.starters import starter_path
from arena.web import forms
from arena.web.answers import SIGNED, as_file, as_json, gives, routers
from arena.web.parameters import TheSite, TheVisit
from arena.web.problems import problem_of

api, pages = routers()


_FIELDS = {"file": {"type": "string", "format": "binary"}, "label": {"type": "string"}}
_UPLOAD = {"multipart/form-data": {"schema": {"properties": _FIELDS, "required": ["file"]}}}


@pages.get("/enter")
def enter(visit: TheVisit) -> Response:
    starter = starter_path("python").read_text(encoding="utf-8")
    terms = visit.site.terms()
    languages = [LANGUAGES[key] for key in terms.languages]
    return visit.page("enter", starter=starter, terms=terms, languages=languages)


@pages.post("/enter", dependencies=[Depends(forms.same_origin)])
async def upload_by_form(request: Request, site: TheSite, visit: TheVisit) -> Response:
    sender = visit.sender
    result: Taken | Problem
    try:
        result = await site.intake.take(request, sender, visit.form_key)
    except (RevokedError, forms.WrongKeyError):
        raise  # Its sender could not open a receipt, and to send it again can do nothing.
    except (ArenaError, HTTPException) as error:
        _, result = problem_of(error)
    return visit.redirect(f"/receipt?id={site.intake.receipts.keep(visit.form_key, result)}")


@pages.get("/receipt")
def receipt(site: TheSite, visit: TheVisit, id: str = "") -> Response:
    visit.require_owner()
    outcome = site.intake.receipts.find(visit.form_key, id)
    taken = outcome.taken if outcome else None
    bot = site.read(lambda tx: uploads.bot_now(tx, taken)) if taken else None
    status = 200 if outcome else 404
    return visit.page("receipt", status, outcome=outcome, bot=bot, terms=site.terms())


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
    visit.require_bearer()
    taken = await site.intake.take(request, visit.sender)
    return as_json(taken.receipt, 201)
