"""A leaderboard, whether a tournament's or the ladder's."""

from msgspec import Struct

from arena.contest import rungs
from arena.errors import NotFoundError
from arena.perudo.options import describe_rules
from arena.store import ladders, tournaments
from arena.store.database import Transaction
from arena.tournament import standings
from arena.tournament.standings import Standings
from arena.tournament.table import HeadToHead


class Board(Struct, frozen=True):
    title: str
    conditions: str
    standings: Standings
    head_to_head: HeadToHead


def chosen(tx: Transaction, number: int | None, ladder: bool) -> Board:
    """By default the latest tournament's, or the ladder's while there is no tournament."""
    if ladder or (number is None and ladders.current(tx) and not tournaments.every(tx)):
        return of_ladder(tx)
    return of_tournament(tx, number)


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
    ladder = ladders.current(tx)
    if ladder is None:
        raise NotFoundError("The ladder has not run yet; start it with `arena ladder`.")
    table, seats = rungs.table_of(tx, ladder), ladder.conditions.table_size
    return Board(
        "The ladder",
        describe_rules(ladder.conditions.rules) + (f", {seats} seats" if seats else ""),
        rungs.standings_of(tx, ladder, table),
        table.head_to_head(),
    )
