"""From settings to a tournament that has passed its checks, and of which nothing is stored yet."""

from collections.abc import Callable
from itertools import cycle, islice

from msgspec import Struct
from msgspec.structs import replace

from arena import entries, seeds, text
from arena.errors import ArenaError, Remedy, UsageError
from arena.formats.fixed_opponents import FixedOpponents
from arena.formats.round_robin import RoundRobin
from arena.programs.submission import CannotBuildError, RefusedError, Submission
from arena.referee.seats import default_table_size, seatable
from arena.settings.model import Settings
from arena.store import bots, competitions
from arena.store.bots import Bot, Version
from arena.store.competitions import Setup
from arena.store.database import Database
from arena.tournament.field import Field, choose_field, numbered_versions
from arena.tournament.staging import staging_for

MAX_MATCHES = 5_000_000


class Draft(Struct, frozen=True, kw_only=True):
    name: str | None
    setup: Setup
    design: RoundRobin | FixedOpponents  # of its first stage, if it has stages
    seed: str
    held: bool
    field: list[Version | Submission]  # by their numbers in the schedule
    submissions: list[Submission]


def draft(
    database: Database | None,
    settings: Settings,
    sandboxed: bool,
    check: bool,
    warn: Callable[[str], None],
) -> Draft:
    """Pick the field and the design. With `check`, each listed file plays a trial."""
    known: dict[str, Bot] = {}
    versions: dict[str, Version] = {}
    is_final = False
    if database:
        with database.read() as tx:
            known, versions = bots.by_name(tx), numbered_versions(tx, settings)
            is_final = competitions.is_contest(tx)
    field = choose_field(settings, known, versions, is_final, warn)
    seats = table_size(settings, len(field.entrants))
    # Too few fixed opponents fill the table with copies of themselves.
    against = list(islice(cycle(field.against), max(len(field.against), seats - 1)))
    if staging := staging_for(settings, len(field.entrants), seats, warn):
        design: RoundRobin | FixedOpponents = staging.first_design()
        _refuse_excess(staging.most_games // staging.match_games)
    else:
        design = design_for(
            len(field.entrants), len(against), seats, settings.games, settings.match_games
        )
    submissions = _sound_submissions(
        field, replace(settings, table_size=seats), sandboxed, check, warn
    )
    by_name: dict[str, Version | Submission] = {new.name: new for new in submissions}
    by_name |= field.stored
    setup = Setup(
        rules=settings.game_rules,
        limits=settings.limits,
        table_size=seats,
        match_games=design.match_games,
        duplicate_deals=not settings.independent_deals,
        rating=settings.rating,
        score=settings.score,
        against=len(against),
        staging=staging,
    )
    return Draft(
        name=settings.name,
        setup=setup,
        design=design,
        seed=settings.seed or seeds.new_seed(),
        held=settings.hold,
        field=[by_name[name] for name in (*field.entrants, *against)],
        submissions=submissions,
    )


def design_for(
    entrants: int, against: int, seats: int, games: int, match_games: int | None
) -> RoundRobin | FixedOpponents:
    design = (
        FixedOpponents.sized(entrants, against, seats, games, match_games)
        if against
        else RoundRobin.sized(entrants, seats, games, match_games)
    )
    _refuse_excess(design.matches)
    return design


def _refuse_excess(matches: int) -> None:
    if matches > MAX_MATCHES:
        raise UsageError(
            f"That is {matches:,} matches, and the most is {MAX_MATCHES:,}",
            "ask for fewer games, or for more games in a match.",
        )


def table_size(settings: Settings, entrants: int) -> int:
    """Give the seats at a table for so many entrants. Raises if they can't fill one."""
    wanted, rules = settings.table_size, settings.game_rules
    if settings.against:
        if not entrants:
            raise ArenaError("There is no bot to play against those", Remedy.SUBMIT_BOTS)
        return seatable(wanted or min(len(settings.against) + 1, rules.max_players), rules)
    if entrants < 2:
        has = "only one" if entrants else "none"
        cause = f"A tournament needs at least two bots, and this one has {has}"
        raise ArenaError(cause, Remedy.SUBMIT_BOTS)
    if wanted is None:
        return min(default_table_size(rules), entrants)
    if seatable(wanted, rules) > entrants:
        cause = f"A table of {wanted} needs {wanted} bots, and there are {entrants}"
        raise UsageError(cause, "lower the table size, or submit more.")
    return wanted


def _sound_submissions(
    field: Field, settings: Settings, sandboxed: bool, check: bool, warn: Callable[[str], None]
) -> list[Submission]:
    examined = list(entries.examine(field.to_submit, settings, sandboxed, check, warn))
    for unbuilt in (found for found in examined if isinstance(found, CannotBuildError)):
        raise unbuilt
    if refusals := [found for found in examined if isinstance(found, RefusedError)]:
        broken = text.counted(len(refusals), "broken bot")
        raise RefusedError(
            f"{settings.file} lists {broken}, so nothing was stored",
            Remedy.SKIP_THE_TRIAL,
            detail="\n".join(f"{refusal}\n{refusal.detail}".strip() for refusal in refusals),
        )
    return [found for found in examined if isinstance(found, Submission)]
