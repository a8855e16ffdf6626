"""The options of a game, and the presets."""

from typing import Literal

from msgspec import Struct

ACE = 1
FACES = (1, 2, 3, 4, 5, 6)
MAX_DICE = 10
MAX_PLAYERS = 12
MAX_REMARK = 80
# Calza gives dice back, so without a last round for it a game might never end.
CALZA_ROUNDS = 200


class Rules(Struct, frozen=True, cache_hash=True):
    """Holds the options of a game. The defaults are the `perudo` preset."""

    dice: int = 5
    max_players: int = 6
    aces: Literal["double", "low", "high"] = "double"
    raise_by: Literal["up", "any", "one"] = "up"
    open_on_aces: bool = True
    palifico: Literal["always", "once", "never"] = "always"
    calza: bool = False
    table_talk: bool = False


PRESETS = {
    "perudo": Rules(),
    "simple": Rules(max_players=12, aces="low", raise_by="one", palifico="never"),
    "calza": Rules(raise_by="any", open_on_aces=False, palifico="once", calza=True),
}
