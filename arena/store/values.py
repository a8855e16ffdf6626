"""How small values are written in a column."""

from collections.abc import Iterable
from datetime import UTC, datetime

from arena.errors import ArenaError, Hint, Remedy


class DamagedError(ArenaError):
    """Something stored is not what the arena wrote."""

    def __init__(self, what: str, hint: Hint = Remedy.RESTORE_BACKUP) -> None:
        super().__init__(f"{what} is damaged", hint)


def join(numbers: Iterable[int]) -> str:
    return ",".join(map(str, numbers))


def split(column: str) -> tuple[int, ...]:
    """Read a list of numbers. A damaged one is empty, which fails the caller's own checks."""
    try:
        return tuple(map(int, str(column).split(",")))
    except ValueError:
        return ()


def now() -> str:
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")
