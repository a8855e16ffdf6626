"""What a run needs of those who play its matches, on this machine or on many."""

from collections.abc import Callable, Iterable
from typing import Protocol

from msgspec import Struct

from arena.programs.program import Program
from arena.records import MatchResult
from arena.referee.faults import Limits
from arena.referee.match import Match


class Confinement(Struct, frozen=True):
    """How the bots of a run are held, in every match."""

    limits: Limits
    sandboxed: bool
    duplicate_deals: bool
    package_versions: dict[str, str] = {}  # No Python bot plays where they are others.


class Lost(Struct, frozen=True):
    """A match that the arena or a machine failed to finish. Nothing of it counts."""

    number: int
    reason: str


class Overran(Struct, frozen=True):
    """Word from a match in play, that a seat has passed its budget."""

    number: int
    seat: int


Reply = MatchResult | Lost | Overran
Archives = Callable[[str], bytes]  # gives a program's files, by digest


class Workers(Protocol):
    def require(self, programs: Iterable[Program]) -> None:
        """Raise unless these programs can run here. The first call comes before any match."""

    def free_hosts(self, spare: int = 0) -> list[str]:
        """List the host of each worker that could start a match now, with so many to spare."""

    def start(self, host: str, match: Match) -> None:
        """Start a match. It comes back from `wait`, as a result or as lost."""

    def break_off(self, number: int) -> None:
        """Stop a match that was started. It still comes back from `wait`."""

    def wait(self, seconds: float) -> list[Reply]:
        """Give what has come back, after waiting up to `seconds` for anything."""
