"""`rename`, `mute` and `erase`."""

import click

from arena import text
from arena.cli import options, output
from arena.contest import erasure, moderation
from arena.errors import UsageError


@click.command()
@click.argument("name")
@click.argument("new")
@options.common
def rename(name: str, new: str) -> None:
    """Change the public name of a bot, or of an owner and their bots, in past games too.

    \b
    Example:
      arena rename rude-name ada
    """
    for old, its_new in moderation.rename(options.database(), name, new).items():
        output.say(f"{old} is now {its_new}.")


@click.command()
@click.argument("name")
@click.option("--undo", is_flag=True, help="Show its remarks again.")
@options.common
def mute(name: str, undo: bool) -> None:
    """Hide the remarks of a bot, or of all an owner's, from the site and from new reports.

    \b
    Example:
      arena mute bluffer
    """
    name = moderation.mute(options.database(), name, undo)
    output.say(f"The remarks of {name} are {'shown' if undo else 'hidden'}.")


@click.command()
@click.argument("owner")
@click.option("--yes", is_flag=True, help="Do it. Without this, it only says what would go.")
@options.common
def erase(owner: str, yes: bool) -> None:
    """Remove a person's name, ids, source, logs, remarks and tokens for good.

    OWNER may also be their id or their real name, or a bot. Their opponents' games and ratings
    stay, against an anonymous seat.

    \b
    Example:
      arena erase ada --yes
    """
    if not yes:
        with options.database().read() as tx:
            found = erasure.scope(tx, owner)
        raise UsageError(f"This would erase {found} for good", "add --yes to do it.")
    found, anonymous = erasure.erase(options.database(), owner)
    output.say(f"Erased {found}.")
    if anonymous:
        output.say(f"Any games stay, as {text.listed(anonymous)}.")
    if found.team:
        output.say(f"Their team, {found.team}, keeps its entries.")
    output.note("Backups, reports and other files that were written earlier are as they were.")
