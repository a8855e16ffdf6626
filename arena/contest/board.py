"""A leaderboard, whether a tournament's or the ladder's."""

from collections.abc import Iterator

from msgspec import Struct

from arena.contest import rungs
from arena.errors import NotFoundError, UsageError
from arena.perudo.options import describe_rules
from arena.records import GameRecord
from arena.store import bots, ladders, tournaments
from arena.store.database import Transaction
from arena.tournament import history, standings
from arena.tournament.standings import Standings
from arena.tournament.table import HeadToHead


class Board(Struct, frozen=True):
    title: str
    conditions: str
    standings: Standings
    head_to_head: HeadToHead


def chosen(tx: Transaction, number: int | None, ladder: bool) -> Board:
    return of_ladder(tx) if means_ladder(tx, number, ladder) else of_tournament(tx, number)


def means_ladder(tx: Transaction, number: int | None, ladder: bool) -> bool:
    """The default is the latest tournament, or the ladder while there is none."""
    if ladder and number is not None:
        raise UsageError("Ask for the ladder or for a tournament, not for both.")
    return ladder or (number is None and bool(ladders.current(tx)) and not tournaments.every(tx))


def numbers_of(tx: Transaction, number: int | None, ladder: bool) -> list[int]:
    """One tournament's, or those of all the ladder's batches."""
    if means_ladder(tx, number, ladder):
        return [batch.tournament for batch in ladders.batches_of(tx, the_ladder(tx).id)]
    return [tournaments.get(tx, number).id]


def records(
    tx: Transaction,
    number: int | None,
    ladder: bool,
    bot: str | None = None,
    match: int | None = None,
    with_faults: bool = False,
    won: bool | None = None,
) -> Iterator[GameRecord]:
    """As `history.records`, but for the ladder too."""
    if not means_ladder(tx, number, ladder):
        yield from history.records(tx, number, bot, match, with_faults, won)
        return
    batches = numbers_of(tx, number, ladder)
    if bot:
        entered = dict(tournaments.entries_of(tx, bots.find(tx, bot).current.name, None, False))
        batches = [batch for batch in batches if batch in entered]
    for batch in batches:
        yield from history.records(tx, batch, bot, match, with_faults, won)


def the_ladder(tx: Transaction) -> ladders.Ladder:
    if ladder := ladders.current(tx):
        return ladder
    raise NotFoundError("The ladder has not run yet", "start it with `arena ladder`.")


def of_tournament(tx: Transaction, number: int | None) -> Board:
    tournament = tournaments.get(tx, number)
    table, setup = standings.table_of(tx, tournament), tournament.setup
    return Board(
        f"Tournament {tournament.id}{f' ({tournament.name})' if tournament.name else ''}",
        f"{describe_rules(setup.rules)}, {setup.table_size} seats",
        standings.read(tx, tournament, table),
        table.head_to_head(),
    )


def of_ladder(tx: Transaction) -> Board:
    ladder = the_ladder(tx)
    table, seats = rungs.table_of(tx, ladder), ladder.conditions.table_size
    return Board(
        "The ladder",
        describe_rules(ladder.conditions.rules) + (f", {seats} seats" if seats else ""),
        rungs.standings_of(tx, ladder, table),
        table.head_to_head(),
    )
