"""The kit for writing a bot: a function `play(view: View) -> Action`.

Every bot process imports this package, so it stays light.
"""

from arena.bot._view import View
from arena.perudo.moves import Bid, Calza, Dudo, PlacedBid, Range, Round
from arena.perudo.rules import Rules

Action = Bid | Dudo | Calza | tuple[int, int] | str

__all__ = ["Action", "Bid", "Calza", "Dudo", "PlacedBid", "Range", "Round", "Rules", "View"]
