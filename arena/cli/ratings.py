"""`ratings` and `head-to-head`."""

import click
from msgspec.structs import astuple

from arena import text
from arena.cli import options, output
from arena.contest.board import Board
from arena.tournament.standings import Standings
from arena.tournament.table import HeadToHead, Standing

_WIDEST_MATRIX = 12  # columns


@click.command()
@options.board
@options.format_option("csv")
@options.common
def ratings(number: int | None, ladder: bool, form: str) -> None:
    """Print a tournament's rating table, or the ladder's.

    \b
    Example:
      arena ratings --format csv > results.csv
    """
    print_ratings(options.read_board(number, ladder), form)


def print_ratings(board: Board, form: str) -> None:
    table = board.standings
    if form == "json":
        output.print_json(table)
    elif form == "csv":
        output.print_csv(Standing.__struct_fields__, map(astuple, table.bots))
        for remark in _remarks(table):
            output.note(remark)
    else:
        _print_table(board)


def _print_table(board: Board) -> None:
    table = board.standings
    output.say(f"{board.title}: {board.conditions}, {text.counted(table.played_games, 'game')}")
    output.say()
    output.print_table(
        ("rank", "<bot", "version", "rating", "mu", "sigma", "games", "win rate", "faults"),
        (
            (
                *(str(bot.rank), output.Name(bot.name), str(bot.version)),
                *(f"{value:.2f}" for value in (bot.rating, bot.mu, bot.sigma)),
                *(str(bot.games), f"{bot.wins / bot.games:.1%}" if bot.games else "-"),
                str(bot.faults),
            )
            for bot in table.bots
        ),
    )
    output.say()
    output.print_table(
        ("rank", "<bot", "win rate, 95%", "ranks, 95%", "strongest"),
        (
            (
                *(str(bot.rank), output.Name(bot.name)),
                f"{bot.win_rate_low:.1%} to {bot.win_rate_high:5.1%}",
                *(bot.ranks, text.chance(bot.p_first)),
            )
            for bot in table.bots
        ),
    )
    output.say()
    for remark in _remarks(table):
        output.paragraph(remark)


def _remarks(table: Standings) -> list[str]:
    remarks = []
    if table.played_games < table.planned_games:
        remarks += [
            f"These ratings are partial: {table.played_games:,} of {table.planned_games:,} games.",
            f"If the run has stopped, finish it with {options.resume_command()}.",
        ]
    if verdict := table.first_place.sentence():
        remarks.append(verdict)
    if table.complete and (more := table.first_place.more_games):
        remarks.append(f"To play them: `arena tournament --extend {more}`.")
    if table.against:
        remarks.append(f"Every entrant played against {', '.join(table.against)}.")
    if table.rating_system != "trueskill":
        remarks.append(f"Rated by {table.rating_system}.")
    if table.disqualified:
        remarks.append(f"Disqualified, with all their games: {', '.join(table.disqualified)}.")
    if not table.sandboxed:
        remarks.append("Played without the sandbox.")
    if any(bot.faults for bot in table.bots):
        remarks.append("`arena logs BOT` explains a bot's faults.")
    if table.seed_hash:
        remarks.append(f"Seed: {table.seed}" if table.seed else f"Seed hash: {table.seed_hash}")
    return remarks


@click.command("head-to-head")
@options.board
@options.format_option("csv")
@options.common
def head_to_head(number: int | None, ladder: bool, form: str) -> None:
    """Show how often each bot finished ahead of each other.

    \b
    Example:
      arena head-to-head --format csv
    """
    matrix = options.read_board(number, ladder).head_to_head
    if form == "json":
        output.print_json(matrix)
    elif form == "csv":
        rows = zip(matrix.bots, matrix.shares(), strict=True)
        output.print_csv(("bot", *matrix.bots), ((name, *shares) for name, shares in rows))
    else:
        _print_matrix(matrix)


def _print_matrix(matrix: HeadToHead) -> None:
    shown = range(min(len(matrix.bots), _WIDEST_MATRIX))
    shares = matrix.shares()
    output.say("How often the row's bot finished ahead of the column's, in percent:")
    output.say()
    output.print_table(
        ("", "<bot", *(str(at + 1) for at in shown)),
        (
            (str(at + 1), output.Name(name), *(_percent(shares[at][other]) for other in shown))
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
