"""A competition's games, a page at a time. The fields of these are public."""

from collections.abc import Iterable

from msgspec import Struct

from arena.results import paging
from arena.results.history import History
from arena.store import competitions, games, matches, reports
from arena.store.competitions import Competition, Origin
from arena.store.database import Transaction
from arena.store.games import StoredGame


class Finisher(Struct, frozen=True):
    name: str
    version: int
    place: int
    fault: str | None


class ListedGame(Struct, frozen=True):
    id: int
    stage: int
    bots: list[Finisher]  # the winner first
    void: bool  # It counts for nobody, because a disqualified bot sat in it.


class GameList(Struct, frozen=True):
    origin: Origin
    games: list[ListedGame]
    next_before: int | None
    next_after: int | None


def in_order(found: Iterable[Competition]) -> list[Competition]:
    """Put the current ladder first, and then the newest."""
    return sorted(found, key=lambda one: (one.current, one.id), reverse=True)


def choices(tx: Transaction) -> list[Origin]:
    """Name every competition whose games can be listed."""
    found = [*competitions.ladders(tx), *competitions.tournaments(tx)]
    return [one.origin for one in in_order(found)]


def game_list(tx: Transaction, competition: Competition, key: paging.Key) -> GameList:
    key.require_game(tx)
    history, played = History(tx), matches.latest(tx, competition, key.before, key.after)
    found = (game for match in played for game in games.beyond(tx, match, key.before, key.after))
    page = paging.cut(((game.id, game) for game in found), key)
    faults = {
        (fault.game, fault.seat): fault.kind
        for match in {game.match for game in page.items}
        for fault in reports.faults_in(tx, match)
    }

    def line(game: StoredGame) -> ListedGame:
        seated = history.seated(game.match)
        bots = (
            Finisher(one.version.name, one.version.number, place, faults.get((game.id, seat)))
            for seat, (one, place) in enumerate(zip(seated, game.places, strict=False))
        )
        return ListedGame(
            id=game.id,
            stage=competition.stage_of(game.match.number),
            bots=sorted(bots, key=lambda bot: bot.place),
            void=any(one.disqualified for one in seated),
        )

    lines = [line(game) for game in page.items]
    return GameList(competition.origin, lines, page.next_before, page.next_after)
