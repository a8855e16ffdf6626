"""Tournaments and their entrants."""

from collections.abc import Sequence
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import asdict
from sqlalchemy import Row, func, insert, select, update

from arena import __version__
from arena.errors import ArenaError, UsageError
from arena.perudo.rules import Rules
from arena.rating.tally import Tally
from arena.referee.faults import Limits
from arena.store.bots import Version, version_from
from arena.store.database import Transaction
from arena.store.schema import bots, entrants, tournaments, versions
from arena.store.values import DamagedError, now


class Setup(Struct, frozen=True):
    """How a tournament is played. It is stored as JSON, so a new field needs a default."""

    rules: Rules
    limits: Limits
    table_size: int
    match_games: int
    duplicate_deals: bool
    rating: str = "trueskill"
    against: int = 0  # So many entrants, the last ones, are fixed opponents and have no rank.


class Tournament(Struct, frozen=True):
    id: int
    name: str | None
    setup: Setup
    seed: str
    seed_hash: str
    sandboxed: bool
    started_at: str
    matches: int
    games: int
    played_games: int
    rated_matches: int

    @property
    def complete(self) -> bool:
        return self.played_games == self.games

    @property
    def public_seed(self) -> str | None:
        """The seed gives away every deal, so nothing shows it while games remain."""
        return self.seed if self.complete else None


class Entrant(Struct, frozen=True):
    version: Version
    disqualified: bool
    tally: Tally  # up to the tournament's `rated_matches`


def create(
    tx: Transaction,
    name: str | None,
    setup: Setup,
    seed: tuple[str, str],
    sandboxed: bool,
    field: Sequence[Version],
) -> int:
    """Add a tournament with no matches yet. `seed` is the seed and its hash."""
    number: int = (tx.scalar(select(func.max(tournaments.c.id))) or 0) + 1
    tx.execute(
        insert(tournaments).values(
            id=number,
            name=name,
            setup=msgspec.json.encode(setup).decode(),
            seed=seed[0],
            seed_hash=seed[1],
            sandboxed=sandboxed,
            arena_version=__version__,
            started_at=now(),
            matches=0,
            games=0,
            played_games=0,
            rated_matches=0,
        )
    )
    blank = {"tournament_id": number, "disqualified": False, **asdict(Tally())}
    rows = [{**blank, "number": at, "version_id": bot.id} for at, bot in enumerate(field)]
    tx.execute(insert(entrants), rows)
    return number


def get(tx: Transaction, number: int | None = None) -> Tournament:
    """That tournament, or the latest."""
    query = select(tournaments).order_by(tournaments.c.id.desc()).limit(1)
    row = tx.execute(query if number is None else query.where(tournaments.c.id == number)).first()
    if row is not None:
        return _tournament_from(row)
    if number is None:
        raise ArenaError("No tournament has been played yet; start one with `arena tournament`.")
    raise UsageError(f"There is no tournament {number}; see `arena tournaments`.")


def every(tx: Transaction) -> list[Tournament]:
    """Oldest first."""
    query = select(tournaments).order_by(tournaments.c.id)
    return [_tournament_from(row) for row in tx.execute(query)]


def entered_by(tx: Transaction, name: str, number: int | None) -> list[Tournament]:
    """That tournament, or all that the bot entered, oldest first. Raises if there are none."""
    entered = select(entrants.c.tournament_id).select_from(entrants.join(versions).join(bots))
    entered = entered.where(bots.c.name == name)
    query = select(tournaments).where(tournaments.c.id.in_(entered)).order_by(tournaments.c.id)
    if number is not None:
        query = query.where(tournaments.c.id == get(tx, number).id)
    if found := [_tournament_from(row) for row in tx.execute(query)]:
        return found
    if number is None:
        raise ArenaError(f"{name} has played no tournament yet; start one with `arena tournament`.")
    raise ArenaError(f"{name} did not play in tournament {number}; see `arena tournaments`.")


def field_sizes(tx: Transaction) -> dict[int, int]:
    query = select(entrants.c.tournament_id, func.count()).group_by(entrants.c.tournament_id)
    return {number: size for number, size in tx.execute(query)}  # noqa: C416 - a result has `keys`


def last_with_seed(tx: Transaction, seed: str) -> int | None:
    last: int | None = tx.scalar(
        select(func.max(tournaments.c.id)).where(tournaments.c.seed == seed)
    )
    return last


def mark_unsandboxed(tx: Transaction, number: int) -> None:
    tx.execute(update(tournaments).where(tournaments.c.id == number).values(sandboxed=False))


def entrants_of(tx: Transaction, number: int) -> list[Entrant]:
    """In the order of their numbers in the schedule."""
    score = [entrants.c[name] for name in Tally.__struct_fields__]
    query = (
        select(*score, entrants.c.disqualified, versions, bots.c.name)
        .select_from(entrants.join(versions).join(bots))
        .where(entrants.c.tournament_id == number)
        .order_by(entrants.c.number)
    )
    return [
        Entrant(version_from(row), row.disqualified, Tally(*row[: len(score)]))
        for row in tx.execute(query)
    ]


def _tournament_from(row: Row[*tuple[Any, ...]]) -> Tournament:
    fields = {name: row._mapping[name] for name in Tournament.__struct_fields__}
    try:
        return msgspec.convert({**fields, "setup": msgspec.json.decode(row.setup)}, Tournament)
    except (ValueError, TypeError):
        raise DamagedError(f"Tournament {row.id}") from None
