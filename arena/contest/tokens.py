"""Owners, and the tokens that they sign in with."""

import csv
import hashlib
import secrets
from collections.abc import Sequence
from pathlib import Path

from arena import text
from arena.errors import Remedy, UsageError, did_you_mean
from arena.programs.samples import sample_paths
from arena.programs.submission import checked_name
from arena.store import bots, owners
from arena.store.database import Database, Transaction
from arena.store.names import objection

_MAX_OWNER = 100
_HEADINGS = ("name", "names", "owner", "owners", "sep=")


def create(database: Database, names: Sequence[str]) -> list[tuple[str, str]]:
    """Make a new token for each owner, or for none. Only its hash is stored."""
    made = [(owner_name(name), f"perudo_{secrets.token_urlsafe(24)}") for name in names]
    with database.write() as tx:
        taken = {owners.name_stem(name) for name in bots.by_name(tx)}
        taken |= {path.stem for path in sample_paths()}
        for owner, token in made:
            if not owners.exists(tx, owner):
                if owner in taken:
                    raise UsageError(
                        f"A bot or a sample is already named {owner!r}", "pick another name."
                    )
                if refusal := objection(tx, owner, taken):
                    raise UsageError(*refusal)
                owners.add(tx, owner)
            owners.add_token(tx, owner, _hashed(token))
    return made


def without_tokens(database: Database, names: Sequence[str]) -> list[str]:
    with database.read() as tx:
        served = {token.owner for token in owners.all_tokens(tx) if not token.revoked}
    return [name for name in names if name not in served]


def holder(database: Database, token: str) -> str | None:
    with database.read() as tx:
        return owners.holder(tx, _hashed(token.strip()))


def revoke(database: Database, owner: str) -> int:
    with database.write() as tx:
        return owners.revoke(tx, known_owner(tx, owner))


def known_owner(tx: Transaction, name: str) -> str:
    owner = owner_name(name)
    if not owners.exists(tx, owner):
        hint = did_you_mean(owner, owners.every(tx)) or Remedy.CREATE_TOKEN
        raise UsageError(f"There is no owner {owner!r}", hint)
    return owner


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


def _hashed(token: str) -> str:
    # A token has 192 random bits, so a fast hash is enough.
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()
