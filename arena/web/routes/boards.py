"""Leaderboards, the list of competitions, and what a monitor asks."""

from fastapi import Response

from arena.results import course, listing
from arena.results.leaderboard import HeadToHead, Standings
from arena.web.answers import as_json, gives, routers
from arena.web.parameters import Id, TheSite, TheVisit, Which

api, pages = routers()


@pages.get("/")
def home(site: TheSite, visit: TheVisit) -> Response:
    front = site.front()
    if front.shown is None:
        return visit.page("waiting", front=front, bots=site.read(listing.all_bots).bots)
    board, drawn = site.board(front.shown.number, front.shown.is_ladder)
    final = front.final and site.board(front.final.number, ladder=False)[0]
    return visit.page("front", front=front, final=final, board=board, drawn=drawn)


@pages.get("/tournaments")
def past(site: TheSite, visit: TheVisit) -> Response:
    found = site.read(listing.all_tournaments).tournaments
    return visit.page("tournaments", tournaments=found, seasons=site.seasons().seasons)


@pages.get("/tournaments/{number}")
def tournament(site: TheSite, visit: TheVisit, number: Id) -> Response:
    board, drawn = site.board(number, ladder=False)
    return visit.page("board", board=board, drawn=drawn)


@pages.get("/seasons/{number}")
def season(site: TheSite, visit: TheVisit, number: Id) -> Response:
    board, drawn = site.board(None, str(number))
    return visit.page("board", board=board, drawn=drawn)


@pages.get("/tournaments/{number}/stages/{stage}/ties/{tie}")
def tie(site: TheSite, visit: TheVisit, number: Id, stage: Id, tie: Id) -> Response:
    board = site.board(number, ladder=False)[0]
    games = site.read(lambda tx: course.tie_games(tx, board.competition, stage, tie))
    line = board.standings.stages[stage - 1]
    shown = {"board": board, "stage": line, "tie": line.ties[tie - 1], "games": games}
    return visit.page("tie", 200, **shown)


@pages.get("/healthz")
def health(site: TheSite) -> Response:
    """It needs no token even on a private site, so it gives no name and no count."""
    return as_json({"database": "ok", "ladder": site.ladder_state()})


@api.get("/ratings", responses=gives(Standings))
def ratings(site: TheSite, which: Which) -> Response:
    """A rating table: by default the latest tournament's, or the ladder's while there is none."""
    return as_json(site.board(*which)[0].standings)


@api.get("/head-to-head", responses=gives(HeadToHead))
def head_to_head(site: TheSite, which: Which) -> Response:
    """How often each bot finished ahead of each other."""
    return as_json(site.board(*which)[0].head_to_head)


@api.get("/tournaments", responses=gives(listing.Tournaments))
def tournaments(site: TheSite) -> Response:
    """Every tournament, oldest first."""
    return as_json(site.read(listing.all_tournaments))


@api.get("/seasons", responses=gives(listing.Seasons))
def seasons(site: TheSite) -> Response:
    """Every ladder, oldest first."""
    return as_json(site.seasons())
