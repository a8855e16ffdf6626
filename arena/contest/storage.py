"""Each owner's quota, and pruning old versions to make room. Nothing is deleted unasked."""

import hashlib
from collections.abc import Collection, Mapping
from math import ceil

from msgspec import Struct

from arena import text
from arena.contest.moderation import bots_of, whom
from arena.contest.slots import own_bot
from arena.programs.submission import Submission
from arena.sandbox.process import MB
from arena.settings.model import Settings
from arena.store import bots, owners, public, storage
from arena.store.bots import Bot, Version
from arena.store.database import Database, Transaction

KEPT_LOGS = 50
_ENTRIES = 10  # of the largest size, which fit in a quota unless one is set


class Pruning(Struct, frozen=True, kw_only=True):
    """What is asked for. An active version always stays, as does one that a tournament needs."""

    name: str | None = None  # of a bot or, if the organiser asks, an owner; None means all
    version: int | None = None  # Only this one goes, even if it is a retired bot's last.
    keep: int = 0  # So many of each bot's latest versions stay too.
    retired: bool = False  # A retired bot keeps none, whatever `keep` is.
    # A version that stays keeps its output from so many matches of a ladder. None means all.
    keep_logs: int | None = KEPT_LOGS


class PrunedBot(Struct, frozen=True):
    """What goes of one bot. Its fields are public."""

    name: str
    versions: list[int]
    output_bytes: int


class Pruned(Struct, frozen=True):
    """What goes, or went. Its fields are public."""

    bots: list[PrunedBot]
    file_bytes: int  # less any that another version shares

    @property
    def fingerprint(self) -> str:
        going = [(bot.name, bot.versions) for bot in self.bots if bot.versions]
        return hashlib.sha256(ascii(going).encode()).hexdigest()

    def __str__(self) -> str:
        count = sum(len(bot.versions) for bot in self.bots)
        output = sum(bot.output_bytes for bot in self.bots)
        files = f"the files of {text.counted(count, 'version')} ({size(self.file_bytes)})"
        parts = [files] * bool(count) + [f"{size(output)} of output"] * bool(output)
        return text.listed(parts) or "nothing"


def size(count: int) -> str:
    """Write a number of bytes, rounded up so that what is over a limit never looks within it."""
    if count < MB:
        return f"{ceil(count / 1024):,} KB"
    return f"{ceil(10 * count / MB) / 10:,.1f}".removesuffix(".0") + " MB"


def quota(settings: Settings) -> int:
    return (settings.quota or _ENTRIES * settings.max_size) * MB


def used(tx: Transaction, owner: str) -> int:
    """Give the bytes that count against an owner's quota.

    They are those of the active versions' files, and of all that the owner could prune, output
    included. So pruning always makes room, however many tournaments keep their old versions.
    """
    names = bots_of(tx, owner)
    return sum(storage.charged_files(tx, names).values()) + storage.charged_output(tx, names)


def objection(
    tx: Transaction, submission: Submission, settings: Settings
) -> tuple[str, str] | None:
    """Give a cause and a hint if storing this would take its owner over their quota."""
    owner = owners.name_stem(submission.name)
    stored = storage.sizes(tx, bots_of(tx, owner))
    brought = {submission.program.digest: len(submission.archive)}
    if source := submission.source:
        brought[source.digest] = len(source.archive)
    more = sum(length for digest, length in brought.items() if digest not in stored)
    filled, most = used(tx, owner), quota(settings)
    if not more or filled + more <= most:
        return None
    if more > most:
        cause = f"That takes {size(more)}, and each entrant has room for {size(most)} in all"
        return cause, "make it smaller, or ask the organiser for more room."
    return (
        f"That takes {size(more)}, and your bots already fill {size(filled)} of your {size(most)}",
        "prune old versions on the site, under Your bots, or ask the organiser for more room.",
    )


def scope(tx: Transaction, asked: Pruning, owner: str | None = None) -> Pruned:
    """Work out what `prune` would delete."""
    names = _names(tx, asked, owner)
    return _sum_up([_plan(tx, name, asked, owner) for name in names], *_stock(tx, names))


def prune(database: Database, asked: Pruning, owner: str | None = None) -> Pruned:
    """Delete old versions' files and output, as the organiser asks or else as this owner does."""
    with database.read() as tx:
        names = _names(tx, asked, owner)
        stock = _stock(tx, names)
    plans = []
    for name in names:  # One at a time, so that a ladder or an upload need not wait for them all.
        with database.write() as tx:
            plan = _plan(tx, name, asked, owner)
            storage.prune(tx, [version.id for version in plan.versions])
            for output in plan.output:
                storage.drop(tx, output)
        plans.append(plan)
    return _sum_up(plans, *stock)


class _Plan(Struct, frozen=True):
    name: str
    versions: list[Version]
    output: list[storage.Output]


def _names(tx: Transaction, asked: Pruning, owner: str | None) -> list[str]:
    if owner:
        return [own_bot(tx, owner, asked.name).current.name] if asked.name else bots_of(tx, owner)
    if asked.name is None:
        return list(bots.by_name(tx))
    name = whom(tx, asked.name).name
    return bots_of(tx, name) if owners.exists(tx, name) else [name]


def _plan(tx: Transaction, name: str, asked: Pruning, owner: str | None) -> _Plan:
    bot = bots.by_name(tx, name).get(name)  # It may have just been renamed.
    # A disqualified bot's files are evidence, which only the organiser may destroy.
    if bot is None or bot.current.erased or (owner and bot.disqualified):
        return _Plan(name, [], [])
    every = [bots.version(tx, name, asked.version)] if asked.version else bots.versions_of(tx, name)
    needed = storage.tournaments_needing(public.restrict(tx) if owner else tx, name)
    going = _spare(bot, every, needed, asked)
    gone, output = set(going), []
    for version in every:
        # One that was pruned earlier may have had a match under way.
        if version.pruned or version in gone:
            output += storage.old_output(tx, version.id, None)
        elif asked.keep_logs is not None:
            output += storage.old_output(tx, version.id, asked.keep_logs)
    return _Plan(name, going, output)


def _spare(
    bot: Bot, every: list[Version], needed: Collection[int], asked: Pruning
) -> list[Version]:
    stored = [version for version in every if not version.pruned]
    if not (bot.retired and (asked.retired or asked.version)):
        older = stored[: max(len(stored) - asked.keep, 0)]
        stored = [version for version in older if version != bot.current]
    return [version for version in stored if version.id not in needed]


def _stock(tx: Transaction, names: list[str]) -> tuple[list[Version], dict[str, int]]:
    """Give all the stored versions of these bots' owners, and the sizes of their contents."""
    stems = set(map(owners.name_stem, names))
    theirs = [name for name in bots.by_name(tx) if owners.name_stem(name) in stems]
    every = (version for name in theirs for version in bots.versions_of(tx, name))
    return [version for version in every if not version.pruned], storage.sizes(tx, theirs)


def _sum_up(plans: list[_Plan], stored: list[Version], sizes: Mapping[str, int]) -> Pruned:
    going = {version.id for plan in plans for version in plan.versions}
    kept = {digest for one in stored if one.id not in going for digest in one.digests}
    return Pruned(
        [
            PrunedBot(
                plan.name,
                [version.number for version in plan.versions],
                sum(output.size for output in plan.output),
            )
            for plan in plans
            if plan.versions or plan.output
        ],
        sum(length for digest, length in sizes.items() if digest not in kept),
    )
