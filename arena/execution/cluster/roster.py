"""Which of a cluster's workers may play, as they come and go. All of it runs on the event loop."""

import asyncio
import contextlib
import logging
from collections import Counter
from collections.abc import Callable, Coroutine
from typing import TypeVar

from distributed import Client

from arena import text
from arena.errors import ArenaError, MachineError
from arena.execution.cluster.agent import Agent, FetchError
from arena.execution.workers import Archives, Confinement, Lost, Overran
from arena.programs.program import Program
from arena.records import MatchResult
from arena.referee.match import Match

log = logging.getLogger(__name__)

# Fewer than a match's tries, so that one sick worker can't stop a run that others could finish.
_FAILURES_IN_A_ROW = 3
_LOOK_SECONDS = 0.5
_PATIENCE_SECONDS = 60
_T = TypeVar("_T")


class Roster:
    def __init__(
        self,
        client: Client,
        programs: list[Program],
        confinement: Confinement,
        warn: Callable[[str], None],
        tell: Callable[[Overran | None], None],
    ) -> None:
        self.ready: tuple[Agent, ...] = ()  # replaced whole, so that any thread may read it
        self._client = client
        self._programs = programs  # which a worker must be able to run
        self._confinement = confinement
        self._broken_off: set[int] = set()
        self._warn = warn
        self._tell = tell  # of an overrun, or with None that a worker has joined
        self._agents: dict[str, Agent] = {}
        self._tasks: dict[Agent, set[asyncio.Task[object]]] = {}
        self._failures: Counter[str] = Counter()
        self._refused: set[str] = set()

    async def watch(self) -> None:
        """Keep up with the scheduler. Raises when the cluster is of no more use."""
        was_empty = False
        while True:
            present = await self._look()
            self._refused &= present.keys()
            for address in self._agents.keys() - present.keys():
                self._dismiss(self._agents[address])
            for address in present.keys() - self._agents.keys() - self._refused:
                agent = self._agents[address] = Agent(self._client, address, *present[address])
                self._tasks[agent] = set()
                self._spawn(agent, self._admit(agent))
            if present and not self._agents:
                raise ArenaError("Every worker of the cluster was refused", "mend one, or add one.")
            if not present and not was_empty:
                self._warn("The cluster has no workers; waiting for one to join.")
            was_empty = not present
            await asyncio.sleep(_LOOK_SECONDS)

    async def require(self, programs: list[Program]) -> None:
        """Refuse the workers that can't run these too, or raise if none of them can."""
        agents = self.ready
        asked = (self._spawn(agent, agent.require(programs, self._confinement)) for agent in agents)
        answers = await asyncio.gather(*asked, return_exceptions=True)
        unfit = {a: no for a, no in zip(agents, answers, strict=True) if isinstance(no, ArenaError)}
        if unfit and len(unfit) == len(agents):
            raise unfit[agents[0]]
        self._programs = list({one.entry: one for one in (*self._programs, *programs)}.values())
        for agent in unfit.keys() & self._tasks.keys():
            self._refuse(agent, str(unfit[agent]))

    async def break_off(self, agent: Agent, number: int) -> None:
        self._broken_off.add(number)
        while number in self._broken_off:  # It may not have reached its worker yet.
            with contextlib.suppress(Exception):  # If the worker has gone, so has the match.
                await agent.break_off(number)
            await asyncio.sleep(_LOOK_SECONDS)

    async def play(self, agent: Agent, match: Match, archives: Archives) -> MatchResult | Lost:
        try:
            return await self._play(agent, match, archives)
        finally:
            self._broken_off.discard(match.number)

    async def _play(self, agent: Agent, match: Match, archives: Archives) -> MatchResult | Lost:
        left = Lost(match.number, f"Worker {agent.name} left the cluster.")
        if agent not in self._tasks:
            return left
        log.info("match %d starts on %s: %s", match.number, agent.name, ", ".join(match.names))
        task = self._spawn(agent, agent.play(match, archives, self._tell))
        await asyncio.wait([task])
        if task.cancelled():
            return left
        error = task.exception()
        if isinstance(error, FetchError):
            raise error.args[0]
        reply = Lost(match.number, _reason(error)) if error else task.result()
        if isinstance(reply, Lost):
            if match.number not in self._broken_off:
                self._fail(agent, reply.reason, start_over=error is not None)
            return Lost(match.number, f"On worker {agent.name}: {reply.reason}")
        self._failures[agent.address] = 0
        log.info("match %d ends", match.number)
        return reply

    async def _look(self) -> dict[str, tuple[str, int]]:
        """Give each worker's name and threads, by address."""
        scheduler = self._client.scheduler
        try:
            if scheduler is None or self._client.status != "running":
                raise ConnectionError
            async with asyncio.timeout(_PATIENCE_SECONDS):
                found = (await scheduler.identity(n_workers=-1))["workers"]
        except OSError as error:
            raise MachineError("The cluster's scheduler was lost.") from error
        return {
            address: (text.one_line(str(worker["name"]), 60), worker["nthreads"])
            for address, worker in found.items()
        }

    async def _admit(self, agent: Agent) -> None:
        try:
            await agent.admit(self._programs, self._confinement)
        except ArenaError as error:
            self._refuse(agent, str(error))
        except Exception as error:
            self._fail(agent, _reason(error), start_over=True)
        else:
            log.info("worker %s joins with %d threads", agent.name, agent.threads)
            self.ready += (agent,)
            self._tell(None)

    def _fail(self, agent: Agent, reason: str, start_over: bool) -> None:
        if agent not in self._tasks:
            return
        self._failures[agent.address] += 1
        if self._failures[agent.address] >= _FAILURES_IN_A_ROW:
            self._refuse(agent, f"It failed {_FAILURES_IN_A_ROW} times in a row. {reason}")
        elif start_over:  # The next look admits it afresh.
            self._dismiss(agent)

    def _refuse(self, agent: Agent, reason: str) -> None:
        self._warn(f"Worker {agent.name} is refused. {text.one_line(reason, 500)}")
        self._refused.add(agent.address)
        self._dismiss(agent)

    def _dismiss(self, agent: Agent) -> None:
        self.ready = tuple(other for other in self.ready if other is not agent)
        del self._agents[agent.address]
        for task in self._tasks.pop(agent):
            task.cancel()
        agent.dismiss()

    def _spawn(self, agent: Agent, work: Coroutine[None, None, _T]) -> asyncio.Task[_T]:
        task = asyncio.create_task(work)
        self._tasks[agent].add(task)
        task.add_done_callback(self._tasks[agent].discard)
        return task


def _reason(error: BaseException) -> str:
    return str(error) if isinstance(error, ArenaError) else f"It failed with {error!r}."
