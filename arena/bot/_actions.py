"""Turns whatever `play` returned into a reply. The referee decides whether it is legal."""

import atexit
import numbers
import reprlib
from collections.abc import Mapping, Set
from functools import cache
from types import CoroutineType
from typing import TYPE_CHECKING, Any

from arena.perudo.moves import Bid, Calza, Dudo, Move, PlacedBid
from arena.perudo.rules import MAX_REMARK

if TYPE_CHECKING:
    from asyncio import AbstractEventLoop

_VAST = 10**18  # As illegal as anything larger, and fits the wire.


Action = Bid | Dudo | Calza | tuple[int, int] | str


class NotAMoveError(Exception):
    """Raised when `play` returns something that is not a move."""

    def __init__(self, action: object) -> None:
        try:
            shown = reprlib.repr(action)
        except ValueError:  # It holds a number too long to print.
            shown = f"a {type(action).__name__}"
        super().__init__(
            f"returned {shown} from play, which is not a move. "
            "Return Bid(quantity, face) with whole numbers, Dudo() or Calza()."
        )


def reply_for(turn_id: int, action: Any) -> dict[str, object]:
    if type(action) is tuple and len(action) == 2:  # first, as it is the commonest
        return _bid(turn_id, action, *action)
    if isinstance(action, (Bid, PlacedBid)):
        reply = _bid(turn_id, action, action.quantity, action.face)
    elif isinstance(action, (Dudo, Calza)):
        reply = {"id": turn_id, "action": "dudo" if isinstance(action, Dudo) else "calza"}
    elif isinstance(action, str):
        call = action.strip(" \t\n!¡.").lower()
        if call not in ("dudo", "calza"):
            raise NotAMoveError(action)
        return {"id": turn_id, "action": call}
    elif isinstance(action, CoroutineType):
        return reply_for(turn_id, event_loop().run_until_complete(action))
    else:
        return _bid(turn_id, action, *_pair(action))
    if action.say is not None:
        reply["say"] = str(action.say)[:MAX_REMARK].encode(errors="replace").decode()
    return reply


def move_for(action: object) -> Move:
    """Convert what `play` returned into the move that the referee would get."""
    reply: dict[str, Any] = reply_for(0, action)
    if reply["action"] == "bid":
        return Bid(reply["quantity"], reply["face"], reply.get("say"))
    return Dudo(reply.get("say")) if reply["action"] == "dudo" else Calza(reply.get("say"))


@cache
def event_loop() -> "AbstractEventLoop":
    """Give the loop that runs an `async def play`. It lasts, so a task may outlive a move."""
    import asyncio

    loop = asyncio.new_event_loop()
    atexit.register(loop.close)
    return loop


def _pair(action: Any) -> tuple[object, object]:
    if not isinstance(action, (Mapping, Set, bytes, bytearray)):
        try:
            quantity, face = action
        except (TypeError, ValueError):
            pass
        else:
            return quantity, face
    raise NotAMoveError(action)


def _bid(turn_id: int, action: object, quantity: object, face: object) -> dict[str, object]:
    return {
        "id": turn_id,
        "action": "bid",
        "quantity": _whole(quantity, action),
        "face": _whole(face, action),
    }


def _whole(value: Any, action: object) -> int:
    if type(value) is int and -_VAST < value < _VAST:
        return value
    if isinstance(value, bool) or not isinstance(value, numbers.Real) or value % 1 != 0:
        raise NotAMoveError(action)
    whole: int = int(value)  # type: ignore[call-overload]
    return max(-_VAST, min(whole, _VAST))
