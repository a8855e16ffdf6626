"""What only a bot's owner may see: its source, its faults and its output."""

from itertools import islice
from pathlib import PurePosixPath

from msgspec import Struct

from arena.errors import ArenaError
from arena.programs import notebook
from arena.programs.program import unpack
from arena.store import bots, matches, owners, reports
from arena.store.database import Transaction
from arena.store.reports import StoredFault

_MATCHES = 50  # the latest, in which to look for output
_SHOWN = 3


class ForbiddenError(ArenaError):
    pass


class Logs(Struct, frozen=True):
    """A bot's latest faults and output. Its fields are public."""

    faults: list[StoredFault]
    output: list[str]  # one for each match


def owns(viewer: str | None, bot: str) -> bool:
    return viewer == owners.name_stem(bot)


def logs(tx: Transaction, viewer: str | None, name: str) -> Logs:
    name = _theirs(tx, viewer, name).current.name
    faults: list[StoredFault] = []
    for match, entrant in matches.latest_of(tx, name, faulty=True):
        faults += [fault for fault in reports.faults_in(tx, match) if fault.entrant == entrant]
        if len(faults) >= _SHOWN:
            break
    recent = islice(matches.latest_of(tx, name), _MATCHES)
    printed = filter(None, (reports.output_in(tx, match, entrant) for match, entrant in recent))
    return Logs(faults[:_SHOWN], list(islice(printed, _SHOWN)))


def source(tx: Transaction, viewer: str | None, name: str, number: int | None) -> tuple[str, bytes]:
    """Give a file's name and content: the bot's one file, or else a zip."""
    current = _theirs(tx, viewer, name).current
    version = bots.version(tx, current.name, number) if number else current
    version.require_unpruned()
    archive = bots.archive(tx, version.source)
    content, *more = unpack(archive).values()
    if more:
        return "bot.zip", archive
    file = PurePosixPath(version.program.filename)
    # Of a notebook, only the code is kept.
    return f"{file.stem}.py" if file.suffix.lower() == notebook.SUFFIX else file.name, content


def _theirs(tx: Transaction, viewer: str | None, name: str) -> bots.Bot:
    bot = bots.find(tx, name)
    if not owns(viewer, bot.current.name):
        raise ForbiddenError("Only a bot's owner may see that", "sign in with its token.")
    return bot
