"""The stored ratings: a checkpoint, and the games that it has yet to take in."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from msgspec.structs import asdict
from sqlalchemy import and_, bindparam, select, update

from arena.rating.tally import Outcome, Tally
from arena.store.database import Transaction
from arena.store.schema import entrants, faults, games, matches, tournaments
from arena.store.values import DamagedError, split

_PAGE = 200  # matches


def outcomes(
    tx: Transaction, tournament: int, bots: int, after: int, through: int
) -> Iterator[Outcome]:
    """The games played in these matches, in schedule order."""
    its_match = and_(
        matches.c.tournament_id == games.c.tournament_id, matches.c.number == games.c.match
    )
    ours = games.c.tournament_id == tournament
    while True:
        first = tx.scalar(
            select(games.c.match)
            .where(ours, games.c.match > after, games.c.match <= through)
            .order_by(games.c.match)
            .limit(1)
        )
        if first is None:
            return
        after = min(first + _PAGE, through)
        page = and_(ours, games.c.match.between(first, after))
        forfeits = defaultdict(list)
        for game, seat in tx.execute(select(games.c.id, faults.c.seat).join(faults).where(page)):
            forfeits[game].append(seat)
        deal = (matches.c.deal_set, matches.c.first_game)
        query = select(games.c.id, *deal, matches.c.seating, games.c.places).join(
            matches, its_match
        )
        query = query.where(page).order_by(games.c.match, games.c.id)
        for game, deal_set, first_game, *columns in tx.execute(query):
            seating, places = map(split, columns)
            if not _is_a_result(seating, places, bots):
                raise DamagedError(f"Game {game}")
            yield Outcome(
                seating, places, tuple(forfeits.get(game, ())), deal_set, game - first_game
            )


def save(tx: Transaction, tournament: int, tallies: Sequence[Tally], through: int) -> None:
    tx.execute(
        update(entrants).where(
            entrants.c.tournament_id == tournament, entrants.c.number == bindparam("entrant")
        ),
        [{"entrant": number, **asdict(tally)} for number, tally in enumerate(tallies)],
    )
    _set_checkpoint(tx, tournament, through)


def set_disqualified(tx: Transaction, tournament: int, entrant: int, disqualified: bool) -> None:
    """Also clears the checkpoint, which no longer counts the right games."""
    ours = update(entrants).where(entrants.c.tournament_id == tournament)
    tx.execute(ours.where(entrants.c.number == entrant).values(disqualified=disqualified))
    tx.execute(ours.values(**asdict(Tally())))
    _set_checkpoint(tx, tournament, 0)


def _set_checkpoint(tx: Transaction, tournament: int, through: int) -> None:
    tx.execute(
        update(tournaments).where(tournaments.c.id == tournament).values(rated_matches=through)
    )


def _is_a_result(seating: tuple[int, ...], places: tuple[int, ...], bots: int) -> bool:
    return (
        len(seating) > 1
        and sorted(places) == list(range(1, len(seating) + 1))
        and 0 <= min(seating) <= max(seating) < bots
    )
