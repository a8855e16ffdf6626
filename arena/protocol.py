"""Protocol 1: the messages that the referee sends, and what each may reveal."""

import re
from operator import attrgetter
from typing import Generic, TypeVar

from msgspec import Raw, Struct
from msgspec.structs import replace

from arena.perudo.game import Game
from arena.perudo.moves import ForfeitEnd, Hand, PlacedBid, Range, Round
from arena.perudo.rules import Rules

PROTOCOL = 1
MAX_REPLY_BYTES = 64 * 1024
# The Python host reports its bot's failures under this action. It is not part of the protocol.
HOST_REPORT = "_fault"
# Nor is this line, with which the host asks, once, for every round that it was sent, a line each.
HOST_RECALL = b"_history"
_MOST_PARAMS = 100
_LARGEST_PARAM = 1e15  # A float holds every whole number up to here.
_say = attrgetter("say")
# A round goes to every seat, so the referee encodes it once and passes it on as it is.
Finished = TypeVar("Finished", Round, Raw)


class Param(Struct, frozen=True):
    """A number that a bot declares in its `ready`, so that the workbench may change it."""

    name: str
    default: int | float
    lowest: int | float
    highest: int | float
    whole: bool = False

    def __post_init__(self) -> None:
        if not re.fullmatch(r"\w[\w.-]{0,39}", self.name):
            raise ValueError(
                f"a param's name is 1 to 40 letters, digits, _, . or -, not {self.name[:50]!r}"
            )
        numbers = (self.default, self.lowest, self.highest)
        if not all(abs(number) <= _LARGEST_PARAM for number in numbers):  # NaN fails too.
            flaw = f"needs finite numbers, no larger than {_LARGEST_PARAM:g}"
        elif self.whole and any(number % 1 for number in numbers):
            flaw = "is whole, but its numbers are not"
        elif self.lowest >= self.highest:
            flaw = f"has a lowest of {self.lowest}, which is not below its highest, {self.highest}"
        elif not self.lowest <= self.default <= self.highest:
            flaw = f"has a default of {self.default}, outside {self.lowest} to {self.highest}"
        else:
            return
        raise ValueError(f"the param {self.name!r} {flaw}")


def declare(new: Param, declared: dict[str, Param]) -> None:
    """Add a param to those of one bot, or raise `ValueError`."""
    if declared.setdefault(new.name, new) != new:
        raise ValueError(f"the param {new.name!r} is declared twice, with different numbers")
    if len(declared) > _MOST_PARAMS:
        raise ValueError(f"a bot may declare at most {_MOST_PARAMS} params")


class Hello(Struct, frozen=True, omit_defaults=True, tag="hello"):
    protocol: int
    seat: int
    players: int
    games: int
    move_seconds: float
    rules: Rules
    params: dict[str, int | float] = {}  # in place of their defaults; only the workbench sends any


def greeting(
    rules: Rules, seat: int = 0, players: int = 2, games: int = 1, move_seconds: float = 1.0
) -> Hello:
    """Make the message that opens a match for one seat."""
    return Hello(PROTOCOL, seat, players, games, move_seconds, rules)


class Turn(Struct, Generic[Finished], frozen=True, gc=False, tag="turn"):
    id: int
    game: int
    round: int
    seed: int
    dice: Hand
    dice_counts: tuple[int, ...]
    palifico: bool
    bids: tuple[PlacedBid, ...]
    legal: tuple[Range, ...]
    calls: tuple[str, ...]
    finished: tuple[Finished, ...]
    bank_seconds: float = 0.0  # what is left of it


class Briefing(Generic[Finished]):
    """Writes the turns of one bot process, and remembers what it has yet to be told."""

    def __init__(self) -> None:
        self._turns = 0
        self._unseen: list[Finished] = []

    def observe(self, finished: Finished) -> None:
        """Take a round as `shown_to_bots` gives it."""
        self._unseen.append(finished)

    def turn(self, game: Game, bank_seconds: float = 0.0) -> Turn[Finished]:
        self._turns += 1
        seat = game.seat
        finished = tuple(self._unseen)
        self._unseen.clear()
        return Turn(
            self._turns,
            game.number,
            game.round,
            game.seeds[seat],
            game.hands[seat],
            game.dice_counts,
            game.palifico,
            bids_shown(game),
            game.legal,
            game.calls,
            finished,
            bank_seconds,
        )


def bids_shown(game: Game) -> tuple[PlacedBid, ...]:
    return _silent(game.bids) if game.has_remarks and not game.rules.table_talk else game.bids


def shown_to_bots(finished: Round, rules: Rules) -> Round:
    """Rid a round of the text that bots could collude through or know each other by."""
    bids, end = finished.bids, finished.end
    if not isinstance(end, ForfeitEnd) and not end.say and not any(map(_say, bids)):
        return finished
    if isinstance(end, ForfeitEnd):
        end = ForfeitEnd(end.seat, end.fault)
    elif end.say and not rules.table_talk:
        end = replace(end, say=None)
    return replace(finished, bids=bids if rules.table_talk else _silent(bids), end=end)


def _silent(bids: tuple[PlacedBid, ...]) -> tuple[PlacedBid, ...]:
    return tuple([replace(bid, say=None) if bid.say else bid for bid in bids])
