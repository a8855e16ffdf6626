"""What differs between SQLite and PostgreSQL: connecting, transactions and locks."""

import re

from sqlalchemy import make_url
from sqlalchemy.exc import ArgumentError

from arena.errors import UsageError
from arena.store.backends.base import Backend
from arena.store.backends.postgresql import PostgreSQL
from arena.store.backends.sqlite import SQLite


def backend_for(target: str) -> Backend:
    # A URL with a slip in it must not be taken for a path, and shown with its password.
    if "://" not in target and not re.match(r"postgres[\w+]*:|\w+=\S* \w+=", target):
        return SQLite(target)
    try:
        url = make_url(target.replace("postgres://", "postgresql://", 1))
    except (ArgumentError, ValueError):
        raise UsageError(
            "That is not a database URL", "write one like postgresql://user@host/name."
        ) from None
    if url.get_backend_name() == "sqlite":
        return SQLite(url.database or "")
    if url.get_backend_name() == "postgresql":
        return PostgreSQL(url)
    raise UsageError(f"The arena can't use {url.get_backend_name()}", "use SQLite or PostgreSQL.")
