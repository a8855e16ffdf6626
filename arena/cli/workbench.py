"""`new` and `check`."""

import shlex
from pathlib import Path

import click

from arena import entries, text
from arena.cli import options, output
from arena.languages.registry import LANGUAGES
from arena.programs import starters
from arena.referee.runner import BotRunner
from arena.referee.trial import POSITIONS
from arena.sandbox.process import MB
from arena.workbench import sandbox_warnings

_CLOSE_TO_A_LIMIT = 0.5


@click.command()
@click.argument("name")
@click.option(
    "--language",
    type=click.Choice(list(LANGUAGES), case_sensitive=False),
    help="[default: by NAME's extension, or python]",
)
@options.common
def new(name: str, language: str | None) -> None:
    """Write a short bot that plays as it stands.

    \b
    Example:
      arena new mybot
      arena new mybot --language java
    """
    path = starters.write_new(name, language)
    output.say(f"Wrote {path}. Next, watch it play:")
    output.say(f"  arena play {shlex.quote(str(path))} odds")


@click.command()
@options.bot_argument("bot")
@options.param_option("Change one of its params.")
@options.config_option
@options.setting_flags("table_size")
@options.rules_and_limits
@options.common
def check(bot: str, params: dict[str, float], config: Path | None, **flags: object) -> None:
    """Give a bot the trial that `submit` gives it, and store nothing.

    \b
    Example:
      arena check mybot.py --config contest.toml
    """
    settings, sandboxed = options.bench_settings(config, flags), options.sandboxed()
    found = options.finder(settings).find_all([bot], params)[0].bot
    refusable = () if sandboxed else sandbox_warnings.find(found, settings.packages)
    for warning in (*found.warnings, *refusable):
        output.warn(warning)
    with BotRunner(settings.limits, sandboxed) as runner:
        trial = entries.try_out(found, settings, runner)
    met = text.listed([one for one in POSITIONS if one in trial.positions], len(POSITIONS))
    sizes = text.listed([str(size) for size in sorted(trial.table_sizes)])
    output.say(
        f"{found.name} passes: {text.counted(trial.moves, 'move')} in {trial.games} games "
        f"at tables of {sizes}."
    )
    output.say(f"It met {met}.")
    if trial.cut_short:
        output.warn("It thinks for so long that its trial left out some endgames.")
    longest_move = settings.move_time + settings.time_bank
    uses = (
        ("slowest move", 1000 * trial.slowest_seconds, 1000 * longest_move, "ms"),
        ("start", 1000 * trial.start_seconds, 1000 * settings.start_time, "ms"),
        ("memory", trial.peak_bytes / MB, settings.memory, "MB"),
    )
    output.print_table(
        ("<", "used", "limit"),
        ((what, f"{used:,.1f} {unit}", f"{limit:,g} {unit}") for what, used, limit, unit in uses),
    )
    for what, used, limit, _ in uses:
        if used > _CLOSE_TO_A_LIMIT * limit:
            output.warn(f"Its {what} took over half the limit, and a longer game may take more.")
