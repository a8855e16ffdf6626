"""`submit`, `bots` and `retire`."""

from pathlib import Path

import click

from arena.cli import options, output
from arena.errors import UsageError
from arena.programs.runtimes import RUNTIMES
from arena.programs.samples import sample_paths
from arena.programs.submission import RefusedError
from arena.store import bots as stored
from arena.tournament import entry

_CHANGES = {
    "new": "Submitted {} as version {}.",
    "unchanged": "{} is unchanged at version {}.",
    "restored": "{} is back at version {}.",
}


@click.command()
@click.argument("paths", nargs=-1, type=options.PATH, metavar="PATH...")
@click.option("--name", help="The bot's name.  [default: the file's or folder's]")
@click.option("--samples", is_flag=True, help="Submit the sample bots.")
@options.no_check_option
@options.config_option
@options.rules_and_limits
@options.common
def submit(
    paths: tuple[Path, ...],
    name: str | None,
    samples: bool,
    no_check: bool,
    config: Path | None,
    **flags: object,
) -> None:
    """Check bots and store them.

    A bot is a .py, .js or .jar file, a Linux executable, or a folder or .zip that holds a
    bot.py, bot.js, bot.jar or bot. It plays a short trial in the sandbox first.

    \b
    Example:
      arena submit mybot.py
      arena submit entries/*.py --config contest.toml
    """
    if not paths and not samples:
        raise UsageError("There is nothing to submit; give a bot's path, or --samples.")
    if name is not None and (samples or len(paths) > 1):
        raise UsageError("--name is for one bot; submit each by itself.")
    settings = options.settings(config, flags)
    named = entry.name_paths([*(sample_paths() if samples else ()), *paths], name)
    examined = entry.examine(named, settings, options.sandboxed(), check=not no_check)
    refused = False
    for result in entry.submit(lambda: options.database(create=True), examined):
        if isinstance(result, RefusedError):
            output.error(result, label="Refused")
            refused = True
        else:
            output.say(_CHANGES[result.change].format(result.version.name, result.version.number))
    if refused:
        click.get_current_context().exit(1)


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
        known = stored.by_name(tx).values()
    listed = [
        {
            "name": bot.current.name,
            "version": bot.current.number,
            "runtime": RUNTIMES[bot.current.program.entry].name,
            "submitted_at": bot.current.submitted_at,
            "retired": bot.retired,
        }
        for bot in known
    ]
    if form == "json":
        output.print_json({"bots": listed})
        return
    output.print_table(
        ("<bot", "version", "<runtime", "<submitted", "<status"),
        (
            (
                output.Name(bot.current.name),
                *(str(fields[key]) for key in ("version", "runtime", "submitted_at")),
                "retired" if bot.retired else "active",
            )
            for bot, fields in zip(known, listed, strict=True)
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
        bot = stored.retire(tx, name)
    output.say(f"{bot.current.name} is retired; submit it again to bring it back.")
