"""`tournaments`, `verify` and `disqualify`."""

import click

from arena import text
from arena.cli import options, output
from arena.cli.progress import progress
from arena.contest import lookup
from arena.errors import ArenaError
from arena.perudo.options import describe_rules
from arena.results import listing
from arena.results.choose import WhichLadder, choose
from arena.results.disqualify import disqualify as change
from arena.results.verify import problems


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
                *(str(one.played_games), one.status),
                "on" if one.sandboxed else "off",
            )
            for one in found.tournaments
        ),
    )


@click.command()
@options.competition
@options.common
def verify(number: int | None, ladder: WhichLadder) -> None:
    """Re-judge a tournament's games, or the ladder's, and name any altered record.

    \b
    Example:
      arena verify --tournament 2
    """
    with options.database().read() as tx:
        chosen = choose(tx, number, ladder)
        with progress("Checked", chosen.played_games or 1) as shown:
            found = list(problems(tx, chosen, shown.played))
    what = chosen.label.capitalize()
    for problem in found:
        output.say(problem)
    if found:
        raise ArenaError(
            f"{what} has {text.counted(len(found), 'altered record')}",
            "restore a backup, or play it again.",
        )
    output.say(
        f"{what} is intact: the dice, moves and places of "
        f"{text.counted(chosen.played_games, 'game')}, and the ratings."
    )
    if chosen.seed_hash:
        output.say(f"Seed hash: {chosen.seed_hash}")


@click.command()
@click.argument("name")
@options.tournament_option("all that the bot entered")
@click.option("--season", metavar="NAME|N", help="A season that has ended, and only that.")
@click.option("--undo", is_flag=True, help="Count its games again.")
@options.common
def disqualify(name: str, number: int | None, season: str | None, undo: bool) -> None:
    """Leave every game that a bot sat in out of the ratings.

    No game is deleted. Unless you name a tournament or a past season, the bot also stays off the
    ladder and out of its final, whatever it uploads. A past season changes only if you name it.

    \b
    Example:
      arena disqualify cheat
      arena disqualify cheat --undo
    """
    database = options.database()
    with database.read() as tx:
        name = lookup.bot_name(tx, name)
    changed = change(database, name, number, undo, season)
    numbers = changed.tournaments
    which = f"tournament{'s' * (len(numbers) > 1)} {', '.join(map(str, numbers))}"
    past = [f"season {season}" for season in changed.seasons]
    where = " and ".join([which] * bool(numbers) + past + ["the ladder"] * changed.ladder)
    if changed.future and not where:
        output.say(f"{name} is {'no longer ' * undo}left out of future tournaments.")
    elif not where:
        output.say(f"{name} is {'no longer' if undo else 'already'} disqualified.")
    elif undo:
        output.say(f"{name} counts again in {where}.")
    else:
        output.say(f"{name} is disqualified from {where}, and the ratings are recomputed.")
        future = " `arena retire` keeps a bot out of future tournaments." * (not changed.future)
        output.note(f"--undo reverses this.{future}")
