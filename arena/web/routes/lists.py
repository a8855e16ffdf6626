"""A competition's games."""

from fastapi import Response

from arena.results.choose import choose
from arena.results.game_list import GameList, choices, game_list
from arena.store.competitions import Origin
from arena.store.database import Transaction
from arena.web.answers import as_json, gives, routers
from arena.web.parameters import TheKey, TheSite, TheVisit, Which

api, pages = routers()


@pages.get("/games")
def games_page(site: TheSite, visit: TheVisit, which: Which, key: TheKey) -> Response:
    def read(tx: Transaction) -> tuple[bool, GameList, list[Origin]]:
        competition = choose(tx, *which)
        return bool(competition.stages), game_list(tx, competition, key), choices(tx)

    staged, page, origins = site.read(read)
    return visit.page("games", page=page, key=key, staged=staged, origins=origins)


@api.get("/games", responses=gives(GameList))
def competition_games(site: TheSite, which: Which, key: TheKey) -> Response:
    """A page of a competition's games, newest first, which is chosen as for a rating table.

    `before` takes another page's `next_before`, and `after` its `next_after`.
    """
    return as_json(site.read(lambda tx: game_list(tx, choose(tx, *which), key)))
