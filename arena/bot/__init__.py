"""The kit for writing a bot: a function `play(view: View) -> Action`.

Every bot process imports this package, so it stays light.
"""

from arena.bot._actions import Action, NotAMoveError
from arena.bot._params import param
from arena.bot._state import State
from arena.bot._view import View
from arena.perudo.game import IllegalMoveError
from arena.perudo.moves import Bid, Calza, Dudo, PlacedBid, Range, Round
from arena.perudo.rules import Rules

__all__ = [
    "Action",
    "Bid",
    "Calza",
    "Dudo",
    "IllegalMoveError",
    "NotAMoveError",
    "PlacedBid",
    "Range",
    "Round",
    "Rules",
    "State",
    "View",
    "param",
]
