"""The site as a process of its own, with a client for it."""

import re
import signal
import subprocess
from pathlib import Path

import httpx

from tests.support import COMMAND, wait_until


class Server:
    def __init__(self):
        self._processes = []

    def start(self, settings="games = 8", *flags, verify=True):
        Path("contest.toml").write_text(settings)
        log = self.run("serve", "contest.toml", "--port", 0, *flags)
        self.url = wait_until(lambda: re.search(r"Serving on (\S+)", log.read_text()))[1]
        self.http = httpx.Client(base_url=self.url, timeout=60, trust_env=False, verify=verify)
        return self

    def run(self, *words):
        log = Path(f"{words[0]}.log")
        with log.open("w") as file:
            self._processes.append(subprocess.Popen([*COMMAND, *map(str, words)], stderr=file))
        return log

    def upload(self, token, content, filename="bot.py", **fields):
        signed = {"Authorization": f"Bearer {token}"}
        return self.http.post(
            "/api/bots", files={"file": (filename, content)}, data=fields, headers=signed
        )

    def close(self, by=signal.SIGTERM):
        for process in self._processes:
            process.send_signal(by)
            process.wait()
        assert not [log for log in Path().glob("*.log") if "Traceback" in log.read_text()]
