"""What every route shares."""

from collections.abc import Callable
from typing import Annotated, TypeVar

from fastapi import Depends, Path, Query, Request

from arena.contest import tokens
from arena.contest.terms import Offer, Terms, terms_of
from arena.results import profile
from arena.results.choose import choose
from arena.results.leaderboard import Leaderboard, leaderboard
from arena.results.profile import Profile
from arena.settings.model import Settings
from arena.store import public
from arena.store.database import Database, Transaction
from arena.web.cache import Cache
from arena.web.intake import Intake
from arena.web.render import Links, Renderer

COOKIE = "arena_token"
_MAX_ID = 2**31 - 1
_T = TypeVar("_T")


class Site:
    def __init__(self, database: Database, settings: Settings, offer: Offer) -> None:
        self._database = database
        self._settings = settings
        self._offer = offer
        self.renderer = Renderer(self.terms().name, Links())
        self.intake = Intake(database, settings, offer.obstacle, self._forget)
        self._boards: Cache[tuple[Leaderboard, str]] = Cache(fresh_seconds=1)
        self._profiles: Cache[Profile] = Cache(fresh_seconds=15)

    def terms(self) -> Terms:
        return terms_of(self._settings, self._offer)

    def read(self, query: Callable[[Transaction], _T]) -> _T:
        """Run a query on what the public may see. Routes have no other way to the database."""
        with self._database.read() as tx:
            return query(public.restrict(tx))

    def holder(self, token: str) -> str | None:
        return tokens.holder(self._database, token)

    def board(self, number: int | None, ladder: bool) -> tuple[Leaderboard, str]:
        """Give a leaderboard, with its HTML."""

        def work() -> tuple[Leaderboard, str]:
            found = self.read(lambda tx: leaderboard(tx, choose(tx, number, ladder), may_lag=True))
            return found, self.renderer.render("_board", board=found)

        return self._boards.get((number, ladder), work)

    def profile(self, name: str) -> Profile:
        return self._profiles.get(name, lambda: self.read(lambda tx: profile.profile(tx, name)))

    def _forget(self) -> None:
        self._boards.clear()
        self._profiles.clear()


async def _site(request: Request) -> Site:
    site: Site = request.app.state.site
    return site


TheSite = Annotated[Site, Depends(_site)]


def bearer(request: Request) -> str:
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    return token if scheme.lower() == "bearer" else ""


def _viewer(request: Request, site: TheSite) -> str | None:
    token = bearer(request) or request.cookies.get(COOKIE)
    return site.holder(token) if token else None


Viewer = Annotated[str | None, Depends(_viewer)]
Id = Annotated[int, Path(ge=1, le=_MAX_ID)]
OptionalId = Annotated[int | None, Query(ge=1, le=_MAX_ID)]
