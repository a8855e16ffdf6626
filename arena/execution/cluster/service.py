"""What a Dask worker holds for one run: bots' files, and a worker process for each busy thread.

The service lasts as long as its lease, a Dask result that the coordinator holds. However the
coordinator ends, the scheduler then drops the lease, and the service closes itself.
"""

import asyncio
import hashlib
import shutil
import socket
import threading
from functools import cache
from pathlib import Path

import distributed
import msgspec

import arena
from arena.errors import ArenaError
from arena.execution.worker import Worker, require_runtimes
from arena.execution.workers import Confinement, Lost, Overran
from arena.programs.archives import ArchiveFile
from arena.programs.program import Program
from arena.records import MatchResult
from arena.referee.bot_files import new_temporary_folder
from arena.referee.match import Match

_LEASE_CHECK_SECONDS = 0.2
_services: dict[str, "_Service"] = {}


@cache
def build() -> str:
    """Give the version, and a hash of the code, which can differ within one version."""
    root = Path(arena.__file__).parent
    digest = hashlib.sha256()
    for path in sorted(root.rglob("*.py"), key=Path.as_posix):
        if "sample_bots" not in path.relative_to(root).parts:  # Only a wheel has them here.
            digest.update(path.read_text(encoding="utf-8").encode())
    return f"{arena.__version__}+{digest.hexdigest()[:8]}"


async def require(programs: list[Program], confinement: Confinement) -> None:
    await asyncio.to_thread(require_runtimes, programs, confinement)


async def start(lease: str, confinement: Confinement, dask_worker: distributed.Worker) -> str:
    """Start the service, and return a name for its machine."""
    _services[lease] = _Service(lease, confinement, dask_worker)
    try:  # Containers on one kernel have host names of their own, but share this.
        return Path("/proc/sys/kernel/random/boot_id").read_text().strip()
    except OSError:
        return socket.gethostname()


async def store(lease: str, digest: str, archive: bytes) -> None:
    await asyncio.to_thread(_services[lease].archives.add, digest, archive)


def break_off(lease: str, number: int) -> None:
    for worker in _services[lease].playing(number):
        worker.stop()


def play(lease: str, job: bytes) -> bytes:
    """Play a match, as a Dask task. It deals in bytes, so that the scheduler needs no arena.

    The answer is the result, the reason why the match was lost, or a seat that has overrun. In the
    last case the match is still in play, and a job of just its number waits for the next answer.
    """
    if lease not in _services:
        raise ArenaError("It was restarted.")
    service, wanted = _services[lease], msgspec.msgpack.decode(job, type=Match | int)
    if isinstance(wanted, Match):
        worker = service.start(wanted)
    else:
        distributed.secede()  # A slow match gives up its thread, so that a spare can start.
        (worker,) = service.playing(wanted)
    return msgspec.msgpack.encode(service.answer_of(worker))


class _Service:
    def __init__(self, lease: str, confinement: Confinement, host: distributed.Worker) -> None:
        # Dask clears this folder up after a worker that was killed.
        self._folder = new_temporary_folder(Path(host.local_directory))
        self.archives = ArchiveFile(self._folder)
        self._workers: set[Worker] = set()
        self._confinement = confinement
        self._lock = threading.Lock()
        self._closed = False
        self._idle: list[Worker] = []
        self._watcher = asyncio.create_task(self._close_with(lease, host))

    def playing(self, number: int) -> list[Worker]:
        return [worker for worker in list(self._workers) if worker.playing == number]

    def start(self, match: Match) -> Worker:
        with self._lock:
            if self._closed:
                raise ArenaError("The run is over.")
            if not self._idle:
                self._idle.append(Worker.as_subprocess(new_temporary_folder(self._folder)))
            worker = self._idle.pop()
            self._workers.add(worker)
        worker.send(match, self._confinement, self.archives.get)
        return worker

    def answer_of(self, worker: Worker) -> MatchResult | str | int:
        reply = worker.receive()
        if isinstance(reply, Overran):
            return reply.seat
        if worker.spent:
            worker.close()
            self._workers.discard(worker)
        else:
            self._idle.append(worker)
        return reply.reason if isinstance(reply, Lost) else reply

    async def _close_with(self, lease: str, host: distributed.Worker) -> None:
        while lease in host.data:
            await asyncio.sleep(_LEASE_CHECK_SECONDS)
        with self._lock:
            self._closed = True
        await asyncio.gather(*(asyncio.to_thread(worker.close) for worker in list(self._workers)))
        self.archives.close()
        await asyncio.to_thread(shutil.rmtree, self._folder, ignore_errors=True)
        del _services[lease]
