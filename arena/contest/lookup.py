"""Finds whom an organiser means by a public name, a team, a real name or an id."""

import contextlib
from collections.abc import Sequence

from msgspec import Struct

from arena import text
from arena.errors import Hint, UsageError, did_you_mean
from arena.people import meant_by, same_name
from arena.programs.submission import checked_name
from arena.store import bots, owners, people
from arena.store.database import Transaction
from arena.store.people import Member


class Whom(Struct, frozen=True):
    name: str  # the public one, of an owner or a bot
    member: Member | None = None  # if it is one of a team that was meant


def find(tx: Transaction, typed: str, or_bot: bool = False) -> Whom | None:
    """Find an owner or, with `or_bot`, a bot. Raises if it could be several."""
    name, members = checked_name(typed), people.every(tx)
    if owners.exists(tx, name) or (or_bot and bots.by_name(tx, name)):
        return Whom(name)
    found = members_called(name, members)
    if len({member.owner for member in found}) > 1:
        who = text.listed([str(member.person) for member in found])
        raise UsageError(f"{name!r} fits {who}", "give an id that is only theirs, or their alias.")
    if not found:
        return None
    team = [member for member in members if member.owner == found[0].owner]
    if 1 < len(found) < len(team):
        raise UsageError(f"{name!r} fits several of one team", "give an id that is only theirs.")
    return Whom(found[0].owner, None if found == team else found[0])


def require(tx: Transaction, typed: str, hint: Hint, or_bot: bool = False) -> Whom:
    """Do as `find` does, and raise if there is nobody. A near miss takes the place of the hint."""
    if found := find(tx, typed, or_bot):
        return found
    known = [*owners.every(tx), *(bots.by_name(tx) if or_bot else ()), *real_names(tx)]
    cause = f"There is no {'bot or ' * or_bot}owner {typed.strip()!r}"
    raise UsageError(cause, did_you_mean(typed, known) or hint)


def bot_name(tx: Transaction, typed: str) -> str:
    """Give the name of the bot that is meant, or else what was typed."""
    found = find(tx, typed, or_bot=True) if typed.strip() and typed.isprintable() else None
    return found.name if found else typed


def label_of(tx: Transaction, member: Member) -> str | None:
    """Give an id or a name by which `find` finds only this one of a team, if there is one."""
    for label in (*member.person.ids.values(), member.person.name):
        with contextlib.suppress(UsageError):
            if find(tx, label, or_bot=True) == Whom(member.owner, member):
                return label
    return None


def members_called(label: str, members: Sequence[Member]) -> list[Member]:
    """Give a team's members, or else those with this id or name."""
    team = [member for member in members if same_name(label, member.person.team)]
    return team or [members[at] for at in meant_by(label, [one.person for one in members])]


def real_names(tx: Transaction) -> list[str]:
    """List every name, team and id on the roster."""
    persons = (member.person for member in people.every(tx))
    return [word for one in persons for word in (one.name, one.team, *one.ids.values()) if word]
