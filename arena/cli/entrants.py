"""`token`, `uploads`, `grades` and `sources`."""

from pathlib import Path

import click
from msgspec.structs import astuple

from arena import text
from arena.cli import options, output
from arena.contest import grading, tokens
from arena.errors import UsageError
from arena.store import owners


@click.group()
@options.common
def token() -> None:
    """Make, list and revoke the tokens that entrants sign in with.

    \b
    Example:
      arena token create ada
    """


@token.command()
@click.argument("owner", required=False)
@click.option("--from", "names", type=options.PATH, metavar="FILE", help="One name a line.")
@options.common
def create(owner: str | None, names: Path | None) -> None:
    """Print a new token, or a CSV of them. A token can't be shown again.

    \b
    Example:
      arena token create ada
      arena token create --from class.txt > tokens.csv
    """
    if (owner is None) == (names is None):
        raise UsageError("Give an owner's name, or --from FILE, but not both.")
    listed = tokens.read_names(names) if names else [tokens.owner_name(owner or "")]
    database = options.database(create=True)
    if names is None:
        output.say(tokens.create(database, listed)[0][1])
        return
    wanted = tokens.without_tokens(database, listed)
    output.print_csv(("owner", "token"), tokens.create(database, wanted))
    if len(wanted) < len(listed):
        output.warn(f"Passed over {len(listed) - len(wanted)} who have a token already.")


@token.command("list")
@options.format_option()
@options.common
def list_tokens(form: str) -> None:
    """List the tokens, without their secrets.

    \b
    Example:
      arena token list
    """
    with options.database().read() as tx:
        found = owners.all_tokens(tx)
    if form == "json":
        output.print_json({"tokens": found})
        return
    output.print_table(
        ("id", "<owner", "<created", "<status"),
        (
            (str(t.id), output.Name(t.owner), t.created_at, "revoked" if t.revoked else "active")
            for t in found
        ),
    )


@token.command()
@click.argument("owner")
@options.common
def revoke(owner: str) -> None:
    """End all of an owner's tokens at once. Their bots play on.

    \b
    Example:
      arena token revoke ada
    """
    revoked = tokens.revoke(options.database(), owner)
    output.say(f"Revoked {text.counted(revoked, 'token')} of {owner}.")


@click.command()
@options.format_option("csv")
@options.common
def uploads(form: str) -> None:
    """List every accepted upload, with its time in UTC.

    \b
    Example:
      arena uploads
    """
    with options.database().read() as tx:
        found = owners.all_uploads(tx)
    if form == "json":
        output.print_json({"uploads": found})
    elif form == "csv":
        output.print_csv(owners.Upload.__struct_fields__, map(astuple, found))
    else:
        output.print_table(
            ("<at", "<bot", "version", "<by"),
            (
                (
                    up.at,
                    output.Name(up.bot),
                    str(up.version),
                    "the organiser" if up.by_organiser else "its owner",
                )
                for up in found
            ),
        )


@click.command()
@options.competition
@options.common
def grades(number: int | None, ladder: bool) -> None:
    """Print a CSV with one row for each owner, whether or not they entered.

    \b
    Example:
      arena grades > grades.csv
    """
    board = options.read_leaderboard(number, ladder)
    with options.database().read() as tx:
        output.print_csv(grading.COLUMNS, grading.grades(tx, board.standings))
    output.note(
        f"From: {board.competition.title}{', which is unfinished' * board.standings.partial}."
    )
    if board.standings.stages:
        output.warn(
            "Later stages have stronger opponents, so go by rank or strength, not win rate."
        )


@click.command()
@click.argument("folder", type=options.PATH, metavar="DIR")
@options.common
def sources(folder: Path) -> None:
    """Write out the entries, and flag those that are the same as a sample or another's.

    \b
    Example:
      arena sources entries
    """
    with options.database().read() as tx:
        found = grading.write_sources(tx, folder)
    for name, (path, alike) in found.written.items():
        output.say(f"{name}: {path}{f', THE SAME AS {text.listed(alike)}' if alike else ''}")
    count = text.counted(len(found.written), "bot")
    output.note(f"Wrote {count}. This is their code: don't run it.")
    for error in found.damaged:
        output.error(error)
    if found.damaged:
        click.get_current_context().exit(1)
