"""`tune`."""

from collections.abc import Mapping
from pathlib import Path
from typing import TYPE_CHECKING

import click
from msgspec.structs import asdict

from arena import text
from arena.cli import options, output
from arena.cli.compare import in_words
from arena.cli.progress import progress
from arena.errors import UsageError
from arena.languages.python import RUNTIME as PYTHON
from arena.records import FaultReport

if TYPE_CHECKING:
    from arena.workbench.compare import Comparison
    from arena.workbench.tuning.tuner import Tuner


@click.command()
@options.bot_argument("bot")
@click.option(
    "--field",
    metavar="A,B",
    multiple=True,
    help="The other bots at its table.  [default: reader,bluffer,honest]",
)
@click.option(
    "--games",
    type=click.IntRange(100, 10**8),
    default=24_000,
    metavar="N",
    show_default=True,
    help="The most to play, for the search and its confirmation together.",
)
@options.param_option("Hold a param at this value, and search the others.")
@options.setting_flags("match_games", "seed", "workers", seed="Fixes the dice.  [default: random]")
@options.config_option
@options.rules_and_limits
@options.format_option()
@options.common
def tune(
    bot: str,
    field: tuple[str, ...],
    games: int,
    params: dict[str, float],
    config: Path | None,
    form: str,
    **flags: object,
) -> None:
    """Search for the best values of a bot's params, and confirm them on fresh deals.

    A Python bot declares each with arena.bot.param. If the search is stopped, the same command goes
    on with it.

    \b
    Example:
      arena tune mybot.py
      arena tune mybot.py --field champion --games 6000
    """
    from arena.workbench.tuning.tuner import Tuner, default_field  # NumPy is slow to import.

    settings = options.bench_settings(config, flags)
    opponents = text.comma_separated(",".join(field)) if field else default_field(settings)
    if not opponents:
        raise UsageError("--field names no bot", "name one or more, or leave it out.")
    bots = options.finder(settings).find_all([bot, *opponents], params)
    machines = options.machines(settings)
    tuner = Tuner(bots, settings, games, machines)
    _announce(tuner, [one.name for one in bots])
    try:
        with progress("Played", tuner.budget.search_games, tuner.played) as shown:
            values = tuner.search(shown.played)
        _warn_of_search(tuner)
        output.note(f"Confirming {_flags(values)} against the defaults, on fresh deals.")
        comparer = tuner.confirmation(values)
        with progress("Played", tuner.budget.confirmation_games) as shown:
            found = comparer.run(machines, lambda so_far: shown.played(so_far.games), None)
    except KeyboardInterrupt as stop:
        stop.add_note("Run the same command to go on.")
        raise
    if form == "json":
        output.print_json({"params": values, **asdict(found)})
    else:
        _print(tuner, values, found, python=bots[0].bot.program.entry == PYTHON.entry)
    if comparer.first_faults:
        faults = found.faults
        output.warn(
            f"In the confirmation, faults cost the new values {text.counted(faults.new, 'game')}, "
            f"the defaults {faults.old:,} and the field {faults.field:,}. The first of each:"
        )
    for _, fault in sorted(comparer.first_faults.items()):
        _show(fault)
    tuner.checkpoint.delete()


def _announce(tuner: "Tuner", names: list[str]) -> None:
    searched = text.listed([one.name for one in tuner.searched], 12)
    output.note(f"Searching {searched} against {text.listed(names[1:], 12)}.")
    if tuner.played:
        output.note(f"Going on after {tuner.played:,} games, from {tuner.checkpoint.path}.")
    elif tuner.checkpoint.has_others():
        output.note(
            f"This search starts afresh. What is unfinished in {tuner.checkpoint.path.parent} "
            "had other bots, other versions of them or other settings."
        )


def _warn_of_search(tuner: "Tuner") -> None:
    if own := tuner.saved.faults.get("own"):
        output.warn(
            f"Faults lost your bot {text.counted(own.count, 'game')} of the search. "
            f"The first came with {_flags(own.params)}:"
        )
        _show(own.first)
    if field := tuner.saved.faults.get("field"):
        output.warn(f"The field had {text.counted(field.count, 'fault')} in the search. The first:")
        _show(field.first)


def _print(tuner: "Tuner", values: Mapping[str, float], found: "Comparison", python: bool) -> None:
    rows = [(name, str(one.default), str(values[name])) for name, one in tuner.params.items()]
    output.print_table(("<param", "default", "found"), rows)
    for line in in_words(found, "the tuned bot", "the original", tuner.rule):
        output.say(line[0].upper() + line[1:])
    if found.verdict != "better":
        output.say("No gain is confirmed, so keep the defaults.")
        return
    output.say("Make these your bot's defaults:")
    for name, one in tuner.params.items():
        in_python = f'param("{name}", {values[name]}, {one.lowest}, {one.highest})'
        output.say(f"  {in_python}" if python else f"  {name} = {values[name]}")


def _flags(values: Mapping[str, float]) -> str:
    return " ".join(f"--param {name}={value}" for name, value in values.items())


def _show(fault: FaultReport) -> None:
    output.note(fault.message)
    output.quote(fault.detail, stderr=True)
