"""Starts a tournament, or picks up an unfinished one. All checks come before any change."""

from collections.abc import Callable, Iterable

from arena import text
from arena.errors import ArenaError, UsageError
from arena.perudo.rules import Rules
from arena.programs.program import Program
from arena.programs.submission import RefusedError, Submission
from arena.referee.faults import Limits
from arena.schedule.plan import Shape, plan, shape_for
from arena.store import bots, matches, tournaments
from arena.store.database import Database
from arena.store.tournaments import Setup, Tournament
from arena.tournament import seeds
from arena.tournament.entry import examine
from arena.tournament.field import Field, choose_field
from arena.tournament.settings import Settings

TABLE_SIZE = 4
MAX_MATCHES = 5_000_000
Warn = Callable[[str], None]
# Raises unless the machines that will play can run these programs within these limits.
Preflight = Callable[[Iterable[Program], Limits], None]


def start(
    database: Database,
    settings: Settings,
    sandboxed: bool,
    check: bool,
    preflight: Preflight,
    warn: Warn,
) -> Tournament:
    with database.read() as tx:
        field = choose_field(settings, bots.by_name(tx))
        used_in = settings.seed and tournaments.last_with_seed(tx, settings.seed)
    for name in field.left_out:
        warn(f"{name} is retired, so it is left out; `arena submit` it to bring it back.")
    rules = settings.game_rules
    shape = shape_of(settings, len(field.stored) + len(field.to_submit))
    submissions = _sound_submissions(field, settings, sandboxed, check)
    programs = [bot.program for bot in field.stored] + [new.program for new in submissions]
    preflight(programs, settings.limits)
    if used_in:
        warn(f"Tournament {used_in} had this seed, so a bot could know the dice; leave it out.")
    elif settings.seed and len(settings.seed) < seeds.SAFE_LENGTH:
        warn("A bot could guess so short a seed and know the dice; use it only for testing.")

    seed = settings.seed or seeds.new_seed()
    duplicate = not settings.independent_deals
    setup = Setup(rules, settings.limits, shape.table_size, shape.match_games, duplicate)
    planned = plan(shape, duplicate, seeds.schedule_random(seed))
    with database.write() as tx:
        versions = [*field.stored, *(bots.add(tx, new)[0] for new in submissions)]
        versions.sort(key=lambda bot: bot.name)  # The order of submitting must not matter.
        number = tournaments.create(
            tx, settings.name, setup, (seed, seeds.seed_hash(seed)), sandboxed, versions
        )
        matches.add(tx, number, planned)
        return tournaments.get(tx, number)


def unfinished(database: Database, number: int | None, preflight: Preflight) -> Tournament:
    """That tournament, or the latest one with games to play."""
    with database.read() as tx:
        found = tournaments.every(tx) if number is None else [tournaments.get(tx, number)]
        tournament = next((one for one in reversed(found) if not one.complete), None)
        if tournament is None:
            which = "No tournament is unfinished" if number is None else "It is finished"
            raise ArenaError(f"{which}, so there is nothing to resume; see `arena ratings`.")
        entrants = tournaments.entrants_of(tx, tournament.id)
    preflight([entrant.version.program for entrant in entrants], tournament.setup.limits)
    return tournament


def shape_of(settings: Settings, field_size: int) -> Shape:
    seats = _table_size(settings.table_size, field_size, settings.game_rules)
    shape = shape_for(field_size, seats, settings.games, settings.match_games)
    if shape.matches > MAX_MATCHES:
        raise UsageError(
            f"That is {shape.matches:,} matches, and the most is {MAX_MATCHES:,}; "
            "lower --games or raise --match-games."
        )
    return shape


def _table_size(wanted: int | None, field_size: int, rules: Rules) -> int:
    if field_size < 2:
        has = "only one" if field_size else "none"
        raise ArenaError(
            f"A tournament needs at least two bots, and this one has {has}; "
            "add more with `arena submit FILE` or `arena submit --samples`."
        )
    if wanted is None:
        return min(TABLE_SIZE, field_size, rules.max_players)
    if wanted > rules.max_players:
        raise UsageError(
            f"These rules seat at most {rules.max_players} players, not {wanted}; "
            f"lower --table-size, or add --rule max_players={wanted}."
        )
    if wanted > field_size:
        raise UsageError(
            f"A table of {wanted} needs {wanted} bots, and there are {field_size}; "
            "lower --table-size, or submit more."
        )
    return wanted


def _sound_submissions(
    field: Field, settings: Settings, sandboxed: bool, check: bool
) -> list[Submission]:
    examined = list(examine(field.to_submit, settings, sandboxed, check))
    if refusals := [found for found in examined if isinstance(found, RefusedError)]:
        raise RefusedError(
            f"{settings.file} lists {text.counted(len(refusals), 'broken bot')}, so nothing was "
            "stored; mend or remove what follows, or add --no-check to let a failing bot forfeit.",
            "\n".join(f"{refusal}\n{refusal.detail}".strip() for refusal in refusals),
        )
    return [found for found in examined if isinstance(found, Submission)]
