"""What a Dask worker holds for one run: bots' files, and a runner for each busy thread.

A post lasts as long as its lease, a Dask result that the coordinator holds. However the
coordinator ends, the scheduler then drops the lease, and the post closes itself.
"""

import asyncio
import hashlib
import shutil
import socket
import threading
from functools import cache
from pathlib import Path

import msgspec
from distributed import Worker

import arena
from arena.errors import ArenaError
from arena.execution.cluster.runner import Runner
from arena.execution.worker import require_runtimes
from arena.execution.workers import Conditions, Lost
from arena.programs.archives import ArchiveFile
from arena.programs.program import Program
from arena.referee.bot_files import new_temporary_folder
from arena.referee.faults import Limits
from arena.referee.match import Match

_LEASE_CHECK_SECONDS = 0.2
_posts: dict[str, "_Post"] = {}


@cache
def build() -> str:
    """The version, and a hash of the code, which can differ within one version.

    Every release calls this on its workers, so it keeps its name and its place.
    """
    root = Path(arena.__file__).parent
    digest = hashlib.sha256()
    for path in sorted(root.rglob("*.py"), key=Path.as_posix):
        if "sample_bots" not in path.relative_to(root).parts:  # Only a wheel has them here.
            digest.update(path.read_text(encoding="utf-8").encode())
    return f"{arena.__version__}+{digest.hexdigest()[:8]}"


async def open_post(
    lease: str, programs: list[Program], limits: Limits, sandboxed: bool, dask_worker: Worker
) -> str:
    """Raise unless this worker can play these programs. Return a name for its machine."""
    await asyncio.to_thread(require_runtimes, programs, limits, sandboxed)
    _posts[lease] = _Post(lease, dask_worker)
    try:  # Containers on one kernel have host names of their own, but share this.
        return Path("/proc/sys/kernel/random/boot_id").read_text().strip()
    except OSError:
        return socket.gethostname()


async def store(lease: str, digest: str, archive: bytes) -> None:
    await asyncio.to_thread(_posts[lease].archives.add, digest, archive)


def play(lease: str, job: bytes) -> bytes:
    """The Dask task. It deals in bytes, so that the scheduler needs no arena to pass them on."""
    match, conditions = msgspec.msgpack.decode(job, type=tuple[Match, Conditions])
    if lease not in _posts:
        raise ArenaError("It was restarted.")
    return _posts[lease].play(match, conditions)


class _Post:
    def __init__(self, lease: str, worker: Worker) -> None:
        # Dask clears this folder up after a worker that was killed.
        self._folder = new_temporary_folder(Path(worker.local_directory))
        self.archives = ArchiveFile(self._folder)
        self._lock = threading.Lock()
        self._closed = False
        self._runners: set[Runner] = set()
        self._idle: list[Runner] = []
        self._watcher = asyncio.create_task(self._close_with(lease, worker))

    def play(self, match: Match, conditions: Conditions) -> bytes:
        with self._lock:
            if self._closed:
                raise ArenaError("The run is over.")
            runner = self._idle.pop() if self._idle else Runner(self._folder, self.archives.get)
            self._runners.add(runner)
        reply = runner.play(match, conditions)
        if isinstance(reply, Lost):  # Whatever went wrong, a new runner is free of it.
            runner.close()
            return msgspec.msgpack.encode(reply.reason)
        self._idle.append(runner)
        return msgspec.msgpack.encode(reply)

    async def _close_with(self, lease: str, worker: Worker) -> None:
        while lease in worker.data:
            await asyncio.sleep(_LEASE_CHECK_SECONDS)
        with self._lock:
            self._closed = True
        await asyncio.gather(*(asyncio.to_thread(runner.close) for runner in self._runners))
        self.archives.close()
        await asyncio.to_thread(shutil.rmtree, self._folder, ignore_errors=True)
        del _posts[lease]
