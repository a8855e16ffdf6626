"""A competition's games."""

from fastapi import Response

from arena.results.choose import choose
from arena.results.game_list import GameList, game_list
from arena.web.answers import as_json, gives, routers
from arena.web.parameters import TheKey, TheSite, TheVisit, Which

api, pages = routers()


@pages.get("/games")
def games_page(site: TheSite, visit: TheVisit, which: Which, key: TheKey) -> Response:
    competition = site.read(lambda tx: choose(tx, *which))
    page = site.read(lambda tx: game_list(tx, competition, key))
    return visit.page("games", page=page, key=key, staged=bool(competition.stages))


@api.get("/games", responses=gives(GameList))
def competition_games(site: TheSite, which: Which, key: TheKey) -> Response:
    """A page of a competition's games, newest first, which is chosen as for a rating table.

    `before` takes another page's `next_before`, and `after` its `next_after`.
    """
    return as_json(site.read(lambda tx: game_list(tx, choose(tx, *which), key)))
