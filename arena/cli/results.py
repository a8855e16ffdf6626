"""`tournaments`, `verify` and `disqualify`."""

import click

from arena import text
from arena.cli import options, output
from arena.cli.progress import progress
from arena.errors import ArenaError
from arena.perudo.options import describe_rules
from arena.store import tournaments as stored
from arena.store.tournaments import Tournament
from arena.tournament import standings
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
        every, sizes = stored.every(tx), stored.field_sizes(tx)
    if form == "json":
        output.print_json({"tournaments": [_fields(one, sizes[one.id]) for one in every]})
        return
    output.print_table(
        ("id", "<name or rules", "<started", "bots", "seats", "games", "<status", "<sandbox"),
        (
            (
                *(str(one.id), output.Name(one.name or describe_rules(one.setup.rules))),
                *(one.started_at[:10], str(sizes[one.id]), str(one.setup.table_size)),
                *(str(one.played_games), "complete" if one.complete else "partial"),
                "on" if one.sandboxed else "off",
            )
            for one in every
        ),
    )


def _fields(tournament: Tournament, bots: int) -> dict[str, object]:
    setup = tournament.setup
    return {
        "id": tournament.id,
        "name": tournament.name,
        "started_at": tournament.started_at,
        "complete": tournament.complete,
        "played_games": tournament.played_games,
        "planned_games": tournament.games,
        "sandboxed": tournament.sandboxed,
        "seed_hash": tournament.seed_hash,
        "seed": tournament.public_seed,
        "bots": bots,
        "rules": setup.rules,
        "table_size": setup.table_size,
        "match_games": setup.match_games,
        "rating_system": setup.rating,
        "independent_deals": not setup.duplicate_deals,
        "move_time": setup.limits.move_seconds,
        "start_time": setup.limits.start_seconds,
        "memory": setup.limits.memory_mb,
    }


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
    changed = standings.disqualify(options.database(), name, number, undo)
    where = f"tournament{'s' * (len(changed) > 1)} {', '.join(map(str, changed))}"
    if not changed:
        output.say(f"{name} is already disqualified.")
    elif undo:
        output.say(f"{name} counts again in {where}.")
    else:
        output.say(f"{name} is disqualified from {where}, and the ratings are recomputed.")
        output.note("--undo reverses this. `arena retire` keeps a bot out of future tournaments.")
