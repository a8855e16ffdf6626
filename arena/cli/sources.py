"""`sources`."""

from collections.abc import Mapping
from itertools import zip_longest
from pathlib import Path
from typing import TYPE_CHECKING

import click
from msgspec.structs import asdict

from arena import text
from arena.classroom.sources import Sources, Written, examine_sources
from arena.cli import options, output
from arena.results.choose import named

if TYPE_CHECKING:
    from arena.analysis.copies import Pair

_PASSAGES = 3  # of each pair
_COLUMN = 48


@click.command()
@click.argument("folder", type=options.PATH, metavar="DIR")
@options.tournament_option("each active bot's current version")
@click.option(
    "--handout",
    "handouts",
    type=options.PATH,
    multiple=True,
    help="Code that you gave out, which counts as a starter does.",
)
@options.format_option()
@options.common
def sources(folder: Path, number: int | None, handouts: tuple[Path, ...], form: str) -> None:
    """Write out the entries, and rank the pairs that are likeliest to be copies.

    \b
    Example:
      arena sources entries --tournament 1
    """
    with options.database().read() as tx:
        found = examine_sources(tx, folder, named(tx, number), handouts)
    if form == "json":
        output.print_json({"bots": found.written, **asdict(found.copies)})
    else:
        _print(found)
    output.note(
        f"Wrote {text.counted(len(found.written), 'bot')}. This is their code: don't run it."
    )
    for error in found.damaged:
        output.error(error)
    if found.damaged:
        click.get_current_context().exit(1)


def _print(found: Sources) -> None:
    copies = found.copies
    for bot in found.written:
        verdict = ""
        if alike := copies.same_as.get(bot.name):
            verdict = f", THE SAME AS {text.listed(alike)}"
        elif handout := copies.borrowed.get(bot.name):
            verdict = f", HARDLY MORE THAN {handout}"
        output.say(f"{_who(bot)}: {bot.folder}{verdict}")
    by_name = {bot.name: bot for bot in found.written}
    for pair in copies.pairs:
        _print_pair(found, pair, by_name)
    if copies.unread:
        output.note(f"No source to compare: {output.several(copies.unread)}.")
    if copies.partly_read:
        output.warn(f"Too long to compare in full: {output.several(copies.partly_read)}.")
    if copies.pairs:
        output.note("A match is evidence, not proof. Read the code, and ask its authors.")


def _print_pair(found: Sources, pair: "Pair", by_name: Mapping[str, Written]) -> None:
    one, other = (by_name[name] for name in pair.bots)
    output.say()
    verdict = "LIKELY COPIES" if pair.flagged else "Too short or too common to flag"
    output.say(f"{verdict}: {_who(one)} and {_who(other)}")
    output.say(f"  They share {pair.shares[0]:.0%} and {pair.shares[1]:.0%} of their own code.")
    for passage in pair.passages[: _PASSAGES if pair.flagged else 1]:
        sides = list(zip((one, other), passage.files, passage.lines, strict=True))
        places = (f"{Path(bot.folder, file)}:{first}-{last}" for bot, file, (first, last) in sides)
        output.say(f"  {' and '.join(places)}")
        if pair.flagged:
            starts = map(found.first_lines, pair.bots, passage.files, passage.lines)
            for both in zip_longest(*starts, fillvalue=""):
                left, right = (text.one_line(line, _COLUMN) for line in both)
                output.say(f"    {left:{_COLUMN}} | {right}")


def _who(bot: Written) -> str:
    return f"{bot.name} [{', '.join(bot.people)}]" if bot.people else bot.name
