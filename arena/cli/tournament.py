"""`tournament`, `cancel` and `publish`."""

import contextlib
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import click
from msgspec.structs import astuple

from arena import text
from arena.cli import options, output, ratings, sheets
from arena.cli.progress import Progress, duration, progress
from arena.errors import ArenaError, UsageError
from arena.execution.worker_log import log_to
from arena.settings.model import Settings
from arena.store.competitions import Competition
from arena.tournament import join, run, start
from arena.tournament.draft import draft
from arena.tournament.dry_run import dry_run

_which = click.option(
    "--tournament", "number", type=text.parse_id, metavar="ID", required=True, help="Which one."
)


@click.command()
@click.argument("file", required=False, type=options.PATH, metavar="[FILE.toml]")
@options.setting_flags("bots", "against")
@options.rules_and_limits
@options.setting_flags("table_size", "games", "match_games", "independent_deals")
@options.setting_flags("stages", "knockout", "tie_games")
@options.setting_flags("rating", "score", "seed", "hold", "name", "workers")
@options.cluster
@click.option("--resume", is_flag=True, help="Finish a tournament that was stopped.")
@click.option(
    "--extend",
    metavar="N",
    callback=options.checked_like("games"),
    help="Add N games a bot to a finished tournament.",
)
@click.option(
    "--join",
    "joins",
    is_flag=True,
    help="Let late and mended bots, or those in --bots, into one against fixed opponents.",
)
@options.tournament_option("the latest that can be resumed, extended or joined")
@click.option("--dry-run", "dry", is_flag=True, help="Only show its size, and estimate its time.")
@options.log_option
@options.no_check_option
@options.format_option("csv")
@options.common
def tournament(
    file: Path | None,
    resume: bool,
    extend: int | None,
    joins: bool,
    dry: bool,
    number: int | None,
    log: str | None,
    no_check: bool,
    form: str,
    **flags: object,
) -> None:
    """Play a round-robin, stages or a bracket, and print the rating table.

    A TOML file may hold the same settings as the flags. Flags win over the file.

    \b
    Example:
      arena tournament --table-size 2 --games 1000
      arena tournament --stages auto
      arena tournament contest.toml
    """
    modes = {"--resume": resume, "--extend": extend, "--join": joins, "--dry-run": dry}
    _refuse_clashes(file, flags, [flag for flag, given in modes.items() if given], number)
    settings = options.settings(file, flags)
    if dry:
        _dry_run(settings, not no_check, form)
        return
    machines = options.machines(settings)
    if log:
        log_to(log)
    database = options.database(create=settings.listed is not None)
    if resume:
        ready = start.resume(database, number)
    elif extend:
        ready = start.extend(database, number, extend)
    elif joins:
        ready = join.join(database, number, settings.bots, output.note, output.warn)
    else:
        drafted = draft(database, settings, machines.sandboxed, not no_check, output.warn)
        ready = start.new(database, drafted, machines.sandboxed, output.warn)
    played = run.play(database, ready, machines, partial(_watching, machines.sandboxed))
    ratings.print_ratings(options.read_leaderboard(played.number, ladder=False), form)


@click.command()
@_which
@options.common
def cancel(number: int) -> None:
    """Give up an unfinished tournament, even one that is running. Its games stay.

    \b
    Example:
      arena cancel --tournament 2
    """
    found = start.cancel(options.database(), number)
    played = f"{found.played_games:,}"
    if found.cancelled:
        output.say(f"{found.title} is cancelled, after {played} of {found.games:,} games.")
    else:
        output.say(f"The rest is cancelled, so {found.label} is finished with {played} games.")


@click.command()
@_which
@options.common
def publish(number: int) -> None:
    """Put a held tournament on the site, with its seed once it is finished.

    \b
    Example:
      arena publish --tournament 2
    """
    found = start.publish(options.database(), number)
    output.say(f"{found.title} is {'now' if found.held else 'already'} public.")


def _refuse_clashes(
    file: Path | None, flags: dict[str, object], modes: list[str], number: int | None
) -> None:
    if len(modes) > 1:
        raise UsageError(f"{text.listed(modes)} don't go together", "keep one.")
    if modes in ([], ["--dry-run"]):
        if number is not None:
            hint = "add one, or leave it out."
            raise UsageError("--tournament goes with --resume, --extend or --join", hint)
        return
    allowed = ["--workers", *["--bots"] * ("--join" in modes)]
    for extra in (*([file] if file else []), *map(options.flag_for, options.given(flags))):
        if extra not in allowed:
            raise UsageError("A tournament goes on with the settings it had", f"leave out {extra}.")


def _dry_run(settings: Settings, check: bool, form: str) -> None:
    database, sandboxed = options.database_if_any(), options.sandboxed()
    drafted = draft(database, settings, sandboxed, check, output.warn)
    found = dry_run(database, drafted, settings.workers, sandboxed)
    if form == "json":
        output.print_json(found)
    elif form == "csv":
        sheets.write(found.__struct_fields__, [astuple(found)])
    else:
        most, each = ("up to ", "on average") if drafted.setup.staging else ("", "for each")
        output.say(
            f"{text.counted(found.bots, 'bot')} at {found.table_size} seats: "
            f"{most}{found.games:,} games, {found.games_per_bot:,} {each}, "
            f"in {found.matches:,} matches of {found.match_games}."
        )
        output.say(
            f"That takes about {duration(found.seconds)} here with "
            f"{text.counted(found.workers, 'worker')}, going by "
            f"{text.counted(found.trial_games, 'trial game')} with {found.trial_bots} of the bots."
        )


@contextlib.contextmanager
def _watching(sandboxed: bool, begun: Competition, bots: int) -> Iterator[Progress]:
    try:
        output.note(
            f"Tournament {begun.number}: {bots} bots at {begun.setup.table_size} seats, "
            f"{'up to ' * (bool(begun.stages) and not begun.is_being_extended)}"
            f"{text.counted(begun.games - begun.played_games, 'game')} to play."
        )
        output.note(f"Seed hash: {begun.seed_hash}")
        if not sandboxed:
            output.warn("The sandbox is off, so these bots can do all that you can.")
        with progress("Played", begun.games, begun.played_games) as shown:
            yield shown
    except run.CancelledError:
        raise
    except (ArenaError, KeyboardInterrupt) as stop:
        stop.add_note(
            f"Go on from the finished matches with {options.resume_command()}, "
            f"or give it up with `arena cancel --tournament {begun.number}`."
        )
        raise
