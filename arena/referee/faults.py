"""A bot's failure, and the limits that it is held to."""

from msgspec import Struct

from arena.perudo.moves import FaultKind


class Limits(Struct, frozen=True):
    move_seconds: float = 1.0
    start_seconds: float = 10.0
    memory_mb: int = 512
    bank_seconds: float = 0.0  # for each game, beyond `move_seconds`
    packages: tuple[str, ...] = ()  # the distributions that a Python bot may import, besides NumPy


class Fault(Exception):  # noqa: N818 - the game's own word
    """A bot has failed. `what` completes a sentence that starts with the bot's name.

    It goes into the game's record, so it holds nothing that varies between runs. `detail` is
    the bot's traceback or last output.
    """

    def __init__(self, kind: FaultKind, what: str, detail: str = "", hung: bool = False) -> None:
        super().__init__(what)
        self.kind = kind
        self.what = what
        self.detail = detail
        self.hung = hung
