"""`submit`, `bots` and `retire`."""

import os
from pathlib import Path

import click

from arena import entries
from arena.cli import options, output
from arena.contest import lookup, uploads
from arena.errors import ArenaError, Remedy, UsageError
from arena.programs.samples import path_or_sample, sample_paths
from arena.programs.submission import RefusedError
from arena.results import listing
from arena.store import bots as stored
from arena.store import people


@click.command()
@click.argument("paths", nargs=-1, type=options.PATH, metavar="PATH...")
@click.option("--name", help="The bot's name.  [default: the file's or folder's]")
@click.option("--samples", is_flag=True, help="Submit the sample bots.")
@click.option("--owner", metavar="NAME|ID", help="Enter it for this entrant, even after closing.")
@click.option(
    "--server", metavar="URL", help="Upload it to a contest, with ARENA_TOKEN or a prompt."
)
@options.no_check_option
@options.config_option
@options.setting_flags("table_size")
@options.rules_and_limits
@options.common
def submit(
    paths: tuple[Path, ...],
    name: str | None,
    samples: bool,
    owner: str | None,
    server: str | None,
    no_check: bool,
    config: Path | None,
    **flags: object,
) -> None:
    """Check bots and store them.

    A bot is source code, a notebook, a .jar or a Linux executable, by itself or in a folder, a
    .zip or a .tar.gz. It is built if it needs that, and plays a short trial in the sandbox.
    A sample's name will do for its path.

    \b
    Example:
      arena submit mybot.py
      arena submit mybot.py --server https://contest.example
      arena submit entries/*.py --config contest.toml
    """
    if not paths and not samples:
        raise UsageError("There is nothing to submit", "give a bot's path, or --samples.")
    for flag, value in (("--name", name), ("--owner", owner), ("--server", server)):
        if value is not None and (samples or len(paths) > 1):
            raise UsageError(f"{flag} is for one bot", "submit each by itself.")
    paths = tuple(map(path_or_sample, paths))
    if server is not None:
        if owner or no_check or config or any(flags.values()):
            raise UsageError(
                "The server chooses the owner and the trial", "give only --name with it."
            )
        _upload(server, paths[0], name)
        return
    settings = options.settings(config, flags)
    if owner is not None:
        with options.database().read() as tx:
            owner = lookup.require(tx, owner, Remedy.CREATE_TOKEN).name
        name = uploads.bot_name(owner, name)
    named = entries.name_paths([*(sample_paths() if samples else ()), *paths], name)
    examined = entries.examine(named, settings, options.sandboxed(), not no_check, output.warn)
    store = uploads.enter_for if owner else entries.store
    failed = False
    for result in entries.submit(lambda: options.database(create=True), examined, store):
        if isinstance(result, ArenaError):
            output.error(result, label="Refused" if isinstance(result, RefusedError) else "Error")
            if owner:
                uploads.refuse(options.database(), uploads.by_organiser(owner), result)
            failed = True
        else:
            output.say(entries.told(result.version.name, result.version.number, result.change))
    if paths and not (owner or failed):
        with options.database().read() as tx:
            if people.every(tx):
                output.note("Without --owner, that is in no student's grade.")
    if failed:
        click.get_current_context().exit(1)


def _upload(server: str, path: Path, label: str | None) -> None:
    from arena.contest import remote  # urllib is slow to import.

    token = os.environ.get("ARENA_TOKEN") or click.prompt("Your token", hide_input=True, err=True)
    receipt = remote.send(server, token.strip(), path, label)
    for warning in receipt.warnings:
        output.warn(warning)
    output.say(entries.told(receipt.name, receipt.version, receipt.change))


@click.command()
@options.format_option()
@options.common
def bots(form: str) -> None:
    """List the bots, each at its current version.

    \b
    Example:
      arena bots --format json
    """
    with options.database().read() as tx:
        found = listing.all_bots(tx)
    if form == "json":
        output.print_json(found)
        return
    output.print_table(
        ("<bot", "version", "<runtime", "<submitted", "<status"),
        (
            (
                *(output.Name(bot.name), str(bot.version), bot.runtime, bot.submitted_at),
                bot.status,
            )
            for bot in found.bots
        ),
    )


@click.command()
@click.argument("name")
@options.common
def retire(name: str) -> None:
    """Take a bot out of future tournaments. Its results stay.

    \b
    Example:
      arena retire random
    """
    with options.database().write() as tx:
        bot = stored.retire(tx, lookup.bot_name(tx, name))
    output.say(f"{bot.current.name} is retired; submit it again to bring it back.")
