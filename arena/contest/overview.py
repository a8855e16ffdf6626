"""All that an organiser may know of each owner."""

from collections import defaultdict

from msgspec import Struct

from arena.contest.lookup import label_of
from arena.contest.moderation import whom
from arena.people import Person
from arena.store import bots, owners, people, public, uploads
from arena.store.bots import Bot
from arena.store.database import Transaction
from arena.store.owners import Token, name_stem
from arena.store.uploads import Refusal, Upload


class Dossier(Struct):
    """An owner or, for bots that have none, the part of their names before any colon."""

    name: str
    is_owner: bool
    muted: set[str] = set()  # among its own name and those of its bots
    people: list[Person] = []
    bots: list[Bot] = []
    tokens: list[Token] = []
    uploads: list[Upload | Refusal] = []  # newest first

    @property
    def refusals(self) -> int:
        return sum(isinstance(one, Refusal) for one in self.uploads)


def dossiers(tx: Transaction) -> dict[str, Dossier]:
    """Give them by name, with the owners first."""
    found = {name: Dossier(name, True) for name in sorted(owners.every(tx), key=str.casefold)}
    for name, bot in sorted(bots.by_name(tx).items()):
        found.setdefault(name_stem(name), Dossier(name_stem(name), False)).bots.append(bot)
    for member in people.every(tx):
        found[member.owner].people.append(member.person)
    for token in owners.all_tokens(tx):
        found[token.owner].tokens.append(token)
    for upload in reversed(uploads.every(tx)):
        found[upload.owner].uploads.append(upload)
    muted = defaultdict(set)
    for name in public.muted(tx):
        muted[name_stem(name)].add(name)
    for name, dossier in found.items():
        dossier.muted = muted[name]
    return found


def dossier(tx: Transaction, typed: str) -> Dossier:
    found = dossiers(tx)
    return found.get(typed) or found[name_stem(whom(tx, typed).name)]


def team(tx: Transaction, owner: str) -> list[tuple[Person, str | None]]:
    """Give an owner's people, each with what to call them so as to act on them alone."""
    return [(one.person, label_of(tx, one)) for one in people.every(tx) if one.owner == owner]
