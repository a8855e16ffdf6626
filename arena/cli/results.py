"""`ratings`, `tournaments`, `verify` and `disqualify`."""

import click
from msgspec.structs import astuple

from arena import text
from arena.cli import options, output
from arena.cli.progress import progress
from arena.errors import ArenaError
from arena.perudo.options import describe_rules
from arena.store import tournaments as stored
from arena.store.database import Database
from arena.store.tournaments import Tournament
from arena.tournament import standings
from arena.tournament.standings import Standing, Standings
from arena.tournament.verify import problems


@click.command()
@options.tournament_option()
@options.format_option("csv")
@options.common
def ratings(number: int | None, form: str) -> None:
    """Print a tournament's rating table.

    \b
    Example:
      arena ratings --format csv > results.csv
    """
    print_ratings(options.database(), number, form)


def print_ratings(database: Database, number: int | None, form: str) -> None:
    with database.read() as tx:
        tournament = stored.get(tx, number)
        table = standings.read(tx, tournament)
    if form == "json":
        output.print_json(table)
    elif form == "csv":
        output.print_csv(Standing.__struct_fields__, map(astuple, table.bots))
        for remark in _remarks(table):
            output.note(remark)
    else:
        _print_table(tournament, table)


def _print_table(tournament: Tournament, table: Standings) -> None:
    setup = tournament.setup
    title = f" ({tournament.name})" if tournament.name else ""
    output.say(
        f"Tournament {tournament.id}{title}: {describe_rules(setup.rules)}, "
        f"{setup.table_size} seats, {text.counted(table.played_games, 'game')}"
    )
    output.say()
    output.print_table(
        ("rank", "<bot", "version", "rating", "mu", "sigma", "games", "win rate", "faults"),
        (
            (
                *(str(bot.rank), output.Name(bot.name), str(bot.version)),
                *(f"{value:.2f}" for value in (bot.rating, bot.mu, bot.sigma)),
                *(str(bot.games), f"{bot.wins / bot.games:.1%}" if bot.games else "-"),
                str(bot.faults),
            )
            for bot in table.bots
        ),
    )
    output.say()
    for remark in _remarks(table):
        output.say(remark)


def _remarks(table: Standings) -> list[str]:
    remarks = []
    if not table.complete:
        remarks += [
            f"These ratings are partial: {table.played_games:,} of {table.planned_games:,} games.",
            f"If the run has stopped, finish it with {options.resume_command()}.",
        ]
    if table.disqualified:
        remarks.append(f"Disqualified, with all their games: {', '.join(table.disqualified)}.")
    if not table.sandboxed:
        remarks.append("Played without the sandbox.")
    if any(bot.faults for bot in table.bots):
        remarks.append("`arena logs BOT` explains a bot's faults.")
    return [*remarks, f"Seed: {table.seed}" if table.seed else f"Seed hash: {table.seed_hash}"]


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
