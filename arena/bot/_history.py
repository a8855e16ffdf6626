"""The finished rounds that one bot has been told of."""

from collections.abc import Iterable

import msgspec

from arena.perudo.moves import Round

_decode_round = msgspec.json.Decoder(Round).decode


class History:
    """Rounds stay as JSON until they are asked for, since many bots never look."""

    __slots__ = ("_read", "_unread")

    def __init__(self) -> None:
        self._read: list[Round] = []
        self._unread: list[Round | msgspec.Raw] = []

    def add(self, finished: Iterable[Round | msgspec.Raw]) -> int:
        """Return how many rounds there now are."""
        self._unread += finished
        return len(self._read) + len(self._unread)

    def between(self, start: int, stop: int) -> tuple[Round, ...]:
        if self._unread:
            self._read += [
                one if isinstance(one, Round) else _decode_round(one) for one in self._unread
            ]
            self._unread.clear()
        return tuple(self._read[start:stop])
