"""The people on a roster, each of whom plays as an owner. Only the organiser may see these."""

from collections import defaultdict

from msgspec import Struct
from msgspec.structs import asdict
from sqlalchemy import delete, insert, select, update

from arena.people import Person
from arena.store import owners
from arena.store.database import Transaction
from arena.store.schema import former_owners, people, tokens, uploads


class Member(Struct, frozen=True):
    """A person on the roster. Those in a team share an owner."""

    number: int
    owner: str
    person: Person
    former: frozenset[str] = frozenset()  # the owners that they have left


def every(tx: Transaction) -> list[Member]:
    """List them in the order in which they were added."""
    former = defaultdict(set)
    for person, owner in tx.execute(select(former_owners)):
        former[person].add(owner)
    members = []
    for row in tx.execute(select(people).order_by(people.c.number)):
        person = Person(**{name: getattr(row, name) for name in Person.__struct_fields__})
        members.append(Member(row.number, row.owner, person, frozenset(former[row.number])))
    return members


def deserted(tx: Transaction) -> set[str]:
    """Give the owners that had people, and have nobody left."""
    left = select(former_owners.c.owner).where(former_owners.c.owner.not_in(select(people.c.owner)))
    return set(tx.scalars(left))


def graded_owners(tx: Transaction) -> list[str]:
    """List the owners, but for the deserted ones and organisers who take no part."""
    organisers = select(tokens.c.owner).where(tokens.c.organiser)
    staff = tx.scalars(organisers.except_(select(people.c.owner), select(uploads.c.owner)))
    return sorted(set(owners.every(tx)) - deserted(tx) - set(staff))


def add(tx: Transaction, owner: str, person: Person) -> Member:
    added = tx.execute(insert(people).values(owner=owner, **asdict(person)))
    assert added.inserted_primary_key
    return Member(added.inserted_primary_key[0], owner, person)


def save(tx: Transaction, member: Member) -> None:
    """Store a member's new details. Their tokens follow them to another owner."""
    theirs = update(people).where(people.c.number == member.number)
    tx.execute(theirs.values(owner=member.owner, **asdict(member.person)))
    tx.execute(update(tokens).where(tokens.c.person == member.number).values(owner=member.owner))
    tx.execute(delete(former_owners).where(former_owners.c.person == member.number))
    for owner in member.former:
        tx.execute(insert(former_owners).values(person=member.number, owner=owner))


def with_tokens(tx: Transaction) -> set[int]:
    """Give the numbers of those who have a token of their own that still works."""
    theirs = (tokens.c.person.is_not(None), ~tokens.c.revoked)
    return set(tx.scalars(select(tokens.c.person).where(*theirs)))


def remove(tx: Transaction, member: Member) -> None:
    for table in (tokens, former_owners):
        tx.execute(delete(table).where(table.c.person == member.number))
    tx.execute(delete(people).where(people.c.number == member.number))
