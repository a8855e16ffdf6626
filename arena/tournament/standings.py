"""The rating table.

Games are rated in schedule order, whenever they finished. The database holds the tallies up to
the first unplayed match; a reader adds the few games beyond it.
"""

from collections.abc import Iterable, Sequence
from itertools import takewhile

from msgspec import Struct

from arena.errors import ArenaError
from arena.rating.tally import Outcome, Tally, add_games
from arena.store import bots, ladders, matches, tallies, tournaments
from arena.store.database import Database, Transaction
from arena.store.tournaments import Entrant, Tournament
from arena.tournament import certainty
from arena.tournament.table import FirstPlace, Standing, Table

_MATCHES_A_STEP = 500


class Standings(Struct, frozen=True):
    """All of `arena ratings --format json`. Its fields are public."""

    tournament: int | None  # None for the ladder
    complete: bool
    played_games: int
    planned_games: int
    sandboxed: bool
    seed_hash: str | None
    seed: str | None
    disqualified: list[str]
    rating_system: str
    against: list[str]
    first_place: FirstPlace
    bots: list[Standing]


def read(tx: Transaction, tournament: Tournament, table: Table) -> Standings:
    entrants = tournaments.entrants_of(tx, tournament.id)
    return Standings(
        tournament.id,
        tournament.complete,
        tournament.played_games,
        tournament.games,
        tournament.sandboxed,
        tournament.seed_hash,
        tournament.public_seed,
        [entrant.version.name for entrant in entrants if entrant.disqualified],
        tournament.setup.rating,
        [entrants[at].version.name for at in certainty.fixed_among(tournament, entrants)],
        table.first_place(),
        table.rows,
    )


def table_of(tx: Transaction, tournament: Tournament) -> Table:
    entrants = tournaments.entrants_of(tx, tournament.id)
    scores = _tallies_through(tx, tournament, entrants, tournament.matches)
    ranked = {
        at: (entrants[at].version, scores[at])
        for at in certainty.ranked_among(tournament, entrants)
    }
    return Table(ranked, certainty.read(tx, tournament, entrants))


def advance(database: Database, number: int) -> bool:
    """Move the stored tallies on a step, and say whether there was a step to take."""
    with database.read() as tx:
        tournament = tournaments.get(tx, number)
        ahead = matches.page(tx, number, tournament.rated_matches, _MATCHES_A_STEP)
        ready = list(takewhile(lambda match: match.played, ahead))
        if not ready:
            return False
        entrants = tournaments.entrants_of(tx, number)
        scores = _tallies_through(tx, tournament, entrants, ready[-1].number)
    # Rating is slow, so it holds no lock, and is dropped if another process changed its start.
    with database.write() as tx:
        unchanged = tournaments.get(tx, number).rated_matches == tournament.rated_matches
        if unchanged and tournaments.entrants_of(tx, number) == entrants:
            tallies.save(tx, number, scores, ready[-1].number)
    return True


def catch_up(database: Database, number: int) -> None:
    while advance(database, number):
        pass
    certainty.store(database, number)


def disqualify(
    database: Database, name: str, number: int | None, undo: bool
) -> tuple[list[int], bool]:
    """In that tournament, or in all that the bot entered.

    Returns those that changed, and whether any of the ladder's batches did, which are then unrated.
    """
    changed = []
    with database.write() as tx:
        name = bots.find(tx, name).current.name
        entered = tournaments.entered_by(tx, name, number)
        competed = False
        for tournament in entered:
            entrants = tournaments.entrants_of(tx, tournament.id)
            fixed = certainty.fixed_among(tournament, entrants)
            for at, entrant in enumerate(entrants[: fixed.start]):
                competed |= entrant.version.name == name
                if entrant.version.name == name and entrant.disqualified == undo:
                    tallies.set_disqualified(tx, tournament.id, at, not undo)
                    changed.append(tournament.id)
        batches = ladders.unrate_from(tx, changed)
    if not competed:
        raise ArenaError(f"{name} was only a fixed opponent, so it has no result to take away.")
    if undo and not changed:
        raise ArenaError(f"{name} is not disqualified, so there is nothing to undo.")
    for tournament in entered:
        catch_up(database, tournament.id)
    return [number for number in changed if number not in batches], bool(batches)


def tallied(
    tournament: Tournament,
    entrants: Sequence[Entrant],
    before: list[Tally],
    games: Iterable[Outcome],
) -> list[Tally]:
    """The tallies after these games, as this tournament rates them."""
    fixed = certainty.fixed_among(tournament, entrants)
    out = certainty.disqualified_among(entrants)
    return add_games(before, games, out, tournament.setup.rating, fixed)


def _tallies_through(
    tx: Transaction, tournament: Tournament, entrants: Sequence[Entrant], last_match: int
) -> list[Tally]:
    games = tallies.outcomes(tx, tournament.id, len(entrants), tournament.rated_matches, last_match)
    return tallied(tournament, entrants, [entrant.tally for entrant in entrants], games)
