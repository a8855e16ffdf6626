"""The rating table.

Games are rated in schedule order, whenever they finished. The database holds the tallies up to
the first unplayed match; a reader adds the few games beyond it.
"""

from collections.abc import Sequence
from itertools import takewhile

from msgspec import Struct

from arena.errors import ArenaError
from arena.rating.tally import Tally, add_games
from arena.store import bots, matches, tallies, tournaments
from arena.store.database import Database, Transaction
from arena.store.tournaments import Entrant, Tournament

_MATCHES_A_STEP = 500


class Standing(Struct, frozen=True):
    """A bot in `arena ratings --format json`. Its fields are public."""

    rank: int
    name: str
    version: int
    rating: float
    mu: float
    sigma: float
    games: int
    wins: int
    faults: int


class Standings(Struct, frozen=True):
    """All of `arena ratings --format json`. Its fields are public."""

    tournament: int
    complete: bool
    played_games: int
    planned_games: int
    sandboxed: bool
    seed_hash: str
    seed: str | None
    disqualified: list[str]
    bots: list[Standing]


def read(tx: Transaction, tournament: Tournament) -> Standings:
    entrants = tournaments.entrants_of(tx, tournament.id)
    scores = _tallies_through(tx, tournament, entrants, tournament.matches)
    counted = [(e.version, s) for e, s in zip(entrants, scores, strict=True) if not e.disqualified]
    counted.sort(key=lambda pair: (not pair[1].games, -pair[1].rating))
    return Standings(
        tournament.id,
        tournament.complete,
        tournament.played_games,
        tournament.games,
        tournament.sandboxed,
        tournament.seed_hash,
        tournament.public_seed,
        [entrant.version.name for entrant in entrants if entrant.disqualified],
        [
            Standing(rank, bot.name, bot.number, s.rating, s.mu, s.sigma, s.games, s.wins, s.faults)
            for rank, (bot, s) in enumerate(counted, 1)
        ],
    )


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


def disqualify(database: Database, name: str, number: int | None, undo: bool) -> list[int]:
    """In that tournament, or in all that the bot entered. Returns those that changed."""
    changed = []
    with database.write() as tx:
        name = bots.find(tx, name).current.name
        entered = tournaments.entered_by(tx, name, number)
        for tournament in entered:
            for at, entrant in enumerate(tournaments.entrants_of(tx, tournament.id)):
                if entrant.version.name == name and entrant.disqualified == undo:
                    tallies.set_disqualified(tx, tournament.id, at, not undo)
                    changed.append(tournament.id)
    if undo and not changed:
        raise ArenaError(f"{name} is not disqualified, so there is nothing to undo.")
    for tournament in entered:
        catch_up(database, tournament.id)
    return changed


def disqualified_among(entrants: Sequence[Entrant]) -> set[int]:
    return {at for at, entrant in enumerate(entrants) if entrant.disqualified}


def _tallies_through(
    tx: Transaction, tournament: Tournament, entrants: Sequence[Entrant], last_match: int
) -> list[Tally]:
    games = tallies.outcomes(tx, tournament.id, len(entrants), tournament.rated_matches, last_match)
    return add_games([entrant.tally for entrant in entrants], games, disqualified_among(entrants))
