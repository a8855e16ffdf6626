"""Whose turn it is on the ladder, and whom they meet.

The ladder goes in rounds. Each owner with a bot that is short of games gets one turn a round, and
a turn is one match in each seat. So nobody starves, and uploading again buys no second turn.
"""

from collections.abc import Iterator, Sequence, Set
from itertools import product
from random import Random

from msgspec import Struct

from arena.formats.round_robin import PlannedMatch


class Climber(Struct, frozen=True):
    owner: str
    games: int
    sigma: float


def next_turns(
    climbers: Sequence[Climber], share: int, served: Set[str], most: int
) -> tuple[list[int], bool]:
    """The climbers whose turn it is, the least certain first, and whether a new round begins.

    `served` holds the owners who have had their turn in this round.
    """
    by_owner: dict[str, int] = {}
    for at in sorted(range(len(climbers)), key=lambda at: -climbers[at].sigma):
        if climbers[at].games < share:
            by_owner.setdefault(climbers[at].owner, at)
    waiting = [at for owner, at in by_owner.items() if owner not in served]
    return (waiting or list(by_owner.values()))[:most], not waiting


def plan_turns(
    climbers: Sequence[Climber],
    turns: Sequence[int],
    table_size: int,
    match_games: int,
    duplicate_deals: bool,
    random: Random,
) -> Iterator[PlannedMatch]:
    """With duplicate deals, a turn keeps to one table. Otherwise each match draws its own."""
    tables = [_draw_table(climbers, turn, table_size, random) for turn in turns]
    for number, (seat, (at, turn)) in enumerate(product(range(table_size), enumerate(turns)), 1):
        table = tables[at] if duplicate_deals else _draw_table(climbers, turn, table_size, random)
        yield PlannedMatch(
            number, table[seat:] + table[:seat], at + 1 if duplicate_deals else number, match_games
        )


def _draw_table(
    climbers: Sequence[Climber], turn: int, table_size: int, random: Random
) -> tuple[int, ...]:
    """Opponents are drawn by owner, so that more bots gain no seats, and are of other owners
    wherever there are enough."""
    others = random.sample([at for at in range(len(climbers)) if at != turn], len(climbers) - 1)
    one_each = {climbers[at].owner: at for at in others}
    owners = sorted(one_each.keys() - {climbers[turn].owner})
    drawn = [one_each[owner] for owner in random.sample(owners, len(owners))]
    return (turn, *list(dict.fromkeys(drawn + others))[: table_size - 1])
