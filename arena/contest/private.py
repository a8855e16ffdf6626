"""What only a bot's owner and an organiser may see: its source, its faults and its output."""

from enum import Enum
from pathlib import PurePosixPath

from arena.errors import ArenaError, NotFoundError, Remedy
from arena.programs import notebook
from arena.programs.program import unpack
from arena.results import faults
from arena.results.faults import Logs
from arena.results.history import History
from arena.store import bots, games, owners
from arena.store.competitions import Competition
from arena.store.database import Transaction


class _Role(Enum):
    ORGANISER = 1


ORGANISER = _Role.ORGANISER
Viewer = str | _Role | None  # an owner's name, an organiser, or anyone else


class ForbiddenError(ArenaError):
    pass


def owns(viewer: Viewer, bot: str) -> bool:
    return viewer == owners.name_stem(bot)


def may_see(viewer: Viewer, bot: str) -> bool:
    return viewer is ORGANISER or owns(viewer, bot)


def logs(
    tx: Transaction,
    viewer: Viewer,
    name: str,
    version: int | None = None,
    competition: Competition | None = None,
) -> Logs:
    return faults.of_version(tx, _theirs(tx, viewer, name).current.name, version, competition)


def seats_in(tx: Transaction, viewer: Viewer, game: int) -> list[Logs]:
    """Give the logs of each seat in a game that is the viewer's."""
    seated = enumerate(History(tx).seated(games.match_with(tx, game)))
    return [faults.of_seat(tx, game, at) for at, one in seated if may_see(viewer, one.version.name)]


def game_logs(tx: Transaction, viewer: Viewer, name: str, game: int, version: int | None) -> Logs:
    name = _theirs(tx, viewer, name).current.name
    its = [one for one in seats_in(tx, viewer, game) if one.name == name]
    if not (its := [one for one in its if version in (None, one.version)]):
        who = f"Version {version} of {name}" if version else name
        raise NotFoundError(f"{who} did not play in game {game}", Remedy.LIST_GAMES)
    return max(its, key=lambda one: one.forfeits)  # A bot may face itself.


def source(tx: Transaction, viewer: Viewer, name: str, number: int | None) -> tuple[str, bytes]:
    """Give a file's name and content: the bot's one file, or else a zip."""
    current = _theirs(tx, viewer, name).current
    version = bots.version(tx, current.name, number) if number else current
    if viewer is ORGANISER and not version.erased:
        bots.require_files(tx, version)  # A held tournament keeps what its owner has pruned.
    else:
        version.require_unpruned()
    archive = bots.archive(tx, version.source)
    content, *more = unpack(archive).values()
    if more:
        return "bot.zip", archive
    file = PurePosixPath(version.program.filename)
    # Of a notebook, only the code is kept.
    return f"{file.stem}.py" if file.suffix.lower() == notebook.SUFFIX else file.name, content


def _theirs(tx: Transaction, viewer: Viewer, name: str) -> bots.Bot:
    bot = bots.find(tx, name)
    if not may_see(viewer, bot.current.name):
        raise ForbiddenError("Only a bot's owner may see that", "sign in with its token.")
    return bot
