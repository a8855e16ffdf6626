"""`collusion`."""

import textwrap

import click

from arena import text
from arena.analysis.collusion.findings import Pair, Report
from arena.cli import options, output
from arena.perudo import words
from arena.results.choose import WhichLadder, choose
from arena.results.collusion import examine

_INDENT = 14


@click.command()
@options.competition
@options.format_option()
@options.common
def collusion(number: int | None, ladder: WhichLadder, form: str) -> None:
    """Look for pairs of bots that favour each other.

    It gives evidence for you to judge, and changes no result.

    \b
    Example:
      arena collusion --tournament 2
    """
    with options.database().read() as tx:
        chosen = choose(tx, number, ladder)
        report = examine(tx, chosen)
    if form == "json":
        output.print_json(report)
    else:
        _print_report(chosen.title, report)


def _print_report(title: str, report: Report) -> None:
    flagged = [pair for pair in report.pairs if pair.flagged]
    if report.examined_games:
        pairs = text.counted(report.examined_pairs, "pair")
        games = text.counted(report.examined_games, "game")
        output.say(f"{title}: {len(flagged) or 'none'} of {pairs} flagged, in {games}")
    else:
        output.say(f"{title}: no pair to examine")
    for pair in flagged:
        _print_case(pair, report.score_needed)
    if others := report.pairs[len(flagged) :]:
        output.say()
        output.say(
            f"The highest scores with no flag, where a flag takes {report.score_needed:.1f}:"
        )
        header = ("<bot", "<and", "games", "score", "<hint of", "<why no flag")
        output.print_table(header, map(_row, others))
    output.say()
    if flagged:
        output.paragraph(
            "A flag is evidence, not proof, and changes no result. Win rates also depend on who "
            "else sat at the table, so they play no part in it."
        )
        output.say(
            f"Watch the games, as with `arena replay {flagged[0].games[0]}`, and read the code."
        )
    for remark in report.remarks:
        output.paragraph(remark)
    if report.examined_games:
        output.paragraph(
            "This can't see a favour that is rare, that a bot does for everyone, or that good play "
            "would also call for."
        )


def _print_case(pair: Pair, needed: float) -> None:
    output.say()
    output.say(f"{' and '.join(pair.bots)}: a score of {pair.score:.1f}, where {needed:.1f} flags")
    for favour in pair.favours:
        _print_item(favour.kind.capitalize(), favour.evidence)
    _print_item("Worth", *(worth.in_words(pair.shared_games) for worth in pair.worth))
    moments = zip(pair.games, pair.rounds, strict=True)
    _print_item("Watch", *(f"game {game}, {words.round_name(at)}" for game, at in moments))


def _print_item(label: str, *paragraphs: str) -> None:
    wrapper = textwrap.TextWrapper(80 - _INDENT, break_on_hyphens=False, break_long_words=False)
    lines = (line for one in paragraphs for line in wrapper.wrap(text.one_line(one)))
    for at, line in enumerate(lines):
        output.say(f"  {'' if at else label}".ljust(_INDENT) + line)


def _row(pair: Pair) -> tuple[str | output.Name, ...]:
    return (
        *map(output.Name, pair.bots),
        *(str(pair.shared_games), f"{pair.score:.1f}", pair.favours[0].kind),
        pair.why_unflagged or "",
    )
