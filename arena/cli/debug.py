"""`debug`."""

from functools import partial
from pathlib import Path

import click

from arena import text
from arena.cli import options, output
from arena.perudo import words
from arena.workbench import sources
from arena.workbench.debug import InProcess, Replayed, choose_seat, differences, subject


@click.command()
@options.bot_argument("bot")
@options.game_argument
@click.option("--seat", metavar="N|NAME", help="Whose turns.  [default: those of the bot's name]")
@options.param_option("Change a param of the bot.")
@options.config_option
@options.setting_flags("start_time", "memory", "packages", "max_size")
@options.common
def debug(
    bot: str,
    game: str,
    seat: str | None,
    params: dict[str, float],
    config: Path | None,
    **flags: object,
) -> None:
    """Show a bot the turns of a past game, and see where it now plays otherwise.

    Python that you give by its path runs in this process, outside the sandbox, so breakpoint()
    works. Any other bot runs in the sandbox. GAME is an id, a file of games, which means its last,
    or FILE:ID.

    \b
    Example:
      arena debug mybot.py 17
      arena debug champion games.jsonl:17 --seat mybot
    """
    games = sources.match_up_to(game, options.database)
    wanted = games[-1]
    debugged = subject(bot, options.finder(options.bench_settings(config, flags)), params)
    chosen = choose_seat(wanted, debugged, bot, seat)
    own = isinstance(debugged, InProcess)
    if own:
        output.note("This bot runs in this process, with no sandbox and no limits.")
    if len(games) <= wanted.game:
        output.warn("The file lacks earlier games of this match, so the bot's history is shorter.")
    who = "your file" if own else debugged.name
    found = differences(debugged, games, chosen, partial(_show, who))
    output.say(
        f"Game {wanted.id}, seat {chosen} ({wanted.bots[chosen]}): "
        f"{found.differing} of {text.counted(found.turns, 'move')} differ from the record."
    )
    if games[:-1]:
        before = text.counted(len(games) - 1, "earlier game")
        output.say(f"It was first shown {before} of the match, in which {found.earlier} differ.")
    if found.failed:
        click.get_current_context().exit(1)


def _show(who: str, turn: Replayed) -> None:
    view = turn.view
    facing = f"after {words.told(view.bid)}" if view.bid else "to open"
    when, hand = words.round_name(view.round), " ".join(map(str, sorted(view.dice)))
    output.say(f"Game {turn.game.id}, {when}, holding {hand}, {facing}:")
    output.say(f"  the record has {words.told(turn.recorded) if turn.recorded else 'a forfeit'}")
    output.say(f"  {who} {f'plays {words.told(turn.move)}' if turn.move else turn.failure}")
    output.quote(turn.traceback)
