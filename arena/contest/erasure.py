"""Removes a person for good. Their seat in each game stays, so that others keep their results."""

from itertools import count

from msgspec import Struct

from arena import text
from arena.contest import tokens
from arena.contest.moderation import bots_of, public_name
from arena.errors import ArenaError, Remedy, UsageError
from arena.programs.submission import checked_name
from arena.results.restate import restating
from arena.store import bots, competitions, entrants, owners, people, public
from arena.store.database import Database, Transaction
from arena.store.people import Member


class Erasure(Struct, frozen=True):
    """All that is to go."""

    owner: str | None = None  # None if the rest of a team stays, or a bot has no owner
    members: list[Member] = []
    bots: list[str] = []

    def __str__(self) -> str:
        who = [str(member.person) for member in self.members]
        if self.owner and not who:
            who.append(f"the owner {self.owner}")
        if self.bots:
            who.append(f"the bot{'s' * (len(self.bots) > 1)} {text.listed(self.bots, 100)}")
        return text.listed(who, 100)


def scope(tx: Transaction, typed: str) -> Erasure:
    """Work out what erasing an owner, a person or a bot would remove. Raises if it can't yet."""
    name = public_name(tx, typed)
    team = [member for member in people.every(tx) if member.owner == name]
    if name != checked_name(typed) and len(team) > 1:
        return Erasure(members=list(filter(None, [tokens.member_called(tx, typed)])))
    owner = name if owners.exists(tx, name) else None
    found = Erasure(owner, team, bots_of(tx, owner) if owner else [name])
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
    if found.owner:
        owners.remove(tx, found.owner)
    for name in filter(None, (found.owner, *found.bots)):
        public.set_muted(tx, name, False)
    with restating(tx, found.bots):
        for name, new in anonymous.items():
            bots.erase(tx, name, new)
    return list(anonymous.values())
