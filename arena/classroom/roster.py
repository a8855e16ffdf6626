"""Brings the roster into line with a class list. It may be run again as the class changes.

Nobody is ever removed, since a list may cover only part of the class.
"""

import contextlib
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

from msgspec import Struct
from msgspec.structs import asdict, replace

from arena import text
from arena.classroom.aliases import aliases
from arena.classroom.class_list import ClassList
from arena.contest import tokens
from arena.errors import UsageError
from arena.people import Person, match
from arena.store import bots, owners, people, uploads
from arena.store.database import Database, Transaction
from arena.store.people import Member

COLUMNS = ("owner", "token", *Person.__struct_fields__)


class Enrolment(Struct):
    added: int = 0
    changed: list[str] = []  # a sentence each
    absent: list[Person] = []  # on the roster, and not on this list
    deserted: list[str] = []  # owners that have handed something in, and have nobody left


def enrol(
    database: Database, listed: ClassList, hand_out: Callable[[list[tuple[str, ...]]], None]
) -> Enrolment:
    """Add the list's new people, update the others, and make a token for each who has none.

    `hand_out` gets those tokens, in rows by `COLUMNS`. If it fails, nothing is stored.
    """
    with database.write() as tx:
        members, done = people.every(tx), Enrolment()
        earlier, has_teams = _recognised(listed, members), "team" in listed.columns
        persons = [
            _updated(old.person, new, has_teams) if old else new
            for old, new in zip(earlier, listed.people, strict=True)
        ]
        served, rows = people.with_tokens(tx), []
        placed = zip(persons, earlier, _owners(tx, persons, earlier, members), strict=True)
        for person, old, owner in placed:
            member = Member(old.number, owner, person) if old else people.add(tx, owner, person)
            if old and member != old:
                people.save(tx, member)
                done.changed.append(_change(old, member))
            if member.number not in served:
                token = tokens.issue(tx, owner, member.number)
                rows.append((owner, token, *asdict(person).values()))
        done.added = earlier.count(None)
        listed_again = set(earlier)
        done.absent = [member.person for member in members if member not in listed_again]
        done.deserted = _clear_deserted(tx, {member.owner for member in members})
        hand_out(rows)
    return done


def _clear_deserted(tx: Transaction, had_people: set[str]) -> list[str]:
    """Remove each owner that has nobody left, but for those with a record, which it gives."""
    deserted = had_people - {member.owner for member in people.every(tx)}
    kept = {one.owner for one in uploads.accepted(tx)} | {one.owner for one in uploads.refused(tx)}
    for owner in deserted - kept:
        owners.remove(tx, owner)
    return sorted(deserted & kept)


def _recognised(listed: ClassList, members: Sequence[Member]) -> list[Member | None]:
    """Find each row's person on the roster. Raises rather than add anyone twice."""
    found = match(listed.people, [member.person for member in members])
    for person, line, its in zip(listed.people, listed.lines, found, strict=True):
        if its.maybe:
            who = text.listed([str(members[at].person) for at in its.maybe])
            raise UsageError(
                f"Row {line} has {person}, who can't be told from {who} on the roster",
                "give everyone an id that is only theirs, and that stays the same.",
            )
    return [None if its.known is None else members[its.known] for its in found]


def _updated(old: Person, new: Person, has_teams: bool) -> Person:
    """Take what the list says, and keep what it leaves out."""
    said = {field: value for field, value in asdict(new).items() if value}
    return replace(old, **said | ({"team": new.team} if has_teams else {}))


def _owners(
    tx: Transaction,
    persons: Sequence[Person],
    earlier: Sequence[Member | None],
    members: Sequence[Member],
) -> list[str]:
    """Give each person's owner, and add those that are new.

    Entries belong to an owner, so a team or a person keeps the one that they had if they can:
    that of the very same people, or else that of the team's name, or else one that they absorb.
    """
    units: dict[str | int, list[Member | None]] = defaultdict(list)
    keys = [person.team.casefold() or at for at, person in enumerate(persons)]
    for key, old in zip(keys, earlier, strict=True):
        units[key].append(old)
    crews: dict[str, set[Member]] = defaultdict(set)
    for member in members:
        crews[member.owner].add(member)
        if member not in earlier and (team := member.person.team.casefold()) in units:
            units[team].append(member)  # They are not on this list, but are still in that team.
    with_bots = {owners.name_stem(name) for name in bots.by_name(tx)}
    best_first = sorted(crews, key=lambda owner: owner not in with_bots)

    def same_people(key: str | int, owner: str) -> bool:
        return crews[owner] == set(units[key])

    def same_team(key: str | int, owner: str) -> bool:
        return any(member.person.team.casefold() == key for member in crews[owner])

    def absorbed(key: str | int, owner: str) -> bool:
        return crews[owner].issubset(units[key])

    chosen: dict[str | int, str] = {}
    for keeps in (same_people, same_team, absorbed):
        for key in [key for key in units if key not in chosen]:
            if owner := next((owner for owner in best_first if keeps(key, owner)), None):
                chosen[key] = owner
                best_first.remove(owner)
    fresh = aliases()
    chosen |= {key: _new_owner(tx, fresh) for key in units if key not in chosen}
    return [chosen[key] for key in keys]


def _new_owner(tx: Transaction, fresh: Iterator[str]) -> str:
    while True:
        with contextlib.suppress(UsageError):
            tokens.require_free(tx, alias := next(fresh))
            owners.add(tx, alias)
            return alias


def _change(old: Member, new: Member) -> str:
    before, after = ({**asdict(one.person), "alias": one.owner} for one in (old, new))
    changes = [
        f"{field} {f'is now {value}' if value else 'is gone'}"
        for field, value in after.items()
        if value != before[field]
    ]
    return f"{old.person}: {', '.join(changes)}."
