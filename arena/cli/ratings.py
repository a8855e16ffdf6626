"""`ratings` and `head-to-head`."""

from itertools import compress
from math import ceil, floor
from pathlib import Path

import click
from msgspec.structs import astuple

from arena import text
from arena.cli import options, output, sheets
from arena.cli.stages import print_stages
from arena.rating.estimate import PROVISIONAL_GAMES
from arena.results.choose import WhichLadder
from arena.results.leaderboard import HeadToHead, Leaderboard, Standing, Standings

_WIDEST_MATRIX = 12  # columns
_HEADER = (
    *("rank", "<bot", "stage", "strength", "ranks", "best"),
    *("mean\nplace", "win\nrate", "rating", "games", "faults"),
)
_STRENGTH = {"places": "finishes ahead of", "wins": "wins rather than"}


@click.command()
@options.competition
@options.format_option("csv")
@sheets.output_option()
@options.common
def ratings(number: int | None, ladder: WhichLadder, form: str, file: Path | None) -> None:
    """Print a tournament's rating table, or the ladder's.

    \b
    Example:
      arena ratings --output results.csv
    """
    print_ratings(options.read_leaderboard(number, ladder), sheets.form_of(form, file), file)


def print_ratings(board: Leaderboard, form: str, file: Path | None = None) -> None:
    table = board.standings
    if form == "json":
        output.print_json(table)
    elif form == "csv":
        sheets.write(Standing.__struct_fields__, map(astuple, table.bots), file)
        for remark in _remarks(table):
            output.note(remark)
    else:
        _print_table(board)


def _print_table(board: Leaderboard) -> None:
    table, games = board.standings, text.counted(board.standings.played_games, "game")
    output.say(f"{board.competition.title}: {board.rules_and_seats}, {games}")
    output.say()
    if table.stages:
        print_stages(table)
    hidden = {"mean\nplace" if table.stages else "stage"}  # Names need the room.
    hidden |= set() if any(bot.faults for bot in table.bots) else {"faults"}
    shown = [heading not in hidden for heading in _HEADER]
    rows = (list(compress(_row(bot), shown)) for bot in table.bots)
    output.print_table(list(compress(_HEADER, shown)), rows)
    output.say()
    output.paragraph(
        f"Strength is how often a bot {_STRENGTH[table.score]} an opponent. Its interval and the "
        "range of ranks are 95% sure. Best is the chance of being the strongest."
    )
    if board.competition.is_ladder:
        output.paragraph(
            "Bots have met different opponents, perhaps at tables of different sizes. Strength "
            "allows for that, and mean place and win rate do not."
        )
    if table.stages:
        output.paragraph("Later stages have stronger opponents, which only strength allows for.")
    if any(bot.provisional for bot in table.bots):
        output.paragraph(f"? marks a provisional rank, with fewer than {PROVISIONAL_GAMES} games.")
    for remark in _remarks(table):
        output.paragraph(remark)


def _row(bot: Standing) -> tuple[str | output.Name, ...]:
    name = output.Name(bot.name + f" v{bot.version}" * (bot.version > 1))
    if not bot.games:
        return ("?", name, str(bot.stage), *"-" * 6, "0", "0")
    strength = "-"
    if bot.strength is not None:
        low, high = floor(100 * (bot.strength_low or 0)), ceil(100 * (bot.strength_high or 0))
        strength = f"{bot.strength:.0%} {f'({low}-{high})':>7}"
    return (
        *(
            f"{bot.rank}{'?' * bot.provisional}",
            name,
            str(bot.stage),
            strength,
            bot.ranks,
            text.chance(bot.p_first),
        ),
        *(f"{bot.mean_place:.2f}", f"{bot.wins / bot.games:.1%}", f"{bot.rating:z.2f}"),
        *(str(bot.games), str(bot.faults)),
    )


def _remarks(table: Standings) -> list[str]:
    remarks = []
    if table.partial:
        remarks += [
            f"These ratings are partial: {table.played_games:,} of "
            f"{'at most ' * bool(table.stages)}{table.planned_games:,} games.",
            "The tournament was cancelled."
            if table.cancelled
            else f"If the run has stopped, finish it with {options.resume_command()}.",
        ]
    remarks += filter(None, (table.decided_by, table.verdict()))
    if table.complete and (more := table.first_place.more_games):
        remarks.append(f"To play them: `arena tournament --extend {more}`.")
    elif table.complete and table.stages and not (table.knockout or table.first_place.settled):
        remarks.append("`arena tournament --extend N` gives each finalist N more games.")
    if table.against:
        remarks.append(f"Every entrant played against {', '.join(table.against)}.")
    if table.rating_system != "trueskill":
        remarks.append(f"Rated by {table.rating_system}.")
    if table.disqualified:
        void = text.counted(table.void_games, "game")
        remarks.append(f"Disqualified, which makes {void} void: {', '.join(table.disqualified)}.")
    remarks += [f"{bot.name} is set aside. {bot.reason}" for bot in table.set_aside]
    if not table.sandboxed:
        remarks.append("Played without the sandbox.")
    if any(bot.faults for bot in table.bots):
        remarks.append("`arena logs BOT` explains a bot's faults.")
    if table.held:
        remarks.append(f"It is off the site until `arena publish --tournament {table.tournament}`.")
    if table.seed_hash:
        remarks.append(f"Seed: {table.seed}" if table.seed else f"Seed hash: {table.seed_hash}")
    return remarks


@click.command("head-to-head")
@options.competition
@options.format_option("csv")
@sheets.output_option()
@options.common
def head_to_head(number: int | None, ladder: WhichLadder, form: str, file: Path | None) -> None:
    """Show how often each bot finished ahead of each other.

    \b
    Example:
      arena head-to-head --format csv
    """
    matrix, form = options.read_leaderboard(number, ladder).head_to_head, sheets.form_of(form, file)
    if form == "json":
        output.print_json(matrix)
    elif form == "csv":
        every = range(len(matrix.bots))
        rows = ((matrix.bots[at], *(matrix.share(at, other) for other in every)) for at in every)
        sheets.write(("bot", *matrix.bots), rows, file, fixed=1)
    else:
        _print_matrix(matrix)


def _print_matrix(matrix: HeadToHead) -> None:
    shown = range(min(len(matrix.bots), _WIDEST_MATRIX))
    output.say("How often the row's bot finished ahead of the column's, in percent:")
    output.say()
    output.print_table(
        ("", "<bot", *(str(at + 1) for at in shown)),
        (
            (str(at + 1), output.Name(name), *(_percent(matrix.share(at, to)) for to in shown))
            for at, name in enumerate(matrix.bots)
        ),
    )
    if len(shown) < len(matrix.bots):
        output.note(f"Only the first {len(shown)} have a column; --format csv has them all.")
    for cycle in matrix.cycles:
        output.say()
        output.say(f"A cycle: {' beats '.join([*cycle, cycle[0]])}.")


def _percent(share: float | None) -> str:
    return "-" if share is None else f"{100 * share:.0f}"
