"""`tournament`."""

from pathlib import Path

import click

from arena import text
from arena.cli import options, output, results
from arena.cli.progress import progress
from arena.errors import ArenaError, UsageError
from arena.store import tournaments
from arena.store.database import Database
from arena.store.tournaments import Tournament
from arena.tournament import run, start
from arena.tournament.cluster.address import Tls
from arena.tournament.settings import with_flags
from arena.tournament.settings_file import read_settings
from arena.tournament.venue import open_venue
from arena.tournament.worker_log import log_to


@click.command()
@click.argument("file", required=False, type=options.PATH, metavar="[FILE.toml]")
@click.option("--bots", metavar="A,B", multiple=True, help="Who plays.  [default: all active]")
@options.rules_and_limits
@click.option("--table-size", metavar="K", help="Seats at a table.  [default: 4, or all the bots]")
@click.option("--games", metavar="N", help="The least that each bot plays.  [default: 400]")
@click.option("--match-games", metavar="N", help="Games in a match.  [default: 10 at most]")
@click.option(
    "--independent-deals/--duplicate-deals",
    default=None,
    help="Fresh dice for every match, or the same for each rotation of a table.",
)
@click.option("--seed", metavar="S", help="Fixes the schedule and the dice.  [default: secret]")
@click.option("--name", help="A title for the tournament.")
@click.option("--workers", metavar="W", help="Matches played at once.  [default: one a core]")
@click.option("--cluster", metavar="ADDRESS", help="Play on the Dask scheduler at this address.")
@click.option("--tls-ca-file", type=options.PATH, help="The cluster's certificate authority.")
@click.option("--tls-cert", type=options.PATH, help="Your certificate for the cluster.")
@click.option("--tls-key", type=options.PATH, help="That certificate's key.")
@click.option("--resume", is_flag=True, help="Finish a tournament that was stopped.")
@options.tournament_option("with --resume, the latest unfinished")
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
    number: int | None,
    log: str | None,
    no_check: bool,
    form: str,
    bots: tuple[str, ...],
    **flags: object,
) -> None:
    """Play a round-robin and print the rating table.

    A TOML file may hold the same settings as the flags. Flags win over the file.

    \b
    Example:
      arena tournament --table-size 2 --games 1000
      arena tournament contest.toml
    """
    flags["bots"] = ",".join(bots) if bots else None
    if resume:
        _refuse_changes(file, flags)
    elif number is not None:
        raise UsageError("--tournament goes with --resume; add that, or leave it out.")
    settings = with_flags(read_settings(file), flags)
    sandboxed = options.sandboxed()
    if log:
        log_to(log)
    database = options.database(create=settings.listed is not None)
    tls = Tls(tls_ca_file, tls_cert, tls_key)
    with open_venue(cluster, tls, settings.workers, sandboxed, output.warn) as venue:
        if resume:
            chosen = start.unfinished(database, number, venue.preflight)
        else:
            chosen = start.start(
                database, settings, sandboxed, not no_check, venue.preflight, output.warn
            )
        _play(database, chosen, sandboxed, venue.open_workers)
    results.print_ratings(database, chosen.id, form)


def _refuse_changes(file: Path | None, flags: dict[str, object]) -> None:
    given = [
        f"--{key.replace('_', '-')}" for key, value in flags.items() if value not in (None, ())
    ]
    for extra in (*([file] if file else []), *given):
        if extra != "--workers":
            raise UsageError(f"A tournament resumes with the settings it had; leave out {extra}.")


def _play(
    database: Database, chosen: Tournament, sandboxed: bool, workers: run.OpenWorkers
) -> None:
    with database.running(chosen.id):
        try:
            with database.read() as tx:
                field = len(tournaments.entrants_of(tx, chosen.id))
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
