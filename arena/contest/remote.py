"""Sends a bot to a contest's server."""

import secrets
import urllib.request
from http.client import HTTPException
from pathlib import Path
from urllib.error import HTTPError
from urllib.parse import urlsplit

import msgspec
from msgspec import Struct

from arena.errors import ArenaError, UsageError
from arena.programs.program import unpack
from arena.programs.submission import RefusedError, read_submission
from arena.store.bots import Change

_PATIENCE_SECONDS = 600
_MAX_ANSWER_BYTES = 1024 * 1024


class Receipt(Struct, frozen=True):
    """The answer to `POST /api/bots`. Its fields are public."""

    name: str
    version: int
    change: Change


class Problem(Struct, frozen=True):
    """The answer to any request that fails. Its fields are public."""

    error: str
    detail: str = ""  # a refused bot's traceback or output


def send(server: str, token: str, path: Path, label: str | None) -> Receipt:
    if urlsplit(server).scheme not in ("http", "https") or not urlsplit(server).hostname:
        raise UsageError(f"--server cannot be {server!r}", "use the contest's https:// address.")
    if not (token.isascii() and token.isprintable()):
        raise UsageError("That is not a token", "paste the one that the organiser gave you.")
    request = _request(f"{server.rstrip('/')}/api/bots", path, label)
    request.add_unredirected_header("Authorization", f"Bearer {token}")
    try:
        try:
            with urllib.request.build_opener().open(request, timeout=_PATIENCE_SECONDS) as answer:
                return msgspec.json.decode(answer.read(_MAX_ANSWER_BYTES), type=Receipt)
        except HTTPError as error:
            problem = msgspec.json.decode(error.read(_MAX_ANSWER_BYTES), type=Problem)
            raise RefusedError(problem.error, detail=problem.detail) from None
    except (OSError, HTTPException) as error:
        why = getattr(error, "reason", error)
        raise ArenaError(f"{server} can't be reached ({why})", "check the address.") from None
    except (msgspec.DecodeError, ValueError):
        raise ArenaError(
            f"{server} did not answer as an arena does", "check the address."
        ) from None


def _request(url: str, path: Path, label: str | None) -> urllib.request.Request:
    bot = read_submission(path, "")
    files = unpack(bot.archive)
    alone = len(files) == 1 and path.suffix.lower() != ".zip"
    filename = bot.program.filename.replace('"', "_") if alone else "bot.zip"
    parts = {
        f'name="file"; filename="{filename}"': files[bot.program.entry] if alone else bot.archive
    }
    if label:
        parts['name="label"'] = label.encode()
    edge = secrets.token_hex(16)
    body = b"".join(
        f"--{edge}\r\nContent-Disposition: form-data; {what}\r\n\r\n".encode() + content + b"\r\n"
        for what, content in parts.items()
    )
    kind = {"Content-Type": f"multipart/form-data; boundary={edge}"}
    return urllib.request.Request(url, body + f"--{edge}--\r\n".encode(), kind)
