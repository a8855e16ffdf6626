"""`token` and `uploads`."""

from functools import partial
from pathlib import Path

import click
from msgspec.structs import astuple

from arena import text
from arena.cli import options, output, sheets
from arena.contest import signup, tokens
from arena.errors import UsageError
from arena.store import owners, people, signups
from arena.store import uploads as stored
from arena.store.uploads import Refusal, Upload


@click.group()
@options.common
def token() -> None:
    """Make, list, approve and revoke the tokens that entrants sign in with.

    \b
    Example:
      arena token create ada
    """


@token.command()
@click.argument("owner", required=False)
@click.option("--from", "names", type=options.PATH, metavar="FILE", help="One name a line.")
@click.option("--organiser", is_flag=True, help="Let it open the site's pages under /admin.")
@sheets.output_option("With --from, add the tokens to this file, for Excel.")
@options.common
def create(owner: str | None, names: Path | None, organiser: bool, file: Path | None) -> None:
    """Print a new token, or a CSV of them. A token can't be shown again.

    \b
    Example:
      arena token create ada
      arena token create teacher --organiser
      arena token create --from class.txt > tokens.csv
    """
    if (owner is None) == (names is None):
        raise UsageError("Give an owner's name, or --from FILE, but not both.")
    if file and not names:
        raise UsageError("--output goes with --from", "add that, or leave it out.")
    if organiser and names:
        raise UsageError("An organiser's token is made by itself", "give a name, and no --from.")
    listed = tokens.read_names(names) if names else [tokens.owner_name(owner or "")]
    database = options.database(create=True)
    if names is None:
        output.say(tokens.create_one(database, listed[0], organiser))
        return
    wanted = tokens.without_tokens(database, listed)
    tokens.create(database, wanted, partial(sheets.write_tokens, ("owner", "token"), file=file))
    if len(wanted) < len(listed):
        output.warn(f"Passed over {len(listed) - len(wanted)} who have a token already.")


@token.command("list")
@click.option("--waiting", is_flag=True, help="List the sign-ups that wait for approval instead.")
@options.format_option()
@options.common
def list_tokens(waiting: bool, form: str) -> None:
    """List the tokens, without their secrets.

    \b
    Example:
      arena token list
    """
    with options.database().read() as tx:
        found, asked = owners.all_tokens(tx), signups.waiting(tx)
    if form == "json":
        output.print_json({"signups": asked} if waiting else {"tokens": found})
    elif waiting:
        rows = ((output.Name(one.owner), one.at, one.note) for one in asked)
        output.print_table(("<owner", "<asked", "<note"), rows)
    else:
        output.print_table(
            ("id", "<owner", "<created", "<status"),
            ((str(one.id), output.Name(one.owner), one.created_at, one.status) for one in found),
        )
        if asked:
            output.note(f"--waiting lists {text.counted(len(asked), 'sign-up')} to approve.")


@token.command()
@click.argument("owner")
@click.option("--decline", is_flag=True, help="Turn it down, and free the name.")
@options.common
def approve(owner: str, decline: bool) -> None:
    """Make the token work that someone asked for on the site.

    \b
    Example:
      arena token approve ada
    """
    if decline:
        output.say(f"Declined the sign-up of {signup.decline(options.database(), owner)}.")
    else:
        output.say(f"The token of {signup.approve(options.database(), owner)} now works.")


@token.command()
@click.argument("owner")
@options.common
def revoke(owner: str) -> None:
    """End all of an owner's tokens, or one team member's. Their bots play on.

    \b
    Example:
      arena token revoke ada
    """
    owner, revoked = tokens.revoke(options.database(), owner)
    output.say(f"Revoked {text.counted(revoked, 'token')} of {owner}.")


@click.command()
@click.option("--refused", is_flag=True, help="List only those that were refused.")
@options.format_option("csv")
@sheets.output_option()
@options.common
def uploads(refused: bool, form: str, file: Path | None) -> None:
    """List what was handed in, with its time in UTC. CSV has the accepted ones, or --refused.

    \b
    Example:
      arena uploads
      arena uploads --refused --output refused.csv
    """
    form = sheets.form_of(form, file)
    with options.database().read() as tx:
        taken, turned_away = [] if refused else stored.accepted(tx), stored.refused(tx)
        both = stored.every(tx)
        handles = {member.owner: f" [{member.person.handle}]" for member in people.every(tx)}
    if form == "json":
        output.print_json({"uploads": taken, "refusals": turned_away})
    elif form == "csv" and refused:
        sheets.write(Refusal.__struct_fields__, map(astuple, turned_away), file)
    elif form == "csv":
        sheets.write(Upload.__struct_fields__, map(astuple, taken), file)
    else:
        for one in turned_away if refused else both:
            by = handles.get(one.owner, "") + " by the organiser" * one.by_organiser
            by += ", late" * one.late
            if isinstance(one, Upload):
                output.say(f"{one.at}  {one.bot}{by}: version {one.version}")
            else:
                verdict = "not checked" if one.arena_failed else "refused"
                output.say(f"{one.at}  {one.owner}{by}: {verdict}. {one.reason}")
