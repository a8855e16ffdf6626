"""The coordinator's dealings with one Dask worker. All of it runs on the event loop."""

from __future__ import annotations  # An older Dask's `Future` takes no subscript.

import asyncio
import operator
import pkgutil
import secrets
from collections.abc import Callable
from typing import Any

import msgspec
from distributed import Client, Future, wait

from arena.errors import ArenaError
from arena.execution.cluster import service
from arena.execution.cluster.address import is_private
from arena.execution.workers import Archives, Confinement, Lost, Overran
from arena.programs.program import Program
from arena.records import MatchResult
from arena.referee.match import Match

_decode_reply = msgspec.msgpack.Decoder(MatchResult | str | int).decode


class FetchError(Exception):
    """Wraps the coordinator's own failure to read a bot's files, which is no worker's fault."""


class Agent:
    def __init__(self, client: Client, address: str, name: str, threads: int) -> None:
        self.address = address
        self.name = name
        self.threads = threads
        self.host: str | None = None  # known once it is admitted
        self._client = client
        self._key = f"arena-{secrets.token_hex(8)}"
        self._lease: Future[Any] | None = None
        self._sent: dict[str, asyncio.Task[None]] = {}

    async def admit(self, programs: list[Program], confinement: Confinement) -> None:
        """Start the service there. Raises `ArenaError` if this worker must not play."""
        if not is_private(self.address):
            raise ArenaError("It is not on loopback and has no TLS", "start it with certificates.")
        # By name: a task that its receiver can't unpickle would break that process's connection.
        self._lease = self._submit(self._key, pkgutil.resolve_name, f"{service.__name__}:play")
        await wait(self._lease)
        wanted = f"install perudo-arena[cluster] {service.build()} there and restart it"
        if self._lease.status == "error":
            raise ArenaError(
                f"It has no working arena ({await self._lease.exception()})", f"{wanted}."
            )
        if (found := await self._run(service.build)) != service.build():
            raise ArenaError(f"It has arena {found}", f"{wanted}.")
        await self.require(programs, confinement)
        self.host = await self._run(service.start, self._key, confinement)

    async def require(self, programs: list[Program], confinement: Confinement) -> None:
        await self._run(service.require, programs, confinement)

    async def break_off(self, number: int) -> None:
        await self._run(service.break_off, self._key, number)

    async def play(
        self, match: Match, archives: Archives, overran: Callable[[Overran], None]
    ) -> MatchResult | Lost:
        for digest in {program.digest for program in match.programs}:
            if digest not in self._sent:
                self._sent[digest] = asyncio.create_task(self._send(digest, archives))
            await self._sent[digest]
        reply = await self._ask(match.number, match)
        while isinstance(reply, int):
            overran(Overran(match.number, reply))
            reply = await self._ask(match.number, match.number)
        return Lost(match.number, reply) if isinstance(reply, str) else reply

    async def _ask(self, number: int, job: Match | int) -> MatchResult | str | int:
        key, packed = f"match-{number}-{secrets.token_hex(8)}", msgspec.msgpack.encode(job)
        task = self._submit(key, operator.call, self._lease, self._key, packed)
        try:
            reply: MatchResult | str | int = _decode_reply(await task)
        finally:
            task.release()
        return reply

    def dismiss(self) -> None:
        if self._lease:
            self._lease.release()

    async def _send(self, digest: str, archives: Archives) -> None:
        try:
            archive = await asyncio.to_thread(archives, digest)
        except ArenaError as error:
            raise FetchError(error) from error
        await self._run(service.store, self._key, digest, archive)

    def _submit(self, key: str, function: Callable[..., Any], *arguments: object) -> Future[Any]:
        task: Future[Any] = self._client.submit(
            function, *arguments, key=key, workers=[self.address]
        )
        return task

    async def _run(self, function: Callable[..., object], *arguments: object) -> Any:
        return (await self._client.run(function, *arguments, workers=[self.address]))[self.address]
