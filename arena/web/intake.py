"""Receives uploads. Each is refused as early as it can be, and checks wait in a queue."""

import asyncio
import contextlib
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from fastapi import HTTPException, Request
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import FormData, UploadFile

from arena.contest import uploads
from arena.contest.admission import Admission, TooOftenError
from arena.contest.remote import Receipt
from arena.errors import ArenaError, MachineError, UsageError
from arena.sandbox.process import MB
from arena.settings.model import Settings
from arena.store.database import Database
from arena.store.uploads import Arrival
from arena.store.values import now
from arena.web.forms import FORM_BYTES, read_form, require_length

_CHECKERS = 2  # Their threads are not the pages', so no number of uploads can starve those.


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
        self._admission = Admission(settings.uploads_per_hour)

    async def take(
        self, request: Request, owner: str, vouch: Callable[[FormData], None] | None = None
    ) -> Receipt:
        """Read, check and store an upload, or record its refusal.

        `vouch` may raise, once the form is read.
        """
        late = bool(uploads.closed(self._settings))
        arrival = Arrival(owner=owner, at=now(), by_organiser=False, late=late)
        try:
            return await self._take(request, owner, vouch)
        except (ArenaError, HTTPException) as error:
            with contextlib.suppress(ArenaError):  # The database may be what failed.
                await self._record(arrival, error)
            raise

    async def _record(self, arrival: Arrival, error: ArenaError | HTTPException) -> None:
        if isinstance(error, HTTPException | TooOftenError):  # No limit holds these back.
            if not self._admission.is_news(arrival.owner):
                return
            said = error.detail if isinstance(error, HTTPException) else str(error)
            error = MachineError(said) if self._obstacle else uploads.NotAllowedError(said)
        await run_in_threadpool(uploads.refuse, self._database, arrival, error)

    async def _take(
        self, request: Request, owner: str, vouch: Callable[[FormData], None] | None
    ) -> Receipt:
        self._require_open()
        most_mb = self._settings.max_size
        require_length(request, most_mb * MB + FORM_BYTES, f"A bot may take {most_mb} MB.")
        with self._admission.admitted(owner):
            form = await read_form(request, files=1)
            try:
                if vouch:
                    vouch(form)
                # Again, or an upload begun in time could be finished at leisure.
                self._require_open()
                return await self._check(owner, form, now())
            finally:
                await form.close()

    async def _check(self, owner: str, form: FormData, at: str) -> Receipt:
        file, label = form.get("file"), form.get("label")
        if not isinstance(file, UploadFile) or not file.filename:
            raise HTTPException(400, "No bot was sent; choose a file, in the field `file`.")
        try:
            name = uploads.bot_name(owner, label if isinstance(label, str) else None)
        except UsageError as error:
            raise HTTPException(400, "That label is too long, or not plain text.") from error
        receipt = await asyncio.get_running_loop().run_in_executor(
            self._checkers,
            lambda: uploads.receive(
                self._database, self._settings, name, file.filename or "", file.file, at
            ),
        )
        self._stored()
        return receipt

    def _require_open(self) -> None:
        if why := self._obstacle or uploads.closed(self._settings):
            raise HTTPException(403, why)
