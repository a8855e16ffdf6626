"""What only a bot's owner may see: its source, its faults and its output."""

from itertools import islice

from msgspec import Struct

from arena.errors import ArenaError
from arena.programs.program import unpack
from arena.store import bots, games, owners, tournaments
from arena.store.database import Transaction
from arena.store.games import StoredFault

_LATEST = 5  # tournaments or batches to look in
_SHOWN = 3


class ForbiddenError(ArenaError):
    pass


class Logs(Struct, frozen=True):
    """The latest that there are. Its fields are public."""

    faults: list[StoredFault]
    output: list[str]  # one for each match


def owns(viewer: str | None, bot: str) -> bool:
    return viewer == owners.name_stem(bot)


def logs(tx: Transaction, viewer: str | None, name: str) -> Logs:
    name = _theirs(tx, viewer, name).current.name
    faulty = tournaments.entries_of(tx, name, None, with_faults=True)[:1]
    latest = tournaments.entries_of(tx, name, None, with_faults=False)[:_LATEST]
    printed = (log for entry in latest for _, log in games.logs_of(tx, *entry, _SHOWN))
    faults = [fault for entry in faulty for fault in games.faults_of(tx, *entry, _SHOWN)]
    return Logs(faults, list(islice(printed, _SHOWN)))


def source(tx: Transaction, viewer: str | None, name: str, number: int | None) -> tuple[str, bytes]:
    """A file's name and content: the bot's one file, or else a zip."""
    version = _theirs(tx, viewer, name).current
    program = (bots.version(tx, version.name, number) if number else version).program
    archive = bots.archive(tx, program.digest)
    files = unpack(archive)
    return (program.filename, files[program.entry]) if len(files) == 1 else ("bot.zip", archive)


def _theirs(tx: Transaction, viewer: str | None, name: str) -> bots.Bot:
    bot = bots.find(tx, name)
    if not owns(viewer, bot.current.name):
        raise ForbiddenError("Only a bot's owner may see that", "sign in with its token.")
    return bot
