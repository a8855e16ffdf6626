"""Removes a person for good. Their seat in each game stays, so that others keep their results."""

from itertools import count

from msgspec import Struct

from arena import text
from arena.contest.moderation import bots_of, whom
from arena.errors import ArenaError, Remedy, UsageError
from arena.results.restate import restating
from arena.store import actions, bots, competitions, entrants, owners, people, public
from arena.store.database import Database, Transaction
from arena.store.people import Member


class Erasure(Struct, frozen=True):
    """All that is to go."""

    members: list[Member] = []
    owners: list[str] = []  # A team stays while it has anyone else.
    bots: list[str] = []
    team: str | None = None  # that stays

    def __str__(self) -> str:
        who = [str(member.person) for member in self.members]
        who = who or [f"the owner {owner}" for owner in self.owners]
        if self.bots:
            who.append(f"the bot{'s' * (len(self.bots) > 1)} {text.listed(self.bots, 100)}")
        return text.listed(who, 100)


def scope(tx: Transaction, typed: str) -> Erasure:
    """Work out what erasing an owner, a person or a bot would remove. Raises if it can't yet."""
    meant, everyone = whom(tx, typed), people.every(tx)
    found = Erasure(bots=[meant.name])
    if owners.exists(tx, meant.name):
        going = [meant.member] if meant.member else [m for m in everyone if m.owner == meant.name]
        # What they handed in before they changed teams is theirs too, unless it is shared.
        shared = {name for m in everyone if m not in going for name in (m.owner, *m.former)}
        former = {name for member in going for name in member.former} - shared
        gone = [*([] if meant.member else [meant.name]), *sorted(former)]
        theirs = [bot for owner in gone for bot in bots_of(tx, owner)]
        found = Erasure(going, gone, theirs, meant.name if meant.member else None)
    for bot in found.bots:
        if bots.find(tx, bot).current.erased:
            raise UsageError(f"{bot} has been erased already.")
        for entry in entrants.entries_of(tx, bot):
            its = competitions.by_id(tx, entry.competition_id)
            if not (its.is_ladder or its.complete or its.cancelled):
                raise ArenaError(f"{bot} is in {its.label}, which is unfinished", Remedy.FINISH_IT)
    return found


def erase(database: Database, typed: str) -> tuple[Erasure, list[str]]:
    """Erase them, from the database's files too. Give what went, and the anonymous names."""
    try:
        with database.write() as tx:
            found = scope(tx, typed)
            anonymous = _remove(tx, found)
    except UsageError:
        database.scrub()  # They may be unknown because this was stopped here the last time.
        raise
    database.scrub()
    return found, anonymous


def _remove(tx: Transaction, found: Erasure) -> list[str]:
    taken = {*map(owners.name_stem, bots.by_name(tx)), *owners.every(tx)}
    free = (name for number in count(1) if (name := f"anonymous-{number}") not in taken)
    anonymous = dict(zip(found.bots, free, strict=False))
    for member in found.members:
        people.remove(tx, member)
    for owner in found.owners:
        owners.remove(tx, owner)
    for name in (*found.owners, *found.bots):
        public.set_muted(tx, name, False)
    actions.erase(tx, [*found.owners, *found.bots])
    with restating(tx, found.bots):
        for name, new in anonymous.items():
            bots.erase(tx, name, new)
    return list(anonymous.values())
