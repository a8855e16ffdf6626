"""`compare`."""

from pathlib import Path
from time import monotonic
from typing import TYPE_CHECKING

import click
from click.core import ParameterSource

from arena import text
from arena.cli import options, output
from arena.errors import UsageError

if TYPE_CHECKING:
    from arena.formats.compare import StoppingRule
    from arena.workbench.compare import Comparison

_REPORT_SECONDS = 5
_VAGUE = 0.1  # An interval this wide says little of the size of a gap.
_VERDICTS = {
    "better": "{new} is better than {old}.",
    "worse": "{new} is worse than {old}.",
    "same": "{new} and {old} are the same, to within {margin:g} points.",
    "undecided": "It is undecided whether {new} is better than {old}; raise {limit}.",
}


@click.command()
@options.bot_argument("new")
@options.bot_argument("old")
@click.option("--field", metavar="A,B", multiple=True, help="Opponents for each in turn to face.")
@click.option(
    "--error",
    type=options.NumberRange(0.001, 20),
    default=5,
    metavar="PERCENT",
    show_default=True,
    help="The chance of a wrong verdict that you accept.",
)
@click.option(
    "--margin",
    type=options.NumberRange(0.1, 50),
    default=2,
    metavar="POINTS",
    show_default=True,
    help="Win rates this close count as the same.",
)
@click.option(
    "--max-games",
    type=click.IntRange(2),
    default=40_000,
    metavar="N",
    show_default=True,
    help="When to give up.",
)
@click.option(
    "--games",
    type=click.IntRange(2, 10**9),
    metavar="N",
    help="Play this many, with no early stop, to measure the gap.",
)
@options.param_option("Change a param of NEW.")
@options.setting_flags("match_games", "seed", "workers", seed="Fixes the dice.  [default: random]")
@options.save_option
@options.config_option
@options.rules_and_limits
@options.format_option()
@options.common
def compare(
    new: str,
    old: str,
    field: tuple[str, ...],
    error: float,
    margin: float,
    max_games: int,
    games: int | None,
    params: dict[str, float],
    save: Path | None,
    config: Path | None,
    form: str,
    **flags: object,
) -> None:
    """Find out whether NEW is better than OLD, in as few games as will do.

    They play each other, or with --field, take turns in the same seat on the same dice.

    \b
    Example:
      arena compare mybot.py mybot@1
      arena compare mybot.py odds --field reader,bluffer,honest
      arena compare mybot.py odds --games 2000
    """
    from arena.formats.compare import StoppingRule  # NumPy is slow to import.
    from arena.workbench.compare import Comparer

    source = click.get_current_context().get_parameter_source("max_games")
    if games and source is not ParameterSource.DEFAULT:
        raise UsageError("Give --games for a fixed run or --max-games for a limit, but not both.")
    settings = options.bench_settings(config, flags)
    opponents = [word.strip() for word in text.comma_separated(",".join(field))] if field else []
    bots = options.finder(settings).find_all([new, old, *opponents], params)
    rule = StoppingRule(error=error / 100, margin=margin / 100, max_games=max_games, games=games)
    comparer = Comparer(bots, settings, rule)
    so_far = _SoFar()
    try:
        with options.saving(save) as keep:
            found = comparer.run(options.machines(settings), so_far.show, keep)
    except KeyboardInterrupt as stop:
        stop.add_note(so_far.line)
        raise
    if form == "json":
        output.print_json(found)
    else:
        for line in in_words(found, bots[0].name, bots[1].name, rule):
            output.say(line)
    if comparer.first_faults:
        faults = found.faults
        output.warn(
            f"Faults cost NEW {text.counted(faults.new, 'game')}, OLD {faults.old:,} and the field "
            f"{faults.field:,}, so this is not a measure of play alone. The first of each bot:"
        )
    for _, fault in sorted(comparer.first_faults.items()):
        output.note(fault.message)
        output.quote(fault.detail, stderr=True)


def in_words(found: "Comparison", new: str, old: str, rule: "StoppingRule") -> list[str]:
    """Give the verdict, and then the figures behind it, as lines for a terminal."""
    limit = "--games" if rule.games else "--max-games"
    gap = f"{_points(found.difference)} points"
    if found.luck:
        won_by = _points(found.new_win_rate - found.old_win_rate)
        gap = f"{won_by} points, or {_points(found.difference)} without the luck of the dice"
    lines = [
        _VERDICTS[found.verdict].format(new=new, old=old, margin=100 * rule.margin, limit=limit),
        f"It won {found.new_win_rate:.1%} against {found.old_win_rate:.1%} in {found.games:,} "
        f"games: {gap} "
        f"({100 - 100 * rule.error:g}% sure of {_points(found.low)} to {_points(found.high)}).",
    ]
    if not rule.games and found.verdict in ("better", "worse") and found.high - found.low > _VAGUE:
        lines.append("That is too few games to say by how much. To measure the gap, use --games.")
    return lines


def _points(difference: float) -> str:
    return f"{100 * difference:+z.1f}"


class _SoFar:
    def __init__(self) -> None:
        self.line = ""
        self._said_at = monotonic()

    def show(self, found: "Comparison") -> None:
        self.line = (
            f"After {found.games:,} games: {_points(found.low)} to {_points(found.high)} points."
        )
        if monotonic() - self._said_at > _REPORT_SECONDS:
            self._said_at = monotonic()
            output.note(self.line)
