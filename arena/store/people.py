"""The people on a roster, each of whom plays as an owner. Only the organiser may see these."""

from msgspec import Struct
from msgspec.structs import asdict
from sqlalchemy import delete, insert, select, update

from arena.people import Person
from arena.store.database import Transaction
from arena.store.schema import people, tokens


class Member(Struct, frozen=True):
    """A person on the roster. Those in a team share an owner."""

    number: int
    owner: str
    person: Person


def every(tx: Transaction) -> list[Member]:
    """List them in the order in which they were added."""
    fields = Person.__struct_fields__
    return [
        Member(row.number, row.owner, Person(**{name: getattr(row, name) for name in fields}))
        for row in tx.execute(select(people).order_by(people.c.number))
    ]


def add(tx: Transaction, owner: str, person: Person) -> Member:
    added = tx.execute(insert(people).values(owner=owner, **asdict(person)))
    assert added.inserted_primary_key
    return Member(added.inserted_primary_key[0], owner, person)


def save(tx: Transaction, member: Member) -> None:
    """Store a member's new details. Their tokens follow them to another owner."""
    theirs = update(people).where(people.c.number == member.number)
    tx.execute(theirs.values(owner=member.owner, **asdict(member.person)))
    tx.execute(update(tokens).where(tokens.c.person == member.number).values(owner=member.owner))


def with_tokens(tx: Transaction) -> set[int]:
    """Give the numbers of those who have a token of their own that still works."""
    theirs = (tokens.c.person.is_not(None), ~tokens.c.revoked)
    return set(tx.scalars(select(tokens.c.person).where(*theirs)))


def remove(tx: Transaction, member: Member) -> None:
    tx.execute(delete(tokens).where(tokens.c.person == member.number))
    tx.execute(delete(people).where(people.c.number == member.number))
