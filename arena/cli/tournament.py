"""`tournament`."""

from pathlib import Path

import click
from msgspec.structs import astuple

from arena import text
from arena.cli import options, output, ratings
from arena.cli.progress import duration, progress
from arena.errors import ArenaError, UsageError
from arena.execution.cluster.address import Tls
from arena.execution.worker_log import log_to
from arena.settings.model import Settings
from arena.store import bots as stored_bots
from arena.store import tournaments
from arena.store.database import Database
from arena.store.tournaments import Tournament
from arena.tournament import run, start
from arena.tournament.dry_run import estimate
from arena.tournament.venue import open_venue


@click.command()
@click.argument("file", required=False, type=options.PATH, metavar="[FILE.toml]")
@options.setting_flags("bots", "against")
@options.rules_and_limits
@options.setting_flags("table_size", "games", "match_games", "independent_deals")
@options.setting_flags("rating", "score", "seed", "name", "workers")
@options.cluster
@click.option("--resume", is_flag=True, help="Finish a tournament that was stopped.")
@click.option(
    "--extend",
    metavar="N",
    callback=options.checked_like("games"),
    help="Add N games a bot to a finished tournament.",
)
@options.tournament_option("the latest that can be resumed or extended")
@click.option("--dry-run", is_flag=True, help="Only show its size, and estimate its time.")
@click.option("--log", metavar="FILE", help="Append what the workers do to this file.")
@options.no_check_option
@options.format_option("csv")
@options.common
def tournament(
    file: Path | None,
    cluster: str | None,
    tls_ca_file: Path | None,
    tls_cert: Path | None,
    tls_key: Path | None,
    resume: bool,
    extend: int | None,
    dry_run: bool,
    number: int | None,
    log: str | None,
    no_check: bool,
    form: str,
    **flags: object,
) -> None:
    """Play a round-robin and print the rating table.

    A TOML file may hold the same settings as the flags. Flags win over the file.

    \b
    Example:
      arena tournament --table-size 2 --games 1000
      arena tournament contest.toml
    """
    _refuse_clashes(file, flags, resume, extend is not None, dry_run, number)
    settings = options.settings(file, flags)
    sandboxed = options.sandboxed()
    if dry_run:
        _dry_run(settings, sandboxed, not no_check, form)
        return
    if log:
        log_to(log)
    database = options.database(create=settings.listed is not None)
    tls = Tls(tls_ca_file, tls_cert, tls_key)
    with open_venue(cluster, tls, settings.workers, sandboxed, output.warn) as venue:
        if resume:
            chosen = start.unfinished(database, number, venue.preflight)
        elif extend:
            chosen = start.extend(database, number, extend, venue.preflight)
        else:
            draft = start.draft(_known(database), settings, sandboxed, not no_check, output.warn)
            venue.preflight([bot.program for bot in draft.field], settings.limits)
            chosen = start.start(database, draft, sandboxed, output.warn)
        _play(database, chosen, sandboxed, venue.open_workers)
    ratings.print_ratings(options.read_board(chosen.id, ladder=False), form)


def _refuse_clashes(
    file: Path | None,
    flags: dict[str, object],
    resume: bool,
    extend: bool,
    dry_run: bool,
    number: int | None,
) -> None:
    if resume + extend + dry_run > 1:
        raise UsageError("--resume, --extend and --dry-run don't go together", "keep one.")
    if not (resume or extend):
        if number is not None:
            raise UsageError(
                "--tournament goes with --resume or --extend", "add one, or leave it out."
            )
        return
    given = map(options.flag_for, options.given(flags))
    for extra in (*([file] if file else []), *given):
        if extra != "--workers":
            raise UsageError("A tournament goes on with the settings it had", f"leave out {extra}.")


def _known(database: Database | None) -> dict[str, stored_bots.Bot]:
    if database is None:
        return {}
    with database.read() as tx:
        return stored_bots.by_name(tx)


def _dry_run(settings: Settings, sandboxed: bool, check: bool, form: str) -> None:
    database = options.database_if_any()
    draft = start.draft(_known(database), settings, sandboxed, check, output.warn)
    found = estimate(
        draft,
        lambda digest: run.archive_in(options.database(), digest),
        settings.workers,
        sandboxed,
    )
    if form == "json":
        output.print_json(found)
    elif form == "csv":
        output.print_csv(found.__struct_fields__, [astuple(found)])
    else:
        output.say(
            f"{text.counted(found.bots, 'bot')} at {found.table_size} seats: "
            f"{found.games:,} games, {found.games_per_bot:,} for each, "
            f"in {found.matches:,} matches of {found.match_games}."
        )
        output.say(
            f"That takes about {duration(found.seconds)} here with "
            f"{text.counted(found.workers, 'worker')}, going by "
            f"{text.counted(found.trial_games, 'trial game')} with {found.trial_bots} of the bots."
        )


def _play(
    database: Database, chosen: Tournament, sandboxed: bool, workers: run.OpenWorkers
) -> None:
    with database.running(chosen.id):
        try:
            with database.read() as tx:
                field = tournaments.field_size(tx, chosen)
            output.note(
                f"Tournament {chosen.id}: {field} bots at {chosen.setup.table_size} seats, "
                f"{text.counted(chosen.games - chosen.played_games, 'game')} to play."
            )
            output.note(f"Seed hash: {chosen.seed_hash}")
            if not sandboxed:
                output.warn("The sandbox is off, so these bots can do all that you can.")
            with progress("Played", chosen.games, chosen.played_games) as show:
                run.play(database, chosen.id, sandboxed, workers, show)
        except (ArenaError, KeyboardInterrupt) as stop:
            stop.add_note(f"Go on from the finished matches with {options.resume_command()}.")
            raise
