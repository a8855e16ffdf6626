"""The versions that play in a competition, with their tallies and their ratings over time."""

from collections.abc import Collection, Mapping

from msgspec import Struct
from msgspec.structs import asdict
from sqlalchemy import bindparam, delete, func, insert, select, update

from arena.rating.tally import Tally
from arena.store import competitions, public, schema
from arena.store.bots import OF_A_VERSION, Version, version_from
from arena.store.bots import require_files as require_its_files
from arena.store.competitions import Competition
from arena.store.database import Transaction
from arena.store.schema import bots, entrants, matches, rating_history, versions
from arena.store.values import split

_TALLY = [entrants.c[name] for name in Tally.__struct_fields__]
_NAMED = entrants.join(versions).join(bots)


class Entrant(Struct, frozen=True):
    version: Version
    disqualified: bool
    tally: Tally  # up to the competition's `rated_matches`
    set_aside: str | None
    withdrawn: bool  # Its games stay, but it is not ranked.


class Entry(Struct, frozen=True):
    """Where one version of a bot has a seat."""

    competition_id: int
    entrant: int
    version: int
    disqualified: bool
    withdrawn: bool


class Point(Struct, frozen=True):
    """A rating after so many games. Its fields are public."""

    at: str
    games: int
    rating: float
    mu: float
    sigma: float

    @classmethod
    def of(cls, at: str, tally: Tally) -> "Point":
        return cls(at, tally.games, tally.rating, tally.mu, tally.sigma)


def add(tx: Transaction, competition_id: int, numbered: Mapping[int, Version]) -> None:
    blank = {"competition_id": competition_id, "disqualified": False, **asdict(Tally())}
    rows = [{**blank, "number": at, "version_id": bot.id} for at, bot in numbered.items()]
    if rows:
        tx.execute(insert(entrants), rows)


def of(
    tx: Transaction, competition: Competition, numbers: Collection[int] | None = None
) -> dict[int, Entrant]:
    """Give the entrants with these numbers, or all of them, in the order of their numbers."""
    if competition.is_batch and numbers is None:
        seatings = select(matches.c.seating).where(matches.c.batch == competition.number)
        numbers = {number for seating in tx.scalars(seatings) for number in split(seating)}
    marks = (entrants.c.disqualified, entrants.c.set_aside, entrants.c.withdrawn)
    its_number = entrants.c.number.label("entrant")
    query = select(*_TALLY, its_number, *marks, versions, *OF_A_VERSION).select_from(_NAMED)
    query = query.where(entrants.c.competition_id == competition.id).order_by(entrants.c.number)
    rows = tx.execute(query if numbers is None else query.where(entrants.c.number.in_(numbers)))
    return {
        row.entrant: Entrant(
            version=version_from(row),
            disqualified=row.disqualified,
            tally=Tally() if competition.is_batch else Tally(*row[: len(_TALLY)]),
            set_aside=row.set_aside,
            withdrawn=row.withdrawn and not competition.is_batch,  # That is its ladder's mark.
        )
        for row in rows
    }


def versions_in(
    tx: Transaction, competition: Competition, numbers: Collection[int] | None = None
) -> dict[int, Version]:
    return {number: entrant.version for number, entrant in of(tx, competition, numbers).items()}


def require_files(tx: Transaction, competition: Competition, numbers: Collection[int]) -> None:
    """Raise if any of these entrants has been erased or pruned."""
    for bot in versions_in(tx, competition, numbers).values():
        require_its_files(tx, bot)


def count(tx: Transaction, competition: Competition) -> int:
    return tx.scalar(select(func.count()).where(entrants.c.competition_id == competition.id)) or 0


def competing(tx: Transaction, competition: Competition) -> int:
    """Count the entrants that are neither fixed opponents nor withdrawn."""
    ours = (entrants.c.competition_id == competition.id, ~entrants.c.withdrawn)
    return (tx.scalar(select(func.count()).where(*ours)) or 0) - competition.setup.against


def fixed(tx: Transaction, competition: Competition) -> range:
    """Give the numbers of the fixed opponents, who come last of those that it began with."""
    setup = competition.setup
    end = count(tx, competition) - setup.joined if setup.against else 0
    return range(end - setup.against, end)


def disqualified(tx: Transaction, competition_id: int) -> frozenset[int]:
    out = (entrants.c.competition_id == competition_id, entrants.c.disqualified)
    return frozenset(tx.scalars(select(entrants.c.number).where(*out)))


def entries_of(tx: Transaction, name: str) -> list[Entry]:
    """List a bot's entries, the oldest competition's first."""
    where = (entrants.c.competition_id, entrants.c.number)
    marks = (entrants.c.disqualified, entrants.c.withdrawn)
    query = select(*where, versions.c.number, *marks).select_from(_NAMED)
    query = query.where(bots.c.name == name, public.visible(tx, entrants.c.competition_id))
    return [Entry(*row) for row in tx.execute(query.order_by(*where))]


def set_disqualified(
    tx: Transaction, competition_id: int, numbers: Collection[int], out: bool
) -> None:
    """Mark these entrants, and clear the ratings, which no longer count the right games."""
    ours = update(entrants).where(entrants.c.competition_id == competition_id)
    tx.execute(ours.where(entrants.c.number.in_(numbers)).values(disqualified=out))
    tx.execute(ours.values(**asdict(Tally())))
    tx.execute(delete(rating_history).where(rating_history.c.competition_id == competition_id))
    competitions.set_rated_matches(tx, competition_id, 0)


def set_withdrawn(
    tx: Transaction, competition_id: int, numbers: Collection[int], withdrawn: bool
) -> None:
    these = (entrants.c.competition_id == competition_id, entrants.c.number.in_(numbers))
    tx.execute(update(entrants).where(*these).values(withdrawn=withdrawn))


def set_aside(tx: Transaction, competition_id: int, number: int, reason: str | None) -> None:
    its = (entrants.c.competition_id == competition_id, entrants.c.number == number)
    tx.execute(update(entrants).where(*its).values(set_aside=reason))


def save_tallies(
    tx: Transaction, competition_id: int, tallies: Mapping[int, Tally], through: int
) -> None:
    its = (entrants.c.competition_id == competition_id, entrants.c.number == bindparam("entrant"))
    if tallies:
        rows = [{"entrant": number, **asdict(tally)} for number, tally in tallies.items()]
        tx.execute(update(entrants).where(*its), rows)
    competitions.set_rated_matches(tx, competition_id, through)


def add_points(tx: Transaction, competition_id: int, points: list[tuple[int, Point]]) -> None:
    """Add to entrants' histories. A point replaces any within a few percent of its games."""
    rows = {}
    for entrant, point in points:
        coarse = max(point.games.bit_length() - 5, 0)
        since = point.games >> coarse << coarse
        stored = {name: value for name, value in asdict(point).items() if name != "rating"}
        rows[entrant, since] = {"competition_id": competition_id, "entrant": entrant, **stored}
    column = rating_history.c
    near = (column.entrant == bindparam("whose"), column.games >= bindparam("since"))
    if rows:
        stale = delete(rating_history).where(column.competition_id == competition_id, *near)
        tx.execute(stale, [{"whose": entrant, "since": since} for entrant, since in rows])
        tx.execute(insert(rating_history), list(rows.values()))


def history_on(tx: Transaction, ladder: Competition, version_id: int) -> list[Point]:
    column = rating_history.c
    query = select(column.at, column.mu, column.sigma, column.games).order_by(column.games)
    its = (column.competition_id == ladder.id, column.entrant == version_id)
    return [Point.of(at, Tally(*tally)) for at, *tally in tx.execute(query.where(*its))]


def history_in_tournaments(tx: Transaction, version_id: int) -> list[tuple[int, Point]]:
    """Give each finished tournament's id, with a version's rating there, dated by its start."""
    where = schema.competitions.c
    query = select(where.id, where.started_at, *_TALLY)
    query = query.select_from(entrants.join(schema.competitions)).order_by(where.number)
    rated = (where.rated_matches == where.matches, where.played_games == where.games)
    finished = (where.number.is_not(None), *rated, public.visible(tx, where.id))
    query = query.where(entrants.c.version_id == version_id, entrants.c.games > 0, *finished)
    return [(there, Point.of(at, Tally(*tally))) for there, at, *tally in tx.execute(query)]
