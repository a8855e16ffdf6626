"""`stats`."""

import click

from arena import text
from arena.cli import options, output
from arena.errors import UsageError
from arena.perudo import words
from arena.results.choose import WhichLadder, named
from arena.workbench import sources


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
