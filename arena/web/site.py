"""What every route shares."""

from collections.abc import Callable
from typing import TypeVar

from arena.analysis.review.findings import Review
from arena.contest import tokens
from arena.contest.office import Office
from arena.contest.terms import Offer, Terms, terms_of
from arena.results import profile
from arena.results.choose import WhichLadder, choose
from arena.results.front import Front, front
from arena.results.leaderboard import Leaderboard, leaderboard
from arena.results.listing import Seasons, all_seasons
from arena.results.profile import Profile
from arena.settings.model import Settings
from arena.store import competitions, public
from arena.store.competitions import Competition
from arena.store.database import Database, Transaction
from arena.store.owners import Token
from arena.web.cache import Cache
from arena.web.intake import Intake
from arena.web.links import Links
from arena.web.render import Renderer

_T = TypeVar("_T")


class Site:
    def __init__(self, database: Database, settings: Settings, offer: Offer, links: Links) -> None:
        self._database = database
        self._offer = offer
        self.settings = settings
        self.links = links
        self.renderer = Renderer(self.terms().name, self.links)
        self.intake = Intake(database, settings, offer.obstacle, self._forget)
        self._running: Cache[bool] = Cache(fresh_seconds=1)
        self._stopped: Cache[bool] = Cache(fresh_seconds=1)
        self._seasons: Cache[Seasons] = Cache(fresh_seconds=1)
        self._fronts: Cache[Front] = Cache(fresh_seconds=1)
        self._boards: Cache[tuple[Leaderboard, str]] = Cache(fresh_seconds=1)
        self._profiles: Cache[Profile] = Cache(fresh_seconds=15)
        self._reviews: Cache[Review | None] = Cache(fresh_seconds=15)

    def terms(self) -> Terms:
        return terms_of(self.settings, self._offer)

    def read(self, query: Callable[[Transaction], _T]) -> _T:
        """Run a query on what the public may see."""
        with self._database.read() as tx:
            return query(public.restrict(tx))

    def change(self, work: Callable[[Database], _T]) -> _T:
        """Change something, and have the pages show it at once."""
        try:
            return work(self._database)
        finally:
            self._forget()

    def office(self, organiser: str) -> Office:
        return Office(self._database, organiser, self._forget)

    def recognise(self, secret: str) -> Token | None:
        return self.read(lambda tx: tokens.recognise(tx, secret))

    def is_running(self, tournament: int | None) -> bool:
        """Say whether some process is playing this tournament or, with `None`, the ladder."""
        return self._running.get(tournament, lambda: self._database.is_running(tournament))

    def has_stopped(self, number: int) -> bool:
        """Say whether nobody plays an unfinished tournament. A page's copy of it may be old."""

        def work() -> bool:
            if self._database.is_running(number):
                return False
            return not self.read(lambda tx: choose(tx, number, ladder=False)).complete

        return self._stopped.get(number, work)

    def ladder_state(self) -> str:
        """It is never cached, so that it also shows whether the database answers."""
        begun = self.read(competitions.current_ladder)
        if self._database.is_running(None):
            return "running"
        return "stopped" if begun else "not started"

    def seasons(self) -> Seasons:
        return self._seasons.get(None, lambda: self.read(all_seasons))

    def front(self) -> Front:
        return self._fronts.get(None, lambda: self.read(front))

    def board(self, number: int | None, ladder: WhichLadder) -> tuple[Leaderboard, str]:
        """Give a leaderboard, with its HTML."""

        def work() -> tuple[Leaderboard, str]:
            found = self.read(lambda tx: leaderboard(tx, choose(tx, number, ladder), may_lag=True))
            return found, self.renderer.render("_board", board=found)

        return self._boards.get((number, ladder), work)

    def profile(self, name: str, competition: Competition | None) -> Profile:
        """Give a bot's figures. Its standing is as fresh as the leaderboard, and agrees with it."""
        found = self._profiles.get(
            (name, competition and competition.origin),
            lambda: self.read(lambda tx: profile.profile(tx, name, competition)),
        )
        if competition is None:
            return found
        ladder = competition.is_ladder and (competition.current or str(competition.season))
        return profile.with_standing(found, self.board(competition.number, ladder)[0].standings)

    def review(self, name: str, competition: Competition | None) -> Review | None:
        """Give a bot's costliest moves. They are kept apart so that no profile waits for them."""
        return self._reviews.get(
            (name, competition and competition.origin),
            lambda: self.read(lambda tx: profile.review(tx, name, competition)),
        )

    def _forget(self) -> None:
        self._running.clear()
        self._stopped.clear()
        self._seasons.clear()
        self._fronts.clear()
        self._boards.clear()
        self._profiles.clear()
        self._reviews.clear()
