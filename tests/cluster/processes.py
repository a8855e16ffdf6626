"""Real `dask scheduler` and `dask worker` processes, on loopback."""

import contextlib
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

from tests.support import wait_until

LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


def certificates(role):
    return "--tls-ca-file", "ca.pem", "--tls-cert", f"{role}.pem", "--tls-key", f"{role}.key"


class Dask:
    def __init__(self):
        self._processes = []
        self.address = None

    def scheduler(self, *flags, **env):
        found = Path("scheduler.json")
        flags = ("--port", "0", "--scheduler-file", found, *flags)
        process = self._start("scheduler", "scheduler", flags, env)
        wait_until(lambda: found.exists() and found.read_text().rstrip().endswith("}"))
        self.address = json.loads(found.read_text())["address"]
        return process

    def worker(self, name, *flags, threads=1, **env):
        flags = (self.address, "--name", name, "--nthreads", threads, "--no-nanny", *flags)
        process = self._start("worker", name, (*flags, "--local-directory", name), env)
        wait_until(lambda: "Registered to" in Path(f"{name}.log").read_text())
        return process

    def close(self):
        for process in self._processes:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()

    def _start(self, command, name, flags, env):
        with open(f"{name}.log", "w") as log:
            process = subprocess.Popen(
                [sys.executable, "-m", "dask", command, *LOOPBACK, *map(str, flags)],
                stdout=log,
                stderr=log,
                env={**os.environ, "TMPDIR": os.getcwd(), **env},
                process_group=0,
            )
        self._processes.append(process)
        return process
