"""`seasons`."""

import click

from arena.cli import options, output
from arena.perudo.options import describe_rules
from arena.results import listing


@click.command()
@options.format_option()
@options.common
def seasons(form: str) -> None:
    """List the ladders: the current one, and those of past seasons.

    \b
    Example:
      arena seasons
      arena ratings --season 1
    """
    with options.database().read() as tx:
        found = listing.all_seasons(tx)
    if form == "json":
        output.print_json(found)
        return
    output.print_table(
        ("season", "<name", "<rules", "<started", "bots", "games", "<status"),
        (
            (
                *(str(one.season), output.Name(one.name or "-")),
                output.Name(describe_rules(one.rules)),
                *(one.started_at[:10], str(one.bots), str(one.played_games)),
                "current" if one.current else "ended",
            )
            for one in found.seasons
        ),
    )
