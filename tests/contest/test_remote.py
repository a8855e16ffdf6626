"""Uploading, against a stand-in that answers as it is told to."""

import contextlib
import os
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from arena.contest.remote import send
from arena.errors import ArenaError
from tests.support import write_bot


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.paths.append(self.path)
        self.rfile.read(int(self.headers.get("Content-Length", 0)))
        self.send_response(self.server.status)
        self.send_header("Location", "/elsewhere")
        self.end_headers()
        with contextlib.suppress(OSError):
            self.wfile.writelines(self.server.chunks)


@pytest.fixture
def stand_in(monkeypatch):
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.url, server.paths = f"http://127.0.0.1:{server.server_port}", []
        server.status, server.chunks = 201, [b'{"name":"ada","version":1,"change":"new"}']
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def test_a_redirect_is_not_followed(stand_in):
    stand_in.status, stand_in.chunks = 307, []
    with pytest.raises(ArenaError, match="did not answer as an arena does"):
        send(stand_in.url, "token", write_bot(), None)
    assert stand_in.paths == ["/api/bots"]


def test_an_endless_answer_is_cut_off(stand_in):
    stand_in.chunks = iter(lambda: b" " * 65536, None)
    with pytest.raises(ArenaError, match="did not answer as an arena does"):
        send(stand_in.url, "token", write_bot(), None)


def test_only_the_proxy_for_the_address_is_used(stand_in, monkeypatch):
    monkeypatch.setenv("all_proxy", stand_in.url.replace("http", "socks"))
    monkeypatch.setenv("http_proxy", stand_in.url.removeprefix("http://"))
    assert send(stand_in.url, "token", write_bot(), None).name == "ada"
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    send(stand_in.url, "token", write_bot(), None)
    assert stand_in.paths == [f"{stand_in.url}/api/bots", "/api/bots"]
