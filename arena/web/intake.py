"""Receives uploads. Each is refused as early as it can be, and checks wait in a queue."""

import asyncio
import contextlib
import hashlib
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import IO

from fastapi import HTTPException, Request
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import FormData, UploadFile

from arena.contest import admission, switching, uploads
from arena.contest.admission import Admission, TooOftenError, Turn
from arena.contest.sender import Sender
from arena.contest.uploads import Sent, Taken
from arena.errors import ArenaError, MachineError, UsageError
from arena.sandbox.process import MB
from arena.settings.model import Settings
from arena.store.database import Database
from arena.store.uploads import Arrival
from arena.store.values import now
from arena.web.forms import FORM_BYTES, read_form, require_key, require_length
from arena.web.receipts import Receipts

_CHECKERS = 2  # Their threads are not the pages', so no number of uploads can starve those.
_NO_BOT = "No bot was sent; choose a file, in the field `file`."


class Intake:
    def __init__(
        self,
        database: Database,
        settings: Settings,
        obstacle: str | None,
        stored: Callable[[], None],
    ) -> None:
        self._database = database
        self._settings = settings
        self._obstacle = obstacle  # why this host can take no upload
        self._stored = stored
        self._checkers = ThreadPoolExecutor(_CHECKERS, "check")
        self._admission = Admission()
        self.most_bytes = settings.max_size * MB + FORM_BYTES
        self.receipts = Receipts()

    async def take(self, request: Request, sender: Sender, form_key: str | None = None) -> Taken:
        """Read, check and store an upload, or record its refusal.

        With `form_key` it is a browser's form, and must hold that key. A browser drops the
        answer to every click but the last, so the same form sent meanwhile gets the same result.
        """
        if request.headers.get("content-length") == "0":
            # A client that lost an answer asks so, and that must not stand as a refused entry.
            self._require_open()
            raise HTTPException(400, _NO_BOT)
        late = bool(uploads.closed(self._settings))
        arrival = Arrival(owner=sender.owner, at=now(), by_organiser=False, late=late)
        async with contextlib.AsyncExitStack() as held:
            try:
                checked = await self._begin(request, sender, form_key, arrival, held)
            except (ArenaError, HTTPException) as error:
                await self._turn_away(sender, arrival, error)
                raise
            taken = await asyncio.shield(checked)
        self._stored()
        return taken

    async def take_again(
        self, sender: Sender, name: str, version: int | None, form_key: str | None = None
    ) -> Taken:
        """Make a stored version active, within the limits and in the queue of any upload."""
        self._require_open()
        asked = (self._database, self._settings, sender, name, version, now())
        with self._admission.admitted(sender.owner, form_key) as turn:
            await self._count(turn, sender)
            if turn.checked is None:
                queue = asyncio.get_running_loop().run_in_executor
                turn.checked = queue(self._checkers, switching.activate, *asked)
                turn.contents = (name, version)
            elif turn.contents != (name, version):
                raise admission.still_busy()
            taken = await asyncio.shield(turn.checked)
        self._stored()
        return taken

    async def _begin(
        self,
        request: Request,
        sender: Sender,
        form_key: str | None,
        arrival: Arrival,
        held: contextlib.AsyncExitStack,
    ) -> asyncio.Future[Taken]:
        """Read an upload, and queue its check or join it. `held` must last until that ends."""
        if not self._admission.may_join(arrival.owner, form_key):  # The first may have been timely.
            self._require_open()
        require_length(request, self.most_bytes, f"A bot may take {self._settings.max_size} MB.")
        turn = held.enter_context(self._admission.admitted(arrival.owner, form_key))
        await self._count(turn, sender)
        form = await read_form(request, files=1)
        held.push_async_callback(form.close)
        # Again, or an upload begun in time could be finished at leisure.
        at, closed = now(), uploads.closed(self._settings)
        if form_key:
            require_key(form_key, form)
        sent = _sent_in(form, arrival.owner, at)
        contents = (sent.filename, sent.label, await run_in_threadpool(_digest, sent.content))
        if turn.checked is None:
            if closed:
                raise HTTPException(403, closed)
            queue = asyncio.get_running_loop().run_in_executor
            turn.checked = queue(self._checkers, self._check, sender, arrival, sent)
            turn.contents = contents
        elif contents != turn.contents:
            raise admission.still_busy()
        return turn.checked

    async def _count(self, turn: Turn, sender: Sender) -> None:
        most = self._settings.uploads_per_hour
        turn.counted = turn.counted or asyncio.create_task(
            run_in_threadpool(admission.count, self._database, sender, most)
        )
        await asyncio.shield(turn.counted)

    def _check(self, sender: Sender, arrival: Arrival, sent: Sent) -> Taken:
        try:
            return uploads.receive(self._database, self._settings, sender, sent)
        except ArenaError as error:
            self._record(sender, arrival, error)
            raise

    async def _turn_away(
        self, sender: Sender, arrival: Arrival, error: ArenaError | HTTPException
    ) -> None:
        if isinstance(error, HTTPException | TooOftenError):  # No limit holds these back.
            if not self._admission.is_news(arrival.owner):
                return
            said = error.detail if isinstance(error, HTTPException) else str(error)
            error = MachineError(said) if self._obstacle else uploads.NotAllowedError(said)
        await run_in_threadpool(self._record, sender, arrival, error)

    def _record(self, sender: Sender, arrival: Arrival, error: ArenaError) -> None:
        with contextlib.suppress(ArenaError):  # The database may be what failed.
            uploads.refuse_sender(self._database, sender, arrival, error)

    def _require_open(self) -> None:
        if why := self._obstacle or uploads.closed(self._settings):
            raise HTTPException(403, why)


def _sent_in(form: FormData, owner: str, at: str) -> Sent:
    file, label = form.get("file"), form.get("label")
    if not isinstance(file, UploadFile) or not file.filename:
        raise HTTPException(400, _NO_BOT)
    sent = Sent(file.filename, file.file, label if isinstance(label, str) else None, at)
    try:
        uploads.bot_name(owner, sent.label)
    except UsageError as error:
        raise HTTPException(400, "That label is too long, or not plain text.") from error
    return sent


def _digest(content: IO[bytes]) -> bytes:
    digest = hashlib.sha256()
    while chunk := content.read(MB):
        digest.update(chunk)
    content.seek(0)
    return digest.digest()
