"""How sure a tournament's ranking is: stored once it is finished, and worked out until then."""

from collections.abc import Sequence

from arena.rating.confidence import METHOD, Confidence
from arena.rating.tally import by_table
from arena.store import assessments, tallies, tournaments
from arena.store.database import Database, Transaction
from arena.store.tournaments import Entrant, Tournament


def read(tx: Transaction, tournament: Tournament, entrants: Sequence[Entrant]) -> Confidence:
    return stored(tx, tournament, entrants) or work_out(tx, tournament, entrants)


def stored(
    tx: Transaction, tournament: Tournament, entrants: Sequence[Entrant]
) -> Confidence | None:
    return assessments.get(tx, tournament.id, _basis(tournament, entrants))


def store(database: Database, number: int) -> None:
    with database.read() as tx:  # It is slow, so it holds no lock.
        tournament = tournaments.get(tx, number)
        entrants = tournaments.entrants_of(tx, number)
        confidence = read(tx, tournament, entrants)
    with database.write() as tx:
        assessments.save(tx, number, _basis(tournament, entrants), confidence)


def work_out(tx: Transaction, tournament: Tournament, entrants: Sequence[Entrant]) -> Confidence:
    from arena.rating.assess import assess  # NumPy is slow to import.

    out = disqualified_among(entrants)
    games = tallies.outcomes(tx, tournament.id, len(entrants), 0, tournament.matches)
    counted = (game for game in games if out.isdisjoint(game.seating))
    observed = by_table(counted) if tournament.setup.sampled else counted
    return assess(observed, len(entrants), ranked_among(tournament, entrants))


def disqualified_among(entrants: Sequence[Entrant]) -> set[int]:
    return {at for at, entrant in enumerate(entrants) if entrant.disqualified}


def fixed_among(tournament: Tournament, entrants: Sequence[Entrant]) -> range:
    """The fixed opponents, who come last."""
    return range(len(entrants) - tournament.setup.against, len(entrants))


def ranked_among(tournament: Tournament, entrants: Sequence[Entrant]) -> list[int]:
    competing = entrants[: fixed_among(tournament, entrants).start]
    return [at for at, entrant in enumerate(competing) if not entrant.disqualified]


def _basis(tournament: Tournament, entrants: Sequence[Entrant]) -> str:
    """All that can change an assessment."""
    out = sorted(disqualified_among(entrants))
    return f"method {METHOD}, {tournament.played_games} games, without {out}"
