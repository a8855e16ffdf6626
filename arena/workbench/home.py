"""Fits a contest's settings to an author's own machine."""

from collections.abc import Callable

from msgspec.structs import replace

from arena.errors import ArenaError
from arena.sandbox import packages
from arena.settings.model import Settings


def at_home(contest: Settings, warn: Callable[[str], None]) -> Settings:
    """Leave out the seed, which would give away the dice, and the packages that aren't here.

    An author need not install PyTorch to try a bot that doesn't use it.
    """
    installed = []
    for name in contest.packages:
        try:
            packages.find([name])
        except ArenaError as error:
            warn(f"{error.cause}, so bots can't import {name} as they can in the contest.")
        else:
            installed.append(name)
    return replace(contest, seed=None, packages=tuple(installed))
