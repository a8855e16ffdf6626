"""`tournaments`, `verify` and `disqualify`."""

import click

from arena import text
from arena.cli import options, output
from arena.cli.progress import progress
from arena.contest import listing, rungs
from arena.errors import ArenaError
from arena.perudo.options import describe_rules
from arena.store import tournaments as stored
from arena.tournament.verify import problems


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
@options.tournament_option()
@options.common
def verify(number: int | None) -> None:
    """Re-judge a tournament's games, and name any altered record.

    \b
    Example:
      arena verify --tournament 2
    """
    with options.database().read() as tx:
        tournament = stored.get(tx, number)
        with progress("Checked", tournament.played_games or 1) as show:
            found = list(problems(tx, tournament, show))
    for problem in found:
        output.say(problem)
    if found:
        raise ArenaError(
            f"Tournament {tournament.id} has {text.counted(len(found), 'altered record')}; "
            "restore a backup, or play it again."
        )
    output.say(
        f"Tournament {tournament.id} is intact: the dice, moves and places of "
        f"{text.counted(tournament.played_games, 'game')}, and the ratings."
    )
    output.say(f"Seed hash: {tournament.seed_hash}")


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
