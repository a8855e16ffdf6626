"""How many sit at a table."""

from arena.errors import UsageError
from arena.perudo.rules import Rules

_TABLE_SIZE = 4


def default_table_size(rules: Rules) -> int:
    return min(_TABLE_SIZE, rules.max_players)


def seatable(players: int, rules: Rules) -> int:
    """Give `players` back, or raise if the rules don't seat so many."""
    if players > rules.max_players:
        raise UsageError(
            f"These rules seat at most {rules.max_players} players, not {players}",
            f"seat fewer, or add the rule max_players={players}.",
        )
    return players
