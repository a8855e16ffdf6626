"""Prints a tournament's stages, and draws its bracket."""

from collections.abc import Sequence

from rich.cells import cell_len, set_cell_size
from rich.text import Text
from rich.tree import Tree

from arena import text
from arena.cli import output
from arena.results.course import StageLine, TieLine, TieSide
from arena.results.leaderboard import Standings

_WIDEST_NAME = 28


def print_stages(table: Standings) -> None:
    output.print_table(
        ("stage", "<", "bots", "games"),
        ((str(one.number), one.name, str(len(one.bots)), _games(one)) for one in table.stages),
    )
    output.say()
    if rounds := [stage for stage in table.stages if stage.ties]:
        output.paragraph(f"Each bot has its seed before it, and its points after. {table.tie_rule}")
        output.say()
        for at in range(len(rounds[-1].ties)):
            output.print_drawing(_branch(rounds, at))
        output.say()


def _games(stage: StageLine) -> str:
    played = f"{stage.played_games:,}"
    return played + f" of {stage.planned_games:,}" * (stage.played_games < stage.planned_games)


def _branch(rounds: Sequence[StageLine], at: int) -> Tree:
    """Draw a tie of the last of these rounds, with the ties that led to it below."""
    *earlier, stage = rounds
    tie = stage.ties[at]
    width = min(max((cell_len(side.name) for side in tie.bots), default=0), _WIDEST_NAME)
    sides = (_side(side, width, tie, len(stage.ties) == 1) for side in tie.bots)
    branch = Tree(Text("\n".join([_heading(stage, tie), *sides])))
    if earlier:
        feeders = range(at * stage.feeders, (at + 1) * stage.feeders)
        branch.children += [_branch(earlier, feeder) for feeder in feeders]
    return branch


def _heading(stage: StageLine, tie: TieLine) -> str:
    if tie.bye:
        return f"{stage.name}: a bye"
    remark = tie.remark if tie.decided else f"{tie.played_games:,} played"
    return f"{stage.name}: games {tie.first_game} to {tie.last_game}" + f", {remark}" * bool(remark)


def _side(side: TieSide, width: int, tie: TieLine, is_final: bool) -> str:
    name = output.shortened(text.one_line(side.name), width)
    marks = ["wins" if is_final else "through"] * side.through + [
        "disqualified"
    ] * side.disqualified
    points = "" if tie.bye else f"{side.points:,}"
    return f"{side.seed:>3}  {set_cell_size(name, width)} {points:>5}  {', '.join(marks)}"
