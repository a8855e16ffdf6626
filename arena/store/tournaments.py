"""Tournaments and their entrants."""

from collections.abc import Sequence
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import asdict
from sqlalchemy import Row, exists, func, insert, select, update

from arena import __version__
from arena.errors import ArenaError, NotFoundError, UsageError
from arena.perudo.rules import Rules
from arena.rating.tally import Tally
from arena.referee.faults import Limits
from arena.store.bots import Version, version_from
from arena.store.database import Transaction
from arena.store.schema import batches, bots, entrants, faults, tournaments, versions
from arena.store.values import DamagedError, now

_NOT_A_BATCH = tournaments.c.id.not_in(select(batches.c.tournament_id))
_SCORE = [entrants.c[name] for name in Tally.__struct_fields__]


class Setup(Struct, frozen=True):
    """How a tournament is played. It is stored as JSON, so a new field needs a default."""

    rules: Rules
    limits: Limits
    table_size: int
    match_games: int
    duplicate_deals: bool
    rating: str = "trueskill"
    against: int = 0  # So many entrants, the last ones, are fixed opponents and have no rank.
    sampled: bool = False  # Not every combination of bots plays.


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
    """That tournament, or the latest that is not one of the ladder's batches."""
    query = select(tournaments).order_by(tournaments.c.id.desc()).limit(1)
    row = tx.execute(
        query.where(_NOT_A_BATCH if number is None else tournaments.c.id == number)
    ).first()
    if row is not None:
        return _tournament_from(row)
    if number is None:
        raise NotFoundError(
            "No tournament has been played yet", "start one with `arena tournament`."
        )
    raise UsageError(f"There is no tournament {number}", "see `arena tournaments`.")


def every(tx: Transaction) -> list[Tournament]:
    """Oldest first, without the ladder's batches."""
    query = select(tournaments).where(_NOT_A_BATCH).order_by(tournaments.c.id)
    return [_tournament_from(row) for row in tx.execute(query)]


def is_batch(tx: Transaction, number: int) -> bool:
    query = select(batches.c.tournament_id).where(batches.c.tournament_id == number)
    return tx.scalar(query) is not None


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
        raise ArenaError(
            f"{name} has played no tournament yet", "start one with `arena tournament`."
        )
    raise ArenaError(f"{name} did not play in tournament {number}", "see `arena tournaments`.")


def entries_of(
    tx: Transaction, name: str, version: int | None, with_faults: bool
) -> list[tuple[int, int]]:
    """Each tournament or batch that the bot played in, newest first, and its number there."""
    query = select(entrants.c.tournament_id, func.min(entrants.c.number))
    query = query.select_from(entrants.join(versions).join(bots)).where(bots.c.name == name)
    if version is not None:
        query = query.where(versions.c.number == version)
    if with_faults:
        its = (
            faults.c.tournament_id == entrants.c.tournament_id,
            faults.c.entrant == entrants.c.number,
        )
        query = query.where(exists().where(*its))
    query = query.group_by(entrants.c.tournament_id).order_by(entrants.c.tournament_id.desc())
    return [(tournament, entrant) for tournament, entrant in tx.execute(query)]


def results_of(tx: Transaction, version_id: int) -> list[tuple[str, Tally]]:
    """When each of the version's finished tournaments began, and its tally there."""
    query = select(tournaments.c.started_at, *_SCORE).select_from(entrants.join(tournaments))
    finished = tournaments.c.rated_matches == tournaments.c.matches
    query = query.where(
        entrants.c.version_id == version_id, entrants.c.games > 0, finished, _NOT_A_BATCH
    )
    return [(at, Tally(*score)) for at, *score in tx.execute(query.order_by(tournaments.c.id))]


def version_ids_in(tx: Transaction, numbers: Sequence[int]) -> list[int]:
    wanted = set(numbers)
    rows = tx.execute(select(entrants.c.tournament_id, entrants.c.version_id))
    return sorted({version for tournament, version in rows if tournament in wanted})


def field_size(tx: Transaction, tournament: Tournament) -> int:
    """Without its fixed opponents."""
    count = tx.scalar(select(func.count()).where(entrants.c.tournament_id == tournament.id))
    return (count or 0) - tournament.setup.against


def last_with_seed(tx: Transaction, seed: str) -> int | None:
    last: int | None = tx.scalar(
        select(func.max(tournaments.c.id)).where(tournaments.c.seed == seed)
    )
    return last


def mark_unsandboxed(tx: Transaction, number: int) -> None:
    tx.execute(update(tournaments).where(tournaments.c.id == number).values(sandboxed=False))


def entrants_of(tx: Transaction, number: int) -> list[Entrant]:
    """In the order of their numbers in the schedule."""
    query = (
        select(*_SCORE, entrants.c.disqualified, versions, bots.c.name)
        .select_from(entrants.join(versions).join(bots))
        .where(entrants.c.tournament_id == number)
        .order_by(entrants.c.number)
    )
    return [
        Entrant(version_from(row), row.disqualified, Tally(*row[: len(_SCORE)]))
        for row in tx.execute(query)
    ]


def _tournament_from(row: Row[*tuple[Any, ...]]) -> Tournament:
    fields = {name: row._mapping[name] for name in Tournament.__struct_fields__}
    try:
        return msgspec.convert({**fields, "setup": msgspec.json.decode(row.setup)}, Tournament)
    except (msgspec.DecodeError, ValueError, TypeError):
        raise DamagedError(f"Tournament {row.id}") from None
