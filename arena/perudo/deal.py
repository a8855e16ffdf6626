"""All the chance in one game, fixed beforehand by a secret key.

Values come from SHAKE-256 over the key, so that revealed dice and seeds predict nothing.
Stored games are verified against this derivation: it must never change.
"""

from hashlib import shake_256
from itertools import count
from typing import Protocol

from arena.perudo.moves import Hand
from arena.perudo.rules import MAX_DICE

_FACE_OF_BYTE = bytes(byte % 6 + 1 for byte in range(256))
_BIASED_BYTES = bytes(range(252, 256))


class Deal(Protocol):
    def opener(self, players: int) -> int:
        """Give the seat that wins the roll to open."""

    def hands(self, round_number: int, dice_counts: tuple[int, ...]) -> tuple[Hand, ...]:
        """Give each seat's dice for a round."""

    def seed(self, seat: int) -> int:
        """Give the seed for a bot's own randomness, below 2**32."""


def derive(key: bytes, label: str, size: int = 32) -> bytes:
    """Derive bytes that tell nothing of the key, or of what other labels give."""
    return shake_256(len(key).to_bytes(8) + key + label.encode()).digest(size)


class KeyedDeal:
    def __init__(self, key: bytes) -> None:
        self._key = key

    def opener(self, players: int) -> int:
        seats = list(range(players))
        attempts = count()
        while len(seats) > 1:
            rolls = self._roll(f"open {next(attempts)}", players)
            highest = max(rolls[seat] for seat in seats)
            seats = [seat for seat in seats if rolls[seat] == highest]
        return seats[0]

    def hands(self, round_number: int, dice_counts: tuple[int, ...]) -> tuple[Hand, ...]:
        # Each seat has a fixed stretch of the roll, so games on one deal stay alike.
        rolls = self._roll(f"round {round_number}", len(dice_counts) * MAX_DICE)
        starts = range(0, len(rolls), MAX_DICE)
        return tuple([tuple(rolls[at : at + n]) for at, n in zip(starts, dice_counts, strict=True)])

    def seed(self, seat: int) -> int:
        return int.from_bytes(derive(self._key, f"seed {seat}", 4))

    def _roll(self, label: str, dice: int) -> bytes:
        size = dice
        rolls = b""
        while len(rolls) < dice:
            size += 16
            rolls = derive(self._key, label, size).translate(_FACE_OF_BYTE, _BIASED_BYTES)
        return rolls[:dice]
