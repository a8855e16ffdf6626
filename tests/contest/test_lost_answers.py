"""What the command says when a proxy answers, or an older arena hangs up on an upload."""

import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import pytest

from arena.contest.remote import send
from arena.errors import ArenaError
from tests.support import write_bot

HTML = "<html><h1>No</h1></html>"
OPEN = (200, {"upload_mb": 50, "refusal": None})
NO_BOT = (400, {"error": "No bot was sent."})
BAD_TOKEN = (401, {"error": "That token is unknown."})


class Handler(BaseHTTPRequestHandler):
    """It reads no body. An answer of `None` is to hang up."""

    def do_GET(self):
        self.answer("terms")

    def do_POST(self):
        self.answer("empty" if self.headers["Content-Length"] == "0" else "upload")

    def answer(self, kind):
        assert self.path.startswith("/league/api/")
        if answer := self.server.answers.get(kind):
            status, said = answer
            body = (said if isinstance(said, str) else json.dumps(said)).encode()
            self.send_response(status)
            self.send_header("Content-Length", str(len(body)))
            self.send_header("Location", "/moved/api/bots")
            self.end_headers()
            self.wfile.write(body)


@pytest.mark.parametrize(
    ("upload", "terms", "empty", "said"),
    [
        (BAD_TOKEN, None, None, "That token is unknown"),
        (None, OPEN, BAD_TOKEN, "That token is unknown"),
        ((502, HTML), BAD_TOKEN, None, "That token is unknown"),  # on a private site
        ((502, HTML), OPEN, (429, {"error": "The limit is 2."}), "The limit is 2"),
        (None, (200, {"upload_mb": 50, "refusal": "Uploads closed."}), None, "Uploads closed"),
        (None, (200, {"upload_mb": 1}), None, "A bot may take 1 MB"),
        (None, OPEN, NO_BOT, "broke before it answered; see on the site"),
        ((413, HTML), OPEN, NO_BOT, "A proxy .* too large"),
        ((502, HTML), (502, HTML), None, r"no answer from the arena \(HTTP 502\)"),
        ((504, HTML), OPEN, BAD_TOKEN, r"no answer from the arena \(HTTP 504\)"),
        ((403, HTML), None, None, r"A proxy .* refused the upload \(HTTP 403 Forbidden\)"),
        ((429, HTML), None, None, r"A proxy .* \(HTTP 429 Too Many Requests\)"),
        ((308, HTML), None, None, "redirects to /moved/api/bots; check the address"),
        ((404, HTML), None, None, r"did not answer as an arena does \(HTTP 404\)"),
    ],
)
def test_the_reason_given_is_true(upload, terms, empty, said, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    bot = write_bot("play = sound\n#" + "x" * 8_000_000)
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.answers = {"upload": upload, "terms": terms, "empty": empty}
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            with pytest.raises(ArenaError, match=said):
                send(f"http://127.0.0.1:{server.server_port}/league/", "token", bot, None)
        finally:
            server.shutdown()
