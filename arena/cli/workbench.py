"""`new`, `check`, `debug` and `stats`."""

import shlex
from pathlib import Path

import click

from arena import entries, text
from arena.cli import options, output
from arena.errors import UsageError
from arena.languages.registry import LANGUAGES
from arena.perudo import words
from arena.programs import starters
from arena.referee.runner import BotRunner
from arena.referee.trial import POSITIONS
from arena.results.choose import WhichLadder, named
from arena.sandbox.process import MB
from arena.workbench import sandbox_warnings, sources
from arena.workbench.debug import Replayed, choose_seat, differences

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
@options.config_option
@options.setting_flags("table_size")
@options.rules_and_limits
@options.common
def check(bot: str, config: Path | None, **flags: object) -> None:
    """Give a bot the trial that `submit` gives it, and store nothing.

    \b
    Example:
      arena check mybot.py --config contest.toml
    """
    settings, sandboxed = options.bench_settings(config, flags), options.sandboxed()
    found = options.finder(settings).find(bot).bot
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


@click.command()
@options.bot_argument("bot")
@click.argument("file", required=False)
@options.competition_of_bot
@options.format_option()
@options.common
def stats(bot: str, file: str | None, number: int | None, ladder: WhichLadder, form: str) -> None:
    """Show how a bot plays, beside its opponents, from a tournament or a FILE of games.

    \b
    Example:
      arena stats mybot
      arena stats mybot games.jsonl
    """
    if file and (ladder or number is not None):
        raise UsageError("--tournament and --ladder are for the database", "leave them out.")
    if file:
        found = sources.stats_in_file(bot, file)
    else:
        with options.database().read() as tx:
            found = sources.stats_in_database(tx, bot, named(tx, number, ladder))
    if form == "json":
        output.print_json(found)
        return
    output.say(f"{found.name}, over {text.counted(found.bot.games, 'game')}")
    output.say()
    output.print_table(("<", "this bot", "its opponents"), found.figures())
    if found.costliest_calls:
        output.say()
        output.say("Its costliest wrong dudos:")
    source = f"{file}:" if file else ""
    for call in found.costliest_calls:
        output.say(
            f"  {words.bid(call.quantity, call.face)}, {words.odds(call.chance)} likely, with "
            f"{call.dice} left: {words.round_name(call.round)} "
            f"of `arena replay {source}{call.game}`"
        )
