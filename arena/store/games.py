"""Stored games: whole, or only as much of them as the ratings need."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice

from msgspec import Struct
from sqlalchemy import ColumnElement, bindparam, select, update

from arena.errors import Remedy, UsageError
from arena.rating.tally import Outcome
from arena.store import public
from arena.store.database import Transaction
from arena.store.matches import StoredMatch, from_row
from arena.store.schema import faults, games, matches
from arena.store.values import DamagedError, split

_MATCHES_A_QUERY = 200


class StoredGame(Struct, frozen=True, gc=False):
    id: int
    match: StoredMatch
    places: tuple[int, ...]
    seal: bytes
    play: bytes

    @property
    def number(self) -> int:
        """Its place in its match, from 0."""
        return self.id - self.match.first_game

    @property
    def winner(self) -> int | None:
        return dict(zip(self.places, self.match.seating, strict=False)).get(1)


def match_with(tx: Transaction, game_id: int) -> StoredMatch:
    that = (games.c.id == game_id, public.visible(tx, games.c.competition_id))
    row = tx.execute(select(matches).join(games).where(*that)).first()
    if row is None:
        raise UsageError(f"There is no game {game_id}", Remedy.LIST_GAMES)
    return from_row(row)


def of(tx: Transaction, match: StoredMatch) -> list[StoredGame]:
    query = select(games.c.id, games.c.places, games.c.seal, games.c.play).where(*_in([match]))
    return [
        StoredGame(game_id, match, split(places), seal, play)
        for game_id, places, seal, play in tx.execute(query.order_by(games.c.id))
    ]


def beyond(
    tx: Transaction, match: StoredMatch, before: int | None, after: int | None
) -> list[StoredGame]:
    """Give a match's games back from one or from its end, or with `after`, on from that one."""
    if after:
        return [game for game in of(tx, match) if game.id > after]
    return [game for game in reversed(of(tx, match)) if not before or game.id < before]


def rewrite(tx: Transaction, changed: Iterable[StoredGame]) -> None:
    if rows := [{"game": game.id, "seal": game.seal, "play": game.play} for game in changed]:
        tx.execute(update(games).where(games.c.id == bindparam("game")), rows)


def outcomes(
    tx: Transaction, played: Iterable[StoredMatch]
) -> Iterator[tuple[StoredMatch, list[Outcome]]]:
    """Give each of these matches, which are of one competition, with its games' outcomes."""
    played = iter(played)
    while page := list(islice(played, _MATCHES_A_QUERY)):
        forfeits: dict[int, tuple[int, ...]] = defaultdict(tuple)
        faulty = select(games.c.id, faults.c.seat).join(faults).where(*_in(page))
        for game, seat in tx.execute(faulty):
            forfeits[game] += (seat,)
        results = defaultdict(list)
        query = select(games.c.match, games.c.id, games.c.places).where(*_in(page))
        for number, game, places in tx.execute(query.order_by(games.c.match, games.c.id)):
            results[number].append((game, split(places)))
        for match in page:
            found = []
            every_place = list(range(1, len(set(match.seating)) + 1))
            for game, places in results[match.number]:
                if not 1 < len(match.seating) == len(places) or sorted(places) != every_place:
                    raise DamagedError(f"Game {game}")
                deal = (match.deal_set, game - match.first_game)
                found.append(Outcome(match.seating, places, forfeits.get(game, ()), *deal))
            yield match, found


def _in(page: list[StoredMatch]) -> tuple[ColumnElement[bool], ...]:
    numbers = [match.number for match in page]
    return games.c.competition_id == page[0].competition_id, games.c.match.in_(numbers)
