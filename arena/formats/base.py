"""What every format provides, and the simplest one: a schedule that is fixed in advance."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Container, Iterable

from msgspec import Struct

from arena.errors import MachineError
from arena.records import MatchResult

MATCH_GAMES = 10
# How far to look for a match whose deals are not in play.
_LOOKAHEAD = 4000

Drawing = Callable[[float], None]  # is told how much of a schedule is drawn up, from 0 to 1


class PlannedMatch(Struct, frozen=True, gc=False):
    number: int  # from 1
    seating: tuple[int, ...]
    deal_set: int  # Matches with the same one play the same deals.
    games: int
    budget_seconds: float | None = None  # The format is told of a bot that takes longer in all.


class Format(ABC):
    """Hands out matches. Each comes back once, through `record` or `put_back`."""

    @abstractmethod
    def next_match(self, busy_deals: Container[int]) -> PlannedMatch | None:
        """Give a match that may start now and is on none of these deal sets, if there is one."""

    @abstractmethod
    def record(self, match: PlannedMatch, result: MatchResult) -> None:
        """Take in a match's result."""

    @abstractmethod
    def put_back(self, match: PlannedMatch, seconds: float) -> None:
        """Take back a match that was lost or broken off, after so many seconds."""

    @property
    @abstractmethod
    def finished(self) -> bool:
        """Whether no further result is wanted."""

    def unwanted(self) -> list[PlannedMatch]:
        """List the matches in play that should be broken off."""
        return []

    def overran(self, match: PlannedMatch, seat: int) -> None:  # noqa: B027 - few have budgets
        """Take note that a seat has passed its match's budget. The match goes on."""

    def needs_spare(self) -> bool:
        """Say whether a match should start even though every worker is busy."""
        return False

    def give_up(self, match: PlannedMatch, reason: str) -> None:
        """Deal with a match that was put back, and has been lost too often to try again."""
        raise MachineError(reason)


class Schedule(Format):
    """Plays given matches in order, whatever the results. It reads them only as far as needed."""

    def __init__(self, matches: Iterable[PlannedMatch]) -> None:
        self._unread = iter(matches)
        self._waiting: list[PlannedMatch] = []
        self._playing = 0

    def next_match(self, busy_deals: Container[int]) -> PlannedMatch | None:
        at = 0
        while at < len(self._waiting) or (at < _LOOKAHEAD and self._read_one()):
            if self._waiting[at].deal_set not in busy_deals:
                self._playing += 1
                return self._waiting.pop(at)
            at += 1
        return None

    def record(self, match: PlannedMatch, result: MatchResult) -> None:
        self._playing -= 1

    def put_back(self, match: PlannedMatch, seconds: float) -> None:
        self._playing -= 1
        self._waiting.insert(0, match)

    @property
    def finished(self) -> bool:
        return not (self._playing or self._waiting or self._read_one())

    def _read_one(self) -> bool:
        if match := next(self._unread, None):
            self._waiting.append(match)
        return match is not None
