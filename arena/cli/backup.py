"""`backup`."""

from pathlib import Path

import click

from arena.cli import options, output


@click.command()
@click.argument("file", type=options.PATH)
@options.common
def backup(file: Path) -> None:
    """Copy a SQLite database to a new file, even while the site and the ladder use it.

    \b
    Example:
      arena backup backup.db
    """
    database = options.database(migrate=False)
    database.back_up(file)
    output.say(f"Copied {database.name} to {file}.")
