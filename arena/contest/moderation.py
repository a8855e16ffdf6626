"""Dealing with an offensive name or remark. No game or rating is lost."""

from arena.contest import lookup, tokens
from arena.contest.lookup import Whom
from arena.errors import Remedy, UsageError
from arena.programs.submission import checked_name
from arena.results.restate import restating
from arena.store import actions, bots, names, owners, public
from arena.store.database import Database, Transaction


def rename(database: Database, typed: str, new: str) -> dict[str, str]:
    """Rename a bot, or an owner with all their bots. Give each new name by the old one."""
    with database.write() as tx:
        name, new = whom(tx, typed).name, checked_name(new)
        if new == name:
            raise UsageError(f"It is named {name!r} already.")
        if owners.exists(tx, name):
            changes = {old: new + old.removeprefix(name) for old in (name, *bots_of(tx, name))}
            tokens.require_free(tx, tokens.owner_name(new), leaving=changes)
            owners.rename(tx, name, new)
        else:
            changes = {name: _free_for_bot(tx, name, new)}
        with restating(tx, changes):
            for old, its_new in changes.items():
                bots.rename(tx, old, checked_name(its_new))
        actions.rename(tx, changes)
        for old in public.muted(tx) & changes.keys():
            public.set_muted(tx, old, False)
            public.set_muted(tx, changes[old], True)
    return changes


def mute(database: Database, typed: str, undo: bool) -> str:
    """Hide the remarks of a bot, or of all an owner's, now and later. Give its public name."""
    with database.write() as tx:
        name = whom(tx, typed).name
        if undo and (stem := owners.name_stem(name)) != name and stem in public.muted(tx):
            raise UsageError(f"All the bots of {stem} are muted", "undo that instead.")
        public.set_muted(tx, name, not undo)
    return name


def whom(tx: Transaction, typed: str) -> Whom:
    return lookup.require(tx, typed, Remedy.LIST_BOTS, or_bot=True)


def bots_of(tx: Transaction, owner: str) -> list[str]:
    return [name for name in bots.by_name(tx) if owners.name_stem(name) == owner]


def _free_for_bot(tx: Transaction, name: str, new: str) -> str:
    """Check a bot's new name. A bot never changes owner, so an owner's gets a new label."""
    if owners.exists(tx, owner := owners.name_stem(name)):
        new = f"{owner}:{new.removeprefix(f'{owner}:')}"
    elif owners.exists(tx, owners.name_stem(new)):
        raise UsageError(f"The name {new!r} is an entrant's", "pick another.")
    if bots.by_name(tx, new):
        raise UsageError(f"A bot is already named {new!r}", "pick another name.")
    if objection := names.objection(tx, new, leaving=[name]):
        raise UsageError(*objection)
    return new
