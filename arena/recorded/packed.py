"""Many games, kept in little memory."""

import zlib
from collections.abc import Iterable, Sequence
from typing import overload

from msgspec import json

from arena import text
from arena.records import GameRecord

_decode = json.Decoder(GameRecord).decode


class PackedGames(Sequence[GameRecord]):
    """Reads as a list of records, but keeps each compressed until it is asked for."""

    def __init__(self, records: Iterable[GameRecord] = ()) -> None:
        self._packed: list[bytes] = []
        for record in records:
            self.append(record)

    def append(self, record: GameRecord) -> None:
        self._packed.append(zlib.compress(json.encode(record), 1))

    def __len__(self) -> int:
        return len(self._packed)

    @overload
    def __getitem__(self, at: int) -> GameRecord: ...
    @overload
    def __getitem__(self, at: slice) -> list[GameRecord]: ...
    def __getitem__(self, at: int | slice) -> GameRecord | list[GameRecord]:
        if isinstance(at, slice):
            return [self[one] for one in range(len(self))[at]]
        return _decode(zlib.decompress(self._packed[at]))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Sequence) and list(self) == list(other)

    def __repr__(self) -> str:
        return f"<{text.counted(len(self), 'game')}>"
