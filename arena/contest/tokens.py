"""Owners, and the tokens that they sign in with."""

import csv
import hashlib
import secrets
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from arena import text
from arena.contest import lookup
from arena.errors import Remedy, UsageError, did_you_mean
from arena.programs.samples import sample_paths
from arena.programs.submission import checked_name
from arena.store import bots, owners, people
from arena.store.database import Database, Transaction
from arena.store.names import objection
from arena.store.owners import Token

_MAX_OWNER = 100
_HEADINGS = ("name", "names", "owner", "owners", "sep=")


def create(
    database: Database, names: Sequence[str], hand_out: Callable[[list[tuple[str, str]]], None]
) -> None:
    """Make a token for each owner, or for none. If `hand_out` fails, nothing is stored."""
    with database.write() as tx:
        hand_out([(owner, issue(tx, _added(tx, owner))) for owner in map(owner_name, names)])


def create_one(database: Database, typed: str, organiser: bool = False) -> str:
    """Make a token for an owner, who may be new, or for a person on the roster."""
    with database.write() as tx:
        if whom := lookup.find(tx, typed):
            theirs = [member for member in people.every(tx) if member.owner == whom.name]
            member = whom.member or (theirs[0] if len(theirs) == 1 else None)
            return issue(tx, whom.name, member.number if member else None, organiser)
        # A slip would make a student's real name a public one.
        if guess := did_you_mean(typed, lookup.real_names(tx)):
            raise UsageError(f"{typed!r} is not on the roster", guess)
        return issue(tx, _added(tx, owner_name(typed)), None, organiser)


def _added(tx: Transaction, owner: str) -> str:
    if not owners.exists(tx, owner):
        require_free(tx, owner)
        owners.add(tx, owner)
    return owner


def issue(tx: Transaction, owner: str, person: int | None = None, organiser: bool = False) -> str:
    """Make a token for an owner, or for one of its people. Only its hash is stored."""
    secret = new_secret()
    owners.add_token(tx, owner, hashed(secret), person, organiser)
    return secret


def new_secret() -> str:
    return f"perudo_{secrets.token_urlsafe(24)}"


def require_free(tx: Transaction, owner: str, leaving: Iterable[str] = ()) -> None:
    """Raise unless a new owner may take this name, once the `leaving` names are gone."""
    taken = {owners.name_stem(name) for name in bots.by_name(tx)}
    taken |= {path.stem for path in sample_paths()}
    if owner in taken or owners.exists(tx, owner):
        raise UsageError(
            f"A bot, an owner or a sample is already named {owner!r}", "pick another name."
        )
    if refusal := objection(tx, owner, taken, leaving):
        raise UsageError(*refusal)


def without_tokens(database: Database, names: Sequence[str]) -> list[str]:
    with database.read() as tx:
        served = {token.owner for token in owners.all_tokens(tx) if not token.revoked}
    return [name for name in names if name not in served]


def recognise(tx: Transaction, secret: str) -> Token | None:
    """Give the token that this is the secret of, unless it is revoked."""
    return owners.working_token(tx, hashed(secret))


def owner_of(tx: Transaction, secret: str) -> str | None:
    """Say whose token this is, even if it is revoked. One that was erased is nobody's."""
    return owners.token_owner(tx, hashed(secret.strip()))


def revoke(database: Database, typed: str) -> tuple[str, int]:
    """Revoke an owner's tokens, or one team member's. Give whose, and how many still worked."""
    with database.write() as tx:
        whom = lookup.require(tx, typed, Remedy.CREATE_TOKEN)
        revoked = owners.revoke(tx, whom.name, whom.member.number if whom.member else None)
    return str(whom.member.person) if whom.member else whom.name, revoked


def owner_name(typed: str) -> str:
    name = typed.strip()
    if not 0 < len(name) <= _MAX_OWNER or ":" in name or text.one_line(name) != name:
        raise UsageError(
            f"{text.one_line(name, 40)!r} can't be an owner's name",
            f"use 1 to {_MAX_OWNER} printable characters, with no colon.",
        )
    return checked_name(name)


def read_names(path: Path) -> list[str]:
    """Read one name a line, as a person types them or a spreadsheet saves one column."""
    lines = text.decode(path.read_bytes(), str(path)).split("\n")
    names: list[str] = []
    for number, line in enumerate(lines, 1):
        line = " ".join(line.strip(",; \t\xa0").replace("\t", ";").split())
        cells = next(csv.reader([line])) if line.startswith('"') else [line]
        if len(cells) > 1 or ";" in line or ("," in line and not line.startswith('"')):
            raise UsageError(
                f"Line {number} of {path} has more than one column",
                'keep only the names, and put one with a comma in "quotes".',
            )
        name = cells[0].strip()
        if not name or line.startswith("```") or (not names and name.casefold() in _HEADINGS):
            continue
        if name.casefold() in map(str.casefold, names):
            raise UsageError(f"Line {number} of {path} repeats {name!r}", "make each name unique.")
        names.append(owner_name(name))
    if not names:
        raise UsageError(f"{path} has no names", "put one on each line.")
    return names


def hashed(secret: str) -> str:
    # A token has 192 random bits, so a fast hash is enough.
    return hashlib.sha256(secret.strip().encode(errors="replace")).hexdigest()
