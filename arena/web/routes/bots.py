"""What anyone may know of a bot."""

from fastapi import HTTPException, Response

from arena.analysis.review.findings import Review
from arena.contest import private
from arena.results import listing, profile
from arena.results.choose import named
from arena.web.answers import as_json, gives, routers
from arena.web.parameters import TheKey, TheSite, TheVisit, Which

api, pages = routers()


@pages.get("/bot")
def bot_page(
    site: TheSite,
    visit: TheVisit,
    name: str,
    which: Which,
    key: TheKey,
    result: profile.Result = "all",
) -> Response:
    asked = site.read(lambda tx: named(tx, *which))
    shown = asked or site.read(lambda tx: profile.foremost(tx, name))
    found = site.profile(name, shown)
    review_at = site.links.within("/bot/review", shown.origin if shown else None, name=name)
    name, viewer, logs = found.name, visit.viewer, None
    games = site.read(lambda tx: profile.game_page(tx, name, asked, result, key))
    if private.may_see(viewer, name):
        version = found.version_in_view if asked else found.version
        logs = site.read(lambda tx: private.logs(tx, viewer, name, version, asked))
    return visit.page(
        "bot", bot=found, page=games, key=key, result=result, logs=logs, review_at=review_at
    )


@pages.get("/bot/review")
def review_page(site: TheSite, visit: TheVisit, name: str, which: Which) -> Response:
    shown = site.read(lambda tx: named(tx, *which) or profile.foremost(tx, name))
    return visit.page("review", bot=site.profile(name, shown), review=site.review(name, shown))


@api.get("/bots", responses=gives(listing.Bots))
def bots(site: TheSite) -> Response:
    """Every bot, at its current version."""
    return as_json(site.read(listing.all_bots))


@api.get("/bot", responses=gives(profile.Profile))
def bot(site: TheSite, name: str, which: Which) -> Response:
    """A bot's versions, ratings over time and style. In one competition, its standing too."""
    return as_json(site.profile(name, site.read(lambda tx: named(tx, *which))))


@api.get("/bot/review", responses=gives(Review))
def bot_review(site: TheSite, name: str, which: Which) -> Response:
    """A review of a bot's latest few games, from one competition or else from all."""
    found = site.review(name, site.read(lambda tx: named(tx, *which)))
    if found is None:
        raise HTTPException(404, "That bot has made no move in the games that count here.")
    return as_json(found)


@api.get("/bot/games", responses=gives(profile.GamePage))
def bot_games(
    site: TheSite, name: str, which: Which, key: TheKey, result: profile.Result = "all"
) -> Response:
    """A page of a bot's games, newest first, from one competition or else from all.

    `before` takes another page's `next_before`, and `after` its `next_after`.
    """
    return as_json(
        site.read(lambda tx: profile.game_page(tx, name, named(tx, *which), result, key))
    )
