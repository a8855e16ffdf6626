"""`debug`."""

from pathlib import Path

import click

from arena import text
from arena.cli import options, output
from arena.perudo import words
from arena.workbench import sources
from arena.workbench.debug import Replayed, choose_seat, differences


@click.command()
@click.argument("path", metavar="BOT.py", type=click.Path(exists=True, path_type=Path))
@options.game_argument
@click.option(
    "--seat", metavar="N|NAME", help="Whose turns.  [default: the bot of the file's name]"
)
@options.common
def debug(path: Path, game: str, seat: str | None) -> None:
    """Show your file the turns of a past game, and see where it now plays otherwise.

    The file runs in this process, outside the sandbox, so breakpoint() works. GAME is an id, a file
    of games, which means its last, or FILE:ID.

    \b
    Example:
      arena debug mybot.py 17
      arena debug mybot.py games.jsonl:17 --seat 2
    """
    games = sources.match_up_to(game, options.database)
    wanted = games[-1]
    chosen = choose_seat(wanted, path, seat)
    output.note("A bot that is debugged runs in this process, with no sandbox and no limits.")
    if len(games) <= wanted.game:
        output.warn("The file lacks earlier games of this match, so the bot's history is shorter.")
    found = differences(path, games, chosen, _show)
    output.say(
        f"Game {wanted.id}, seat {chosen} ({wanted.bots[chosen]}): "
        f"{found.differing} of {text.counted(found.turns, 'move')} differ from the record."
    )
    if games[:-1]:
        before = text.counted(len(games) - 1, "earlier game")
        output.say(f"It was first shown {before} of the match, in which {found.earlier} differ.")
    if found.failed:
        click.get_current_context().exit(1)


def _show(turn: Replayed) -> None:
    view = turn.view
    facing = f"after {words.told(view.bid)}" if view.bid else "to open"
    when, hand = words.round_name(view.round), " ".join(map(str, sorted(view.dice)))
    output.say(f"Game {turn.game.id}, {when}, holding {hand}, {facing}:")
    output.say(f"  the record has {words.told(turn.recorded) if turn.recorded else 'a forfeit'}")
    output.say(f"  your file {f'plays {words.told(turn.move)}' if turn.move else turn.failure}")
    output.quote(turn.traceback)
