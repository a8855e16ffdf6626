"""The site as a process of its own, with a client for it."""

import hmac
import os
import re
import signal
import subprocess
from pathlib import Path

import httpx

from tests.support import COMMAND, need, wait_until


class Server:
    def __init__(self):
        self._processes = []
        self._env = dict(os.environ)

    def start(self, settings="games = 8", *flags, verify=True, programs=()):
        """Start it with only these programs on PATH, since it tries each compiler that it finds."""
        Path("bin").mkdir(exist_ok=True)
        for program in programs:
            Path("bin", program).symlink_to(need(program))
        self._env["PATH"] = os.path.abspath("bin")
        Path("contest.toml").write_text(settings)
        log = self.run("serve", "contest.toml", "--port", 0, *flags)
        self.url = wait_until(lambda: re.search(r"Serving on (\S+)", log.read_text()))[1]
        self.http = httpx.Client(base_url=self.url, timeout=60, trust_env=False, verify=verify)
        return self

    def run(self, *words):
        log = Path(f"{words[0]}.log")
        with log.open("w") as file:
            command = [*COMMAND, *map(str, words)]
            self._processes.append(subprocess.Popen(command, stderr=file, env=self._env))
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


def bearer(token):
    return {"Authorization": f"Bearer {token}"}


def sign_in(page, url, token):
    page.goto(f"{url}/sign-in")
    page.get_by_label("Your token").fill(token)
    page.get_by_role("button", name="Sign in").click()
    page.get_by_role("button", name="Sign out").wait_for()


def form_key(token):
    return hmac.new(token.encode(), b"form", "sha256").hexdigest()


def make_certificate():
    """Write cert.pem and key.pem, for loopback."""
    request = "req -x509 -newkey rsa:2048 -nodes -subj /CN=test -keyout key.pem -out cert.pem"
    names = ("-addext", "subjectAltName=IP:127.0.0.1")
    subprocess.run([need("openssl"), *request.split(), *names], check=True, capture_output=True)
