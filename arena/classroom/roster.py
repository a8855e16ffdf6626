"""Brings the roster into line with a class list. It may be run again as the class changes.

Nobody is ever removed, since a list may cover only part of the class.
"""

from collections.abc import Callable, Sequence

from msgspec import Struct
from msgspec.structs import asdict, replace

from arena import text
from arena.classroom.class_list import ClassList
from arena.classroom.teams import choose_owners
from arena.contest import tokens
from arena.errors import UsageError
from arena.people import Person, match
from arena.store import owners, people, uploads
from arena.store.database import Database
from arena.store.people import Member

COLUMNS = ("owner", "token", *Person.__struct_fields__)


class Enrolment(Struct):
    added: int = 0
    changed: list[str] = []  # a sentence each
    absent: list[Person] = []  # on the roster, and not on this list
    deserted: list[str] = []  # owners that have handed something in, and now have nobody
    adopted: dict[str, str] = {}  # who has taken over each owner from before the roster


def enrol(
    database: Database, listed: ClassList, hand_out: Callable[[list[tuple[str, ...]]], None]
) -> Enrolment:
    """Add the list's new people, update the others, and make a token for each who has none.

    `hand_out` gets those tokens, in rows by `COLUMNS`. If it fails, nothing is stored.
    """
    with database.write() as tx:
        members, done = people.every(tx), Enrolment()
        earlier = _recognised(listed, members)
        persons = [
            _updated(old.person, new, listed.settles_teams) if old else new
            for old, new in zip(earlier, listed.people, strict=True)
        ]
        served, rows = people.with_tokens(tx), []
        deserted = people.deserted(tx)
        unclaimed = set(owners.every(tx)) - {member.owner for member in members} - deserted
        placed = zip(persons, earlier, choose_owners(tx, persons, earlier, members), strict=True)
        for person, old, owner in placed:
            if old:
                member = Member(old.number, owner, person, (old.former | {old.owner}) - {owner})
            else:
                member = people.add(tx, owner, person)
            if owner in unclaimed:
                done.adopted[owner] = person.handle
            if old and member != old:
                people.save(tx, member)
                done.changed.append(_change(old, member))
            if member.number not in served:
                token = tokens.issue(tx, owner, member.number)
                rows.append((owner, token, *asdict(person).values()))
        done.added = earlier.count(None)
        listed_again = set(earlier)
        done.absent = [member.person for member in members if member not in listed_again]
        entered = {upload.owner for upload in uploads.accepted(tx)}
        done.deserted = sorted((people.deserted(tx) - deserted) & entered)
        hand_out(rows)
    return done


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


def _updated(old: Person, new: Person, with_team: bool) -> Person:
    """Take what the list says, and keep what it leaves out."""
    said = {field: value for field, value in asdict(new).items() if value}
    return replace(old, **said | ({"team": new.team} if with_team else {}))


def _change(old: Member, new: Member) -> str:
    before, after = ({**asdict(one.person), "alias": one.owner} for one in (old, new))
    changes = [
        f"{field} {f'is now {value}' if value else 'is gone'}"
        for field, value in after.items()
        if value != before[field]
    ]
    return f"{old.person}: {', '.join(changes)}."
