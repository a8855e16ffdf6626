"""What anyone may know of a bot."""

from fastapi import Response

from arena.contest import private
from arena.results import listing, profile
from arena.web.answers import as_json, gives, routers
from arena.web.parameters import OptionalId, TheSite, TheVisit

api, pages = routers()


@pages.get("/bot")
def bot_page(
    site: TheSite,
    visit: TheVisit,
    name: str,
    result: profile.Result = "all",
    before: OptionalId = None,
) -> Response:
    found = site.profile(name)
    name, is_theirs = found.name, private.owns(visit.owner, found.name)
    games = site.read(lambda tx: profile.game_page(tx, name, result, before))
    logs = site.read(lambda tx: private.logs(tx, visit.owner, name)) if is_theirs else None
    return visit.page("bot", bot=found, page=games, result=result, logs=logs)


@api.get("/bots", responses=gives(listing.Bots))
def bots(site: TheSite) -> Response:
    """Every bot, at its current version."""
    return as_json(site.read(listing.all_bots))


@api.get("/bot", responses=gives(profile.Profile))
def bot(site: TheSite, name: str) -> Response:
    """A bot's versions, ratings over time and style."""
    return as_json(site.profile(name))


@api.get("/bot/games", responses=gives(profile.GamePage))
def bot_games(
    site: TheSite, name: str, result: profile.Result = "all", before: OptionalId = None
) -> Response:
    """A page of a bot's games, newest first. `before` takes the last page's `next_before`."""
    return as_json(site.read(lambda tx: profile.game_page(tx, name, result, before)))
