"""What a route may ask to be given."""

from typing import Annotated

from fastapi import Depends, Path, Query, Request

from arena.results.choose import WhichLadder
from arena.results.paging import Key
from arena.web.site import Site
from arena.web.visit import Visit

_MAX_ID = 2**31 - 1

Id = Annotated[int, Path(ge=1, le=_MAX_ID)]
OptionalId = Annotated[int | None, Query(ge=1, le=_MAX_ID)]


async def _site(request: Request) -> Site:
    return (await _visit(request)).site


async def _visit(request: Request) -> Visit:
    visit: Visit = request.state.visit
    return visit


async def _which(
    tournament: OptionalId = None, ladder: bool = False, season: str = ""
) -> tuple[int | None, WhichLadder]:
    return tournament, season or ladder


async def _key(before: OptionalId = None, after: OptionalId = None) -> Key:
    return Key(before, after)


TheKey = Annotated[Key, Depends(_key)]  # to a page of games
TheSite = Annotated[Site, Depends(_site)]
TheVisit = Annotated[Visit, Depends(_visit)]
# The competition that the query asks for, as `results.choose` takes it.
Which = Annotated[tuple[int | None, WhichLadder], Depends(_which)]
