"""Gathers the commands, and turns each error into a sentence and an exit status."""

import contextlib
import errno
import sys
from collections.abc import Iterator
from typing import Any

import click

from arena import __version__, signals
from arena.cli import (
    INTERRUPTED,
    backup,
    bots,
    collusion,
    compare,
    contest,
    debug,
    doctor,
    entrants,
    games,
    grades,
    moderation,
    output,
    play,
    prune,
    ratings,
    results,
    roster,
    seasons,
    sources,
    stats,
    tournament,
    tune,
    workbench,
)
from arena.cli.options import common
from arena.errors import ArenaError, UsageError


class _Arena(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(self.commands)  # in the order of use

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        with _exit_if_interrupted(ctx):
            return super().parse_args(ctx, args)

    def invoke(self, ctx: click.Context) -> Any:
        try:
            with _exit_if_interrupted(ctx):
                output.prepare()
                super().invoke(ctx)
                sys.stdout.flush()
        except ArenaError as error:
            output.error(error)
            ctx.exit(2 if isinstance(error, UsageError) else 1)
        except OSError as error:
            if error.errno != errno.EPIPE:  # which only means that `head` has seen enough
                where = f"{error.filename}: " if error.filename else ""
                output.error(ArenaError(f"{where}{error.strerror or error}."))
            _settle_output()
            ctx.exit(1)


@contextlib.contextmanager
def _exit_if_interrupted(ctx: click.Context) -> Iterator[None]:
    """Exit with 130 on an interrupt, to which click would give the status of a failure."""
    try:
        with signals.unwrapped():
            yield
    except KeyboardInterrupt as stop:
        output.note(" ".join(["Interrupted.", *getattr(stop, "__notes__", ())]))
        ctx.exit(INTERRUPTED)


def _settle_output() -> None:
    """Drop output that can't be written, or Python would complain of it again at exit."""
    try:
        sys.stdout.flush()
    except OSError:
        with contextlib.suppress(OSError):
            sys.stdout.close()


@click.group(cls=_Arena, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(__version__, prog_name="arena")
@common
def arena() -> None:
    """Sandboxed tournaments for bots that play Perudo (Liar's Dice).

    \b
    Example:
      arena submit --samples mybot.py
      arena tournament
    """


for _command in (
    *(bots.submit, bots.bots, bots.retire),
    *(
        tournament.tournament,
        tournament.cancel,
        tournament.publish,
        ratings.ratings,
        ratings.head_to_head,
        results.tournaments,
        seasons.seasons,
    ),
    *(games.games, games.replay, games.logs, games.export),
    *(results.verify, collusion.collusion, results.disqualify, doctor.doctor),
    *(workbench.new, workbench.check, play.play, compare.compare, tune.tune, debug.debug),
    *(stats.stats, stats.review),
    *(contest.serve, contest.ladder, contest.report, backup.backup),
    *(entrants.token, roster.roster, roster.import_, entrants.uploads),
    *(grades.grades, grades.feedback, sources.sources),
    *(moderation.rename, moderation.mute, moderation.erase, prune.prune),
):
    arena.add_command(_command)
