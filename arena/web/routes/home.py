"""An entrant's own bots."""

from typing import Annotated

from fastapi import Depends, HTTPException, Query, Response
from starlette.concurrency import run_in_threadpool

from arena import entries
from arena.contest import home as own
from arena.contest import private, storage, switching
from arena.contest.home import Home
from arena.contest.remote import Receipt
from arena.contest.storage import Pruned, Pruning
from arena.errors import ArenaError
from arena.web.answers import SIGNED, as_file, as_json, gives, routers
from arena.web.forms import Form
from arena.web.parameters import OptionalId, TheSite, TheVisit
from arena.web.problems import problem_of
from arena.web.site import Site
from arena.web.visit import Visit

api, pages = routers()


async def _pruning(
    name: str | None = None,
    version: OptionalId = None,
    keep: Annotated[int, Query(ge=0)] = 0,
    retired: bool = False,
) -> Pruning:
    if version and not name:
        raise HTTPException(400, "Say which bot's version is meant, with `name`.")
    return Pruning(name=name, version=version, keep=keep, retired=retired, keep_logs=None)


Asked = Annotated[Pruning, Depends(_pruning)]


@api.get("/bot/source", responses=gives(None), response_class=Response, openapi_extra=SIGNED)
def bot_source(site: TheSite, visit: TheVisit, name: str, version: OptionalId = None) -> Response:
    """Your own bot's file, or a zip of its files."""
    return as_file(*site.read(lambda tx: private.source(tx, visit.owner, name, version)))


@api.get("/home", responses=gives(Home), openapi_extra=SIGNED)
def own_bots(site: TheSite, visit: TheVisit) -> Response:
    """Your bots, with their versions and standings, and your use of the quota."""
    return as_json(_home(site, visit.require_owner()))


@api.post("/bot/activate", responses=gives(Receipt), openapi_extra=SIGNED)
async def activate(
    site: TheSite, visit: TheVisit, name: str, version: OptionalId = None
) -> Response:
    """Go back to a version of your bot, or bring back a retired one, once it passes a trial."""
    visit.require_bearer()
    return as_json((await site.intake.take_again(visit.sender, name, version)).receipt)


@api.post("/bot/retire", responses=gives(Home), openapi_extra=SIGNED)
def retire(site: TheSite, visit: TheVisit, name: str) -> Response:
    """Retire your bot, which frees its slot."""
    owner = visit.require_bearer()
    site.change(lambda database: switching.retire(database, site.settings, owner, name))
    return as_json(_home(site, owner))


@api.get("/prune", responses=gives(Pruned), openapi_extra=SIGNED)
def prunable(site: TheSite, visit: TheVisit, asked: Asked) -> Response:
    """What a POST to this address would delete."""
    return as_json(site.read(lambda tx: storage.scope(tx, asked, visit.require_owner())))


@api.post("/prune", responses=gives(Pruned), openapi_extra=SIGNED)
def prune(site: TheSite, visit: TheVisit, asked: Asked) -> Response:
    """Delete your old versions' files and output, but for each bot's `keep` latest versions.

    With `retired`, a retired bot keeps none. With `version`, only that one goes.
    """
    owner = visit.require_bearer()
    return as_json(site.change(lambda database: storage.prune(database, asked, owner)))


@pages.get("/home")
def home(site: TheSite, visit: TheVisit, every: bool = False) -> Response:
    found = _home(site, visit.require_owner())
    return visit.page("home", home=found, every=every, size=storage.size)


@pages.post("/home/activate")
async def activate_by_form(
    site: TheSite, visit: TheVisit, form: Form, version: OptionalId = None
) -> Response:
    try:
        taken = await site.intake.take_again(visit.sender, form["name"], version, visit.form_key)
    except (ArenaError, HTTPException) as error:
        return await run_in_threadpool(_unchanged, visit, error)
    receipt = taken.receipt
    return visit.redirect("/home", entries.told(receipt.name, receipt.version, receipt.change))


@pages.post("/home/retire")
def retire_by_form(site: TheSite, visit: TheVisit, form: Form) -> Response:
    owner = visit.require_owner()
    try:
        name = site.change(lambda db: switching.retire(db, site.settings, owner, form["name"]))
    except ArenaError as error:
        return _unchanged(visit, error)
    return visit.redirect("/home", f"{name} is retired, and its slot is free.")


@pages.get("/home/prune")
def prune_page(site: TheSite, visit: TheVisit, asked: Asked) -> Response:
    found = site.read(lambda tx: storage.scope(tx, asked, visit.require_owner()))
    return visit.page("prune", found=found, size=storage.size)


@pages.post("/home/prune")
def prune_by_form(site: TheSite, visit: TheVisit, asked: Asked, form: Form) -> Response:
    owner = visit.require_owner()
    try:
        done = site.change(lambda db: switching.prune_as_shown(db, asked, owner, form["shown"]))
    except ArenaError as error:
        return _unchanged(visit, error)
    return visit.redirect("/home", f"Deleted {done}." if done.bots else "Nothing is left to prune.")


def _home(site: Site, owner: str) -> Home:
    entered = site.read(lambda tx: own.competitions_of(tx, owner))
    boards = [site.board(one.number, one.is_ladder)[0] for one in entered]
    return site.read(lambda tx: own.home(tx, owner, site.settings, boards))


def _unchanged(visit: Visit, error: Exception) -> Response:
    status, problem = problem_of(error)
    return visit.page("unchanged", status, problem=problem)
