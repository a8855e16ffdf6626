"""From a tournament's settings to the size of its schedule, or the reason that it has none."""

from collections.abc import Iterator
from random import Random

from arena.errors import ArenaError, UsageError
from arena.formats.fixed_opponents import Gauntlet, gauntlet_for, plan_gauntlet
from arena.formats.round_robin import PlannedMatch, Shape, plan, shape_for
from arena.perudo.rules import Rules
from arena.settings.model import Settings

TABLE_SIZE = 4
MAX_MATCHES = 5_000_000
Size = Shape | Gauntlet


def size_of(
    entrants: int, against: int, table_size: int, games: int, match_games: int | None
) -> Size:
    size = (
        gauntlet_for(entrants, against, table_size, games, match_games)
        if against
        else shape_for(entrants, table_size, games, match_games)
    )
    if size.matches > MAX_MATCHES:
        raise UsageError(
            f"That is {size.matches:,} matches, and the most is {MAX_MATCHES:,}",
            "ask for fewer games, or raise --match-games.",
        )
    return size


def schedule(size: Size, duplicate_deals: bool, random: Random) -> Iterator[PlannedMatch]:
    if isinstance(size, Gauntlet):
        return plan_gauntlet(size, duplicate_deals, random)
    return plan(size, duplicate_deals, random)


def table_size(settings: Settings, entrants: int) -> int:
    wanted, rules = settings.table_size, settings.game_rules
    if settings.against:
        if not entrants:
            raise ArenaError("There is no bot to play against those", "submit one, or give --bots.")
        return seatable(wanted or min(len(settings.against) + 1, rules.max_players), rules)
    if entrants < 2:
        raise ArenaError(
            f"A tournament needs at least two bots, and this one has "
            f"{'only one' if entrants else 'none'}",
            "add more with `arena submit FILE` or `arena submit --samples`.",
        )
    if wanted is None:
        return min(TABLE_SIZE, entrants, rules.max_players)
    if seatable(wanted, rules) > entrants:
        raise UsageError(
            f"A table of {wanted} needs {wanted} bots, and there are {entrants}",
            "lower --table-size, or submit more.",
        )
    return wanted


def seatable(players: int, rules: Rules) -> int:
    if players > rules.max_players:
        raise UsageError(
            f"These rules seat at most {rules.max_players} players, not {players}",
            f"seat fewer, or add --rule max_players={players}.",
        )
    return players
