"""What a run needs of those who play its matches, on this machine or on many."""

from collections.abc import Callable
from typing import Protocol

from msgspec import Struct

from arena.records import MatchResult
from arena.referee.faults import Limits
from arena.referee.match import Match


class Conditions(Struct, frozen=True):
    """What holds for every match of a run."""

    limits: Limits
    sandboxed: bool
    duplicate_deals: bool


class Lost(Struct, frozen=True):
    """A match that the arena or a machine failed to finish. Nothing of it counts."""

    number: int
    reason: str


Archives = Callable[[str], bytes]  # a program's files, by digest


class Workers(Protocol):
    def free_hosts(self) -> list[str]:
        """The host of each worker that could start a match now."""

    def start(self, host: str, match: Match) -> None:
        """Every match that is started comes back from `wait`, as a result or as lost."""

    def wait(self, seconds: float) -> list[MatchResult | Lost]:
        """What has come back, waiting up to `seconds` for anything."""
