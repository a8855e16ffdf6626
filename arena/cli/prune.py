"""`prune`."""

import click

from arena.cli import options, output
from arena.contest import storage
from arena.errors import UsageError

_COUNT = click.IntRange(0, 1_000_000)


@click.command()
@click.argument("name", required=False)
@click.option(
    "--keep", type=_COUNT, default=0, metavar="N", help="Also keep each bot's N latest versions."
)
@click.option(
    "--keep-logs",
    type=_COUNT,
    default=storage.KEPT_LOGS,
    metavar="N",
    help="A version that stays keeps its output from N matches of each ladder."
    f"  [default: {storage.KEPT_LOGS}]",
)
@click.option("--retired", is_flag=True, help="Keep no version of a retired bot.")
@click.option("--yes", is_flag=True, help="Do it. Without this, it only says what would go.")
@options.common
def prune(name: str | None, keep: int, keep_logs: int, retired: bool, yes: bool) -> None:
    """Delete old versions' files and output: those of an owner, a bot or everyone.

    Each bot's active version stays, and so does any that is in a tournament. No game or rating is
    lost, and submitting the same file brings a version back.

    \b
    Example:
      arena prune ada --keep 3 --yes
    """
    asked = storage.Pruning(name=name, keep=keep, keep_logs=keep_logs, retired=retired)
    database = options.database()
    if yes:
        found = storage.prune(database, asked)
    else:
        with database.read() as tx:
            found = storage.scope(tx, asked)
    for bot in found.bots:
        parts = [f"version{'s' * (len(bot.versions) > 1)} {output.several(bot.versions)}"]
        parts = parts * bool(bot.versions)
        parts += [f"{storage.size(bot.output_bytes)} of output"] * bool(bot.output_bytes)
        output.say(f"{bot.name}: {'; '.join(parts)}")
    if not found.bots:
        output.say("There is nothing to prune.")
    elif yes:
        output.say(f"Deleted {found}.")
    else:
        raise UsageError(f"This would delete {found} for good", "add --yes to do it.")
