"""Any bot as a function. What loads it is imported late, since a bot may import the lab."""

from os import PathLike, fspath

from arena.errors import ArenaError
from arena.lab._errors import plain
from arena.lab._play import Strategy


def load(bot: str | PathLike[str]) -> Strategy:
    """Load a bot, from a path or a sample's name, as a function that shares nothing with another.

    A Python bot runs in this process, with no sandbox. Any other runs as the arena runs it.
    """
    from arena.workbench.loading import as_function

    try:
        return as_function(fspath(bot))
    except ArenaError as error:
        raise plain(error) from None
