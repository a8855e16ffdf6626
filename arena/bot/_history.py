"""The finished rounds that one bot has been told of."""

from collections.abc import Callable, Iterable

import msgspec

from arena.perudo.moves import Round

_decode_round = msgspec.json.Decoder(Round).decode
# More than a match of the usual length has, and about a megabyte at most tables.
_KEPT_UNREAD = 500


def as_rounds(finished: Iterable[Round | msgspec.Raw | bytes]) -> list[Round]:
    return [one if isinstance(one, Round) else _decode_round(one) for one in finished]


class History:
    """Keeps finished rounds as JSON until they are asked for, since many bots never look.

    Such a bot must not pay for them in memory either. So given a `recall`, which fetches the first
    so many rounds again, unread rounds are forgotten until the bot first looks.
    """

    __slots__ = ("_forgotten", "_read", "_recall", "_unread")

    def __init__(self, recall: Callable[[int], Iterable[bytes]] | None = None) -> None:
        self._recall = recall
        self._forgotten = 0
        self._read: list[Round] = []
        self._unread: list[Round | msgspec.Raw] = []

    def __getstate__(self) -> object:
        self.first(0)  # A copy of a view can't recall anything.
        return super().__getstate__()

    def add(self, finished: Iterable[Round | msgspec.Raw]) -> int:
        """Add these rounds, and return how many there now are."""
        self._unread += finished
        if self._recall and len(self._unread) > _KEPT_UNREAD:
            self._forgotten += len(self._unread)
            self._unread.clear()
        return self._forgotten + len(self._read) + len(self._unread)

    def first(self, count: int) -> tuple[Round, ...]:
        if self._recall and self._forgotten:
            self._read = as_rounds(self._recall(self._forgotten + len(self._unread)))
        else:
            self._read += as_rounds(self._unread)
        self._recall, self._forgotten = None, 0
        self._unread.clear()
        return tuple(self._read[:count])
