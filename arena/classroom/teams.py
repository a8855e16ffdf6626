"""Decides which owner each team, or each person who is in none, plays as.

Entries belong to an owner, so people keep the one that they had wherever they can.
"""

import contextlib
from collections import defaultdict
from collections.abc import Iterator, Sequence

from arena.classroom.aliases import aliases
from arena.contest import tokens
from arena.errors import UsageError
from arena.people import Person, meant_by, same_name
from arena.store import bots, owners
from arena.store.database import Transaction
from arena.store.people import Member

_Key = str | int  # a team's name, or the place in the list of someone who is in no team


def choose_owners(
    tx: Transaction,
    persons: Sequence[Person],
    earlier: Sequence[Member | None],
    members: Sequence[Member],
) -> list[str]:
    """Give each listed person's owner, and add those that are new.

    `earlier` has each of them as the roster knew them, and `members` is all of the roster.
    """
    keys: list[_Key] = [person.team.casefold() or at for at, person in enumerate(persons)]
    units: dict[_Key, set[Member | None]] = defaultdict(set)
    for key, old in zip(keys, earlier, strict=True):
        units[key].add(old)
    crews: dict[str, set[Member]] = defaultdict(set)
    first_crews: dict[str, set[Member]] = defaultdict(set)
    for member in members:
        crews[member.owner].add(member)
        for owner in member.former or [member.owner]:
            first_crews[owner].add(member)
    for member in set(members).difference(earlier):
        if (team := member.person.team.casefold()) in units:
            units[team].add(member)  # They are not on this list, but are still in that team.
    with_bots = {owners.name_stem(name) for name in bots.by_name(tx)}
    free = sorted(owners.every(tx), key=lambda owner: owner not in with_bots)
    named = {
        owner: [keys[at] for at in meant_by(owner, persons)]
        for owner in free
        if not (crews[owner] or first_crews[owner])
    }

    def are_its_people(key: _Key, owner: str) -> bool:
        return crews[owner] == units[key]

    def have_its_name(key: _Key, owner: str) -> bool:
        return any(member.person.team.casefold() == key for member in crews[owner])

    def return_to_it(key: _Key, owner: str) -> bool:
        """Undo a change of teams, as after a run with the wrong column."""
        return first_crews[owner] == units[key]

    def absorb_it(key: _Key, owner: str) -> bool:
        return bool(crews[owner]) and crews[owner] <= units[key]

    def were_it_before_the_roster(key: _Key, owner: str) -> bool:
        is_the_team = isinstance(key, str) and same_name(key, owner)
        return owner in named and (named[owner] == [key] or is_the_team)

    chosen: dict[_Key, str] = {}
    for claim in (
        are_its_people,
        have_its_name,
        return_to_it,
        absorb_it,
        were_it_before_the_roster,
    ):
        for key in [key for key in units if key not in chosen]:
            if owner := next((owner for owner in free if claim(key, owner)), ""):
                chosen[key] = owner
                free.remove(owner)
    fresh = aliases()
    chosen |= {key: _new_owner(tx, fresh) for key in units if key not in chosen}
    return [chosen[key] for key in keys]


def _new_owner(tx: Transaction, fresh: Iterator[str]) -> str:
    while True:
        with contextlib.suppress(UsageError):
            tokens.require_free(tx, alias := next(fresh))
            owners.add(tx, alias)
            return alias
