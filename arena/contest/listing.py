"""Lists of bots and of tournaments, for the command and the site. Their fields are public."""

from msgspec import Struct

from arena.perudo.rules import Rules
from arena.programs.runtimes import RUNTIMES
from arena.store import bots, tournaments
from arena.store.database import Transaction


class BotLine(Struct, frozen=True):
    name: str
    version: int
    runtime: str
    submitted_at: str
    retired: bool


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
    memory: int


class Tournaments(Struct, frozen=True):
    tournaments: list[TournamentLine]


def all_bots(tx: Transaction) -> Bots:
    return Bots([_bot_line(bot) for bot in bots.by_name(tx).values()])


def all_tournaments(tx: Transaction) -> Tournaments:
    """Oldest first."""
    return Tournaments(
        [_line(one, tournaments.field_size(tx, one)) for one in tournaments.every(tx)]
    )


def _bot_line(bot: bots.Bot) -> BotLine:
    version = bot.current
    runtime = RUNTIMES[version.program.entry].name
    return BotLine(version.name, version.number, runtime, version.submitted_at, bot.retired)


def _line(tournament: tournaments.Tournament, field_size: int) -> TournamentLine:
    setup = tournament.setup
    return TournamentLine(
        id=tournament.id,
        name=tournament.name,
        started_at=tournament.started_at,
        complete=tournament.complete,
        played_games=tournament.played_games,
        planned_games=tournament.games,
        sandboxed=tournament.sandboxed,
        seed_hash=tournament.seed_hash,
        seed=tournament.public_seed,
        bots=field_size,
        rules=setup.rules,
        table_size=setup.table_size,
        match_games=setup.match_games,
        rating_system=setup.rating,
        independent_deals=not setup.duplicate_deals,
        move_time=setup.limits.move_seconds,
        start_time=setup.limits.start_seconds,
        memory=setup.limits.memory_mb,
    )
