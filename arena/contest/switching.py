"""An owner goes back to a version, retires a bot, brings it back, or confirms a pruning.

To go back is to upload the stored files again, so it can do nothing that an upload can't. That
takes a trial too, since the version may have been stored under other rules, or with none.
"""

from msgspec.structs import replace

from arena import entries
from arena.contest import slots, storage, uploads
from arena.contest.private import ForbiddenError
from arena.contest.remote import Receipt
from arena.contest.sender import Sender
from arena.contest.storage import Pruned, Pruning
from arena.contest.uploads import NotAllowedError, Taken
from arena.programs.program import unpack
from arena.programs.submission import RefusedError, Submission
from arena.referee.runner import BotRunner
from arena.sandbox.process import MB
from arena.settings.model import Settings
from arena.store import bots
from arena.store.database import Database, Transaction
from arena.store.uploads import Arrival, bot_name


def activate(
    database: Database, settings: Settings, sender: Sender, name: str, number: int | None, at: str
) -> Taken:
    """Make this version, or else the last, the active one, as its owner asked `at` that time."""
    with database.read() as tx:
        version = _allowed(tx, settings, sender.require_owner(tx), name, number)
        source = bots.archive(tx, version.source)
        found = Submission(version.name, version.program, bots.archive(tx, version.program.digest))
    if sum(map(len, unpack(source).values())) > settings.max_size * MB:
        cause = f"Version {version.number} is over the limit of {settings.max_size} MB"
        raise RefusedError(cause, "upload a smaller one.")
    with BotRunner(settings.limits, sandboxed=True) as runner:
        entries.try_out(found, settings, runner)
    with database.write() as tx:
        owner, name = sender.require_owner(tx), bot_name(tx, version.id)  # Either may have changed.
        _allowed(tx, settings, owner, name, version.number)
        arrival = Arrival(owner=owner, at=at, by_organiser=False)
        entered = uploads.accept(tx, replace(found, name=name), arrival)
    return Taken(Receipt(name, version.number, entered.change, ()), version.id)


def retire(database: Database, settings: Settings, owner: str, name: str) -> str:
    """Take an owner's bot off the ladder and out of the final. Give its name."""
    with database.write() as tx:
        name = _changeable(tx, owner, name).current.name
        if why := uploads.closed(settings):
            raise ForbiddenError(f"{why} No bot can be changed any more.")
        bots.retire(tx, name)
    return name


def prune_as_shown(database: Database, asked: Pruning, owner: str | None, shown: str) -> Pruned:
    """Prune, unless other versions would go than those whose `fingerprint` the owner was shown."""
    with database.read() as tx:
        found = storage.scope(tx, asked, owner)
    if found.bots and found.fingerprint != shown:
        cause = "Your versions have changed since that page was shown, so nothing was deleted"
        raise NotAllowedError(cause, "look again at what would go.")
    return storage.prune(database, asked, owner)


def _allowed(
    tx: Transaction, settings: Settings, owner: str, name: str, number: int | None
) -> bots.Version:
    current = _changeable(tx, owner, name).current
    version = bots.version(tx, current.name, number) if number else current
    version.require_unpruned()
    if why := slots.objection(tx, version.name, settings.bots_per_owner):
        raise NotAllowedError(*why)
    return version


def _changeable(tx: Transaction, owner: str, name: str) -> bots.Bot:
    bot = slots.own_bot(tx, owner, name)
    if bot.disqualified:
        cause = f"{bot.current.name} is disqualified, so it stays as it is"
        raise NotAllowedError(cause, "speak to the organiser.")
    return bot
