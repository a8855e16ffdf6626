"""An entrant's own bots."""

from fastapi import Response

from arena.contest import private
from arena.web.answers import SIGNED, as_file, gives, routers
from arena.web.parameters import OptionalId, TheSite, TheVisit

api, pages = routers()


@api.get("/bot/source", responses=gives(None), response_class=Response, openapi_extra=SIGNED)
def bot_source(site: TheSite, visit: TheVisit, name: str, version: OptionalId = None) -> Response:
    """Your own bot's file, or a zip of its files."""
    return as_file(*site.read(lambda tx: private.source(tx, visit.owner, name, version)))


@pages.get("/home")
def home(visit: TheVisit) -> Response:
    visit.require_owner()
    return visit.redirect("/enter")
