"""Lets an early answer reach a client that is still sending.

A connection that is closed with a body unread is reset, and the answer goes with it. A proxy
then reports 502, and a client that it can't reach the server.
"""

import asyncio
import contextlib

from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from arena.programs.files import MOST_MB
from arena.sandbox.process import MB
from arena.web.forms import SENDING_SECONDS

_MOST_BYTES = 2 * MOST_MB * MB  # None of it is kept.
_SILENT_SECONDS = 30


class Lingering:
    """Sends the answer at once, but ends it only when the rest of the body has been let pass."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        declared = Headers(scope=scope)
        unread = declared.get("content-length", "0") != "0" or "transfer-encoding" in declared

        async def receive_watched() -> Message:
            nonlocal unread
            message = await receive()
            unread = message.get("more_body", False)
            return message

        async def send_lingering(message: Message) -> None:
            if unread and message["type"] == "http.response.start":
                MutableHeaders(scope=message)["Connection"] = "close"  # or no bound would hold
            elif unread and not message.get("more_body"):
                await send({**message, "more_body": True})
                await _discard(receive)
                message = {"type": "http.response.body"}
            await send(message)

        await self._app(scope, receive_watched, send_lingering)


async def _discard(receive: Receive) -> None:
    # A server that is stopping cancels this, and has nothing to report: the answer has gone.
    with contextlib.suppress(TimeoutError, asyncio.CancelledError):
        async with asyncio.timeout(SENDING_SECONDS):
            left = _MOST_BYTES
            while left > 0:
                message = await asyncio.wait_for(receive(), _SILENT_SECONDS)
                if not message.get("more_body"):
                    return
                left -= len(message["body"])
