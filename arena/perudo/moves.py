"""What a player can do, and how a round is written down.

These structs are also the wire, storage and export format, so their fields are public.
"""

from collections.abc import Iterator
from typing import ClassVar, Literal

from msgspec import Struct

FaultKind = Literal["startup", "crash", "timeout", "memory", "protocol", "illegal"]
Hand = tuple[int, ...]


class _Value(Struct, frozen=True, gc=False, omit_defaults=True, repr_omit_defaults=True):
    pass


class _Claim(_Value, frozen=True, eq=False):
    """Unpacks, hashes and compares as `(quantity, face)`, which is how authors write a bid.

    That order is not the game's, which depends on the rules and the round; see `bids_in`.
    """

    def _pair(self) -> tuple[int, int]:
        return self.quantity, self.face  # type: ignore[attr-defined]

    def __iter__(self) -> Iterator[int]:
        return iter(self._pair())

    def __getitem__(self, index: int) -> int:
        return self._pair()[index]

    def __hash__(self) -> int:
        return hash(self._pair())

    def __eq__(self, other: object) -> bool:
        return self._pair() == (other._pair() if isinstance(other, _Claim) else other)

    def __ne__(self, other: object) -> bool:
        return not self == other

    def __lt__(self, other: "_Claim | tuple[int, int]") -> bool:
        return self._pair() < tuple(other)

    def __gt__(self, other: "_Claim | tuple[int, int]") -> bool:
        return self._pair() > tuple(other)

    def __le__(self, other: "_Claim | tuple[int, int]") -> bool:
        return self._pair() <= tuple(other)

    def __ge__(self, other: "_Claim | tuple[int, int]") -> bool:
        return self._pair() >= tuple(other)


class Bid(_Claim, frozen=True):
    """The claim that at least `quantity` dice on the table count as `face`."""

    quantity: int
    face: int
    say: str | None = None


class Dudo(_Value, frozen=True):
    """The claim that the last bid is false."""

    say: str | None = None


class Calza(_Value, frozen=True):
    """The claim that the last bid is exactly right."""

    say: str | None = None


Move = Bid | Dudo | Calza


class PlacedBid(_Claim, frozen=True):
    """A bid that `seat` has made."""

    seat: int
    quantity: int
    face: int
    say: str | None = None


class Range(_Value, frozen=True):
    """The quantities that may be bid on one face, both ends included."""

    face: int
    min: int
    max: int


class DudoEnd(_Value, frozen=True, tag="dudo"):
    seat: int
    count: int
    loser: int
    say: str | None = None

    type: ClassVar[Literal["dudo"]] = "dudo"
    fault: ClassVar[None] = None


class CalzaEnd(_Value, frozen=True, tag="calza"):
    seat: int
    count: int
    loser: int | None
    say: str | None = None

    type: ClassVar[Literal["calza"]] = "calza"
    fault: ClassVar[None] = None


class ForfeitEnd(_Value, frozen=True, tag="forfeit"):
    seat: int
    fault: FaultKind
    message: str | None = None

    # Every end has every attribute, so that one bot's forfeit can't crash another that reads it.
    type: ClassVar[Literal["forfeit"]] = "forfeit"
    count: ClassVar[None] = None
    loser: ClassVar[None] = None
    say: ClassVar[None] = None


End = DudoEnd | CalzaEnd | ForfeitEnd


class Round(_Value, frozen=True):
    """A finished round, with every hand shown."""

    game: int
    round: int
    palifico: bool
    hands: tuple[Hand, ...]
    bids: tuple[PlacedBid, ...]
    end: End
