"""`tournaments`, `verify` and `disqualify`."""

import click

from arena import text
from arena.cli import options, output
from arena.cli.progress import progress
from arena.contest import listing, rungs
from arena.contest.audit import audit_of
from arena.errors import ArenaError
from arena.perudo.options import describe_rules


@click.command()
@options.format_option()
@options.common
def tournaments(form: str) -> None:
    """List the tournaments.

    \b
    Example:
      arena tournaments
    """
    with options.database().read() as tx:
        found = listing.all_tournaments(tx)
    if form == "json":
        output.print_json(found)
        return
    output.print_table(
        ("id", "<name or rules", "<started", "bots", "seats", "games", "<status", "<sandbox"),
        (
            (
                *(str(one.id), output.Name(one.name or describe_rules(one.rules))),
                *(one.started_at[:10], str(one.bots), str(one.table_size)),
                *(str(one.played_games), "complete" if one.complete else "partial"),
                "on" if one.sandboxed else "off",
            )
            for one in found.tournaments
        ),
    )


@click.command()
@options.board
@options.common
def verify(number: int | None, ladder: bool) -> None:
    """Re-judge a tournament's games, or the ladder's, and name any altered record.

    \b
    Example:
      arena verify --tournament 2
    """
    with options.database().read() as tx:
        audit = audit_of(tx, number, ladder)
        with progress("Checked", audit.games or 1) as show:
            found = list(audit.problems(tx, show))
    what = "The ladder" if audit.of_ladder else f"Tournament {audit.parts[0].id}"
    for problem in found:
        output.say(problem)
    if found:
        raise ArenaError(
            f"{what} has {text.counted(len(found), 'altered record')}",
            "restore a backup, or play it again.",
        )
    output.say(
        f"{what} is intact: the dice, moves and places of "
        f"{text.counted(audit.games, 'game')}, and the ratings."
    )
    if not audit.of_ladder:
        output.say(f"Seed hash: {audit.parts[0].seed_hash}")


@click.command()
@click.argument("name")
@options.tournament_option("all that the bot entered")
@click.option("--undo", is_flag=True, help="Count its games again.")
@options.common
def disqualify(name: str, number: int | None, undo: bool) -> None:
    """Leave every game that a bot sat in out of the ratings.

    No game is deleted. To keep the bot out of future tournaments too, retire it.

    \b
    Example:
      arena disqualify cheat
      arena disqualify cheat --undo
    """
    changed, on_ladder = rungs.disqualify(options.database(), name, number, undo)
    which = f"tournament{'s' * (len(changed) > 1)} {', '.join(map(str, changed))}"
    where = " and ".join([which] * bool(changed) + ["the ladder"] * on_ladder)
    if not where:
        output.say(f"{name} is already disqualified.")
    elif undo:
        output.say(f"{name} counts again in {where}.")
    else:
        output.say(f"{name} is disqualified from {where}, and the ratings are recomputed.")
        output.note("--undo reverses this. `arena retire` keeps a bot out of future tournaments.")
