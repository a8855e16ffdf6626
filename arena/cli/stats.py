"""`stats` and `review`, which study how a bot played."""

import shlex

import click

from arena import text
from arena.analysis.review.findings import Review
from arena.cli import options, output
from arena.errors import UsageError
from arena.perudo import words
from arena.results.choose import WhichLadder, named
from arena.workbench import studies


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
    _require_one_source(file, number, ladder)
    if file:
        found = studies.stats_in_file(bot, file)
    else:
        with options.database().read() as tx:
            found = studies.stats_in_database(tx, bot, named(tx, number, ladder))
    if form == "json":
        output.print_json(found)
        return
    output.say(f"{found.name}, over {text.counted(found.bot.games, 'game')}")
    output.say()
    output.print_table(("<", "this bot", "its opponents"), found.figures())
    if found.costliest_calls:
        output.say()
        output.say("Its costliest wrong dudos:")
    for call in found.costliest_calls:
        output.say(
            f"  {words.bid(call.quantity, call.face)}, {words.odds(call.chance)} likely, with "
            f"{call.dice} left: {words.round_name(call.round)} "
            f"of {_replay_command(file, call.game)}"
        )


@click.command()
@options.bot_argument("bot")
@click.argument("file", required=False)
@options.competition_of_bot
@click.option(
    "--worst",
    type=click.IntRange(0, 1000),
    default=5,
    metavar="N",
    show_default=True,
    help="How many of the costliest moves to list.",
)
@click.option("--games", type=click.IntRange(1, 10**9), metavar="N", help="Only its latest games.")
@options.format_option()
@options.common
def review(
    bot: str,
    file: str | None,
    number: int | None,
    ladder: WhichLadder,
    worst: int,
    games: int | None,
    form: str,
) -> None:
    """Price a bot's moves in chance of winning, from a tournament or a FILE of games.

    Each move is judged by what its player could know, and never by the hidden dice.

    \b
    Example:
      arena review mybot
      arena review mybot games.jsonl --worst 20
    """
    _require_one_source(file, number, ladder)
    if file:
        found = studies.review_in_file(bot, file, worst, games)
    else:
        with options.database().read() as tx:
            found = studies.review_in_database(tx, bot, named(tx, number, ladder), worst, games)
    if form == "json":
        output.print_json(found)
    else:
        _print_review(found, file)
    for caveat in found.caveats:
        output.warn(caveat)


def _print_review(found: Review, file: str | None) -> None:
    output.say(found.name)
    output.paragraph(found.headline)
    if found.forfeits:
        output.say(f"That leaves out its {text.counted(found.forfeits, 'forfeit')}.")
    if found.by_kind:
        output.say()
        output.say("Where the cost lies:")
        output.print_table(*found.table())
    if found.worst:
        output.say()
        output.say("Its costliest moves:")
    for move in found.worst:
        output.say()
        when = words.round_name(move.round)
        output.say(f"{move.price}, in {when} of {_replay_command(file, move.game)}")
        output.paragraph(f"{move.position}. {move.reason}", indent=2)


def _require_one_source(file: str | None, number: int | None, ladder: WhichLadder) -> None:
    if file and (ladder or number is not None):
        raise UsageError("--tournament and --ladder are for the database", "leave them out.")


def _replay_command(file: str | None, game: int) -> str:
    return f"`arena replay {shlex.quote(f'{file}:{game}') if file else game}`"
