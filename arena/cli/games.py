"""`games`, `replay`, `logs` and `export`."""

import sys
from itertools import islice

import click

from arena import text
from arena.cli import options, output, story
from arena.contest import lookup
from arena.errors import UsageError
from arena.perudo.moves import ForfeitEnd
from arena.records import GameRecord
from arena.results.choose import WhichLadder, choose, named
from arena.results.history import History
from arena.sandbox.process import MB
from arena.workbench import sources

_match_option = click.option("--match", type=text.parse_id, metavar="N", help="Only this match.")
_SHOWN_IN_LOGS = 3


@click.command()
@options.competition
@click.option("--bot", metavar="NAME", help="Only games that this bot sat in.")
@click.option("--won/--lost", default=None, help="Only those that it won, or lost.")
@click.option("--faults", is_flag=True, help="Only games with a fault (its own, with --bot).")
@_match_option
@click.option("--limit", type=text.parse_id, metavar="N", default=20, help="How many to show.")
@options.common
def games(
    number: int | None,
    ladder: WhichLadder,
    bot: str | None,
    won: bool | None,
    faults: bool,
    match: int | None,
    limit: int,
) -> None:
    """Find games to replay.

    \b
    Example:
      arena games --bot mybot --lost
    """
    if won is not None and bot is None:
        raise UsageError("--won and --lost are about one bot", "add --bot NAME.")
    with options.database().read() as tx:
        chosen = choose(tx, number, ladder, entered_by=bot)
        records = History(tx).records(chosen, bot=bot, match=match, with_faults=faults, won=won)
        found = list(islice(records, limit + 1))
    if not found:
        output.note("No game fits that.")
        return
    header = ("game", "match", "rounds", "<faults", "<bots, the winner first")
    output.print_table(header, map(_game_row, found[:limit]))
    more = "There are more; raise --limit. " if len(found) > limit else ""
    output.note(f"{more}`arena replay {found[0].id}` shows one.")


def _game_row(record: GameRecord) -> tuple[str | output.Name, ...]:
    kinds = {one.end.fault for one in record.rounds if isinstance(one.end, ForfeitEnd)}
    by_place = [name for _, name in sorted(zip(record.places, record.bots, strict=False))]
    return (
        *map(str, (record.id, record.match, len(record.rounds))),
        ", ".join(sorted(kinds)) or "-",
        output.Name(", ".join(by_place)),
    )


@click.command()
@options.game_argument
@options.common
def replay(game: str) -> None:
    """Show one game, round by round.

    GAME is an id, a file of games, which means its last, or FILE:ID.

    \b
    Example:
      arena replay 17
      arena replay games.jsonl:17
    """
    match = sources.match_up_to(game, options.database)
    story.tell(match, sources.competition_of(game, options.database))


@click.command()
@click.argument("bot")
@options.competition_of_bot
@_match_option
@click.option("--all", "everything", is_flag=True, help="Show every fault and all output.")
@options.common
def logs(
    bot: str, number: int | None, ladder: WhichLadder, match: int | None, everything: bool
) -> None:
    """Show a bot's distinct faults and what it printed.

    \b
    Example:
      arena logs mybot --all
    """
    limit = None if everything or match else _SHOWN_IN_LOGS
    with options.database().read() as tx:
        history = History(tx)
        where = history.locate(lookup.bot_name(tx, bot), named(tx, number, ladder))
        log = history.log(where, match, limit)
    totals, faults = log.totals, sum(log.totals.faults.values())
    output.say(
        f"{where.version.name}, version {where.version.number}, in {where.competition.label}"
    )
    output.say(
        f"{text.counted(totals.moves, 'move')}: "
        f"{totals.seconds * 1000 / (totals.moves or 1):.2f} ms on average, "
        f"{totals.slowest_seconds * 1000:.2f} ms at most. "
        f"Memory: {totals.peak_bytes / MB:.0f} MB at most."
    )
    kinds = ", ".join(f"{count:,} {kind}" for kind, count in totals.faults.items())
    output.say(f"{text.counted(faults, 'fault')}: {kinds}." if faults else "No faults.")
    for same in log.faults:
        fault = same.first
        output.say()
        output.say(f"Game {fault.game}, {fault.kind}: {fault.message}")
        output.quote(fault.detail)
        if same.count > 1:
            what = "Others like it" if same.mixed else "The same fault"
            output.say(f"{what} cost it {text.counted(same.count - 1, 'more game')}.")
    for its_match, printed in log.output:
        output.say()
        output.say(f"Output in match {its_match}:")
        output.quote(printed)
    if where.version.pruned and where.competition.is_ladder:
        output.note("This version was pruned, so its tracebacks and output are gone.")
    if limit and (faults > len(log.faults) or totals.matches_with_output > limit):
        output.note("There is more; add --all, or --match N.")


@click.command()
@options.competition
@_match_option
@options.common
def export(number: int | None, ladder: WhichLadder, match: int | None) -> None:
    """Print every game as a line of JSON, in schedule order.

    \b
    Example:
      arena export > games.jsonl
    """
    with options.database().read() as tx:
        for record in History(tx).records(choose(tx, number, ladder), match=match):
            sys.stdout.write(f"{record.to_line()}\n")
