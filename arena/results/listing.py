"""Lists of bots, tournaments and seasons, for the command and the site. Their fields are public."""

from msgspec import Struct

from arena.languages.registry import RUNTIMES
from arena.perudo.rules import Rules
from arena.results import ratings
from arena.store import bots, competitions, entrants
from arena.store.competitions import Competition, Origin
from arena.store.database import Transaction


class BotLine(Struct, frozen=True):
    name: str
    version: int
    runtime: str
    submitted_at: str
    retired: bool
    disqualified: bool
    set_aside: str | None  # why the ladder can't run it just now

    @property
    def status(self) -> str:
        if self.disqualified or self.retired:
            return "disqualified" if self.disqualified else "retired"
        return "set aside" if self.set_aside else "active"


class Bots(Struct, frozen=True):
    bots: list[BotLine]


class TournamentLine(Struct, frozen=True):
    id: int
    name: str | None
    started_at: str
    complete: bool
    played_games: int
    planned_games: int
    sandboxed: bool
    seed_hash: str
    seed: str | None
    bots: int
    rules: Rules
    table_size: int
    match_games: int
    rating_system: str
    independent_deals: bool
    move_time: float
    start_time: float
    time_bank: float
    memory: int
    packages: dict[str, str]  # their versions
    score: str
    cancelled: bool
    held: bool
    origin: Origin

    @property
    def status(self) -> str:
        state = "cancelled" if self.cancelled else "complete" if self.complete else "partial"
        return state + ", held" * self.held


class Tournaments(Struct, frozen=True):
    tournaments: list[TournamentLine]


class SeasonLine(Struct, frozen=True):
    season: int
    name: str | None
    current: bool
    started_at: str
    played_games: int  # void ones too
    bots: int
    rules: Rules
    table_size: int | None
    move_time: float
    origin: Origin


class Seasons(Struct, frozen=True):
    seasons: list[SeasonLine]


def all_bots(tx: Transaction) -> Bots:
    found, ladder = bots.by_name(tx).values(), competitions.current_ladder(tx)
    on_ladder = entrants.of(tx, ladder, [bot.current.id for bot in found]) if ladder else {}
    reasons = {number: entrant.set_aside for number, entrant in on_ladder.items()}
    return Bots([_bot_line(bot, reasons.get(bot.current.id)) for bot in found])


def all_tournaments(tx: Transaction) -> Tournaments:
    """List the tournaments, oldest first."""
    return Tournaments([_line(tx, one) for one in competitions.tournaments(tx)])


def all_seasons(tx: Transaction) -> Seasons:
    """List the ladders, oldest first."""
    return Seasons([_season_line(tx, one) for one in competitions.ladders(tx)])


def _bot_line(bot: bots.Bot, set_aside: str | None) -> BotLine:
    version = bot.current
    return BotLine(
        name=version.name,
        version=version.number,
        runtime=RUNTIMES[version.program.entry].name,
        submitted_at=version.submitted_at,
        retired=bot.retired,
        disqualified=bot.disqualified,
        set_aside=set_aside,
    )


def _line(tx: Transaction, tournament: Competition) -> TournamentLine:
    assert tournament.number
    setup = tournament.setup
    return TournamentLine(
        id=tournament.number,
        name=tournament.name,
        started_at=tournament.started_at,
        complete=tournament.complete,
        played_games=tournament.played_games,
        planned_games=tournament.games,
        sandboxed=tournament.sandboxed,
        seed_hash=tournament.seed_hash,
        seed=tournament.public_seed,
        bots=entrants.competing(tx, tournament),
        rules=setup.rules,
        table_size=setup.table_size,
        match_games=setup.match_games,
        rating_system=setup.rating,
        independent_deals=not setup.duplicate_deals,
        move_time=setup.limits.move_seconds,
        start_time=setup.limits.start_seconds,
        time_bank=setup.limits.bank_seconds,
        memory=setup.limits.memory_mb,
        packages=setup.package_versions,
        score=setup.score,
        cancelled=tournament.cancelled,
        held=tournament.held,
        origin=tournament.origin,
    )


def _season_line(tx: Transaction, ladder: Competition) -> SeasonLine:
    setup = ladder.setup
    return SeasonLine(
        season=ladder.season,
        name=ladder.name,
        current=ladder.current,
        started_at=ladder.started_at,
        played_games=ladder.played_games,
        bots=len(ratings.ranked(tx, ladder)),
        rules=setup.rules,
        table_size=setup.table_size or None,
        move_time=setup.limits.move_seconds,
        origin=ladder.origin,
    )
