"""Sends a bot to a contest's server."""

import contextlib
from http import HTTPStatus
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import urlsplit

import msgspec
from msgspec import Struct

from arena import text
from arena.errors import ArenaError, UsageError
from arena.programs.files import MOST_MB
from arena.programs.program import pack
from arena.programs.source import bare_name, is_packed, unpacked
from arena.programs.submission import RefusedError, refusing
from arena.sandbox.process import MB
from arena.store.bots import Change

_PATIENCE_SECONDS, _ASKING_SECONDS = 600, 20
_MAX_ANSWER_BYTES = 1024 * 1024
_CHECK = "check the address."
_LOOK = "see on the site whether your bot was stored, and send it again if not."
_EARLY_REFUSALS = (401, 403, 429)
_T = TypeVar("_T")


class Receipt(Struct, frozen=True):
    """The answer to `POST /api/bots`. Its fields are public."""

    name: str
    version: int
    change: Change
    warnings: tuple[str, ...] = ()


class Problem(Struct, frozen=True):
    """The answer to any request that fails. Its fields are public."""

    error: str
    detail: str = ""  # a refused bot's traceback or output, or its compiler's


class _Terms(Struct, frozen=True):
    """As much of `GET /api/contest` as can refuse an upload."""

    upload_mb: int
    refusal: str | None = None


class _Answer(Struct, frozen=True):
    status: int
    body: bytes
    location: str  # if it is a redirect

    def read_as(self, kind: type[_T]) -> _T | None:
        try:
            return msgspec.json.decode(self.body, type=kind)
        except (msgspec.DecodeError, ValueError):
            return None


class _CutOffError(ArenaError):
    """The server was reached, and its answer was lost."""


def send(server: str, token: str, path: Path, label: str | None) -> Receipt:
    """Upload the bot at `path`. Raises `RefusedError`, in the server's words, if it says no."""
    if urlsplit(server).scheme not in ("http", "https") or not urlsplit(server).hostname:
        raise UsageError(f"{server!r} is no server's address", "use the contest's https:// one.")
    if not (token and token.isascii() and token.isprintable()):
        raise UsageError("That is not a token", "paste the one that the organiser gave you.")
    filename, content = _as_one_file(path)
    form = {"files": {"file": (filename, content)}, "data": {"label": label} if label else None}
    try:
        return _receipt(server, _ask(server, token, "POST", "bots", _PATIENCE_SECONDS, **form))
    except _CutOffError:
        if reason := _lost_refusal(server, token, len(content)):
            raise RefusedError(reason) from None
        raise


def _receipt(server: str, answer: _Answer) -> Receipt:
    status = answer.status
    if 200 <= status < 300:
        if receipt := answer.read_as(Receipt):
            return receipt
    elif problem := answer.read_as(Problem):
        raise RefusedError(problem.error, detail=problem.detail)
    if status == 413:
        cause = f"A proxy in front of {server} refused the upload as too large (HTTP 413)"
        raise ArenaError(cause, "make it smaller, or ask the organiser to raise the proxy's limit.")
    if status in _EARLY_REFUSALS:
        why = f"HTTP {status} {HTTPStatus(status).phrase}"
        cause = f"A proxy in front of {server} refused the upload ({why})"
        raise ArenaError(cause, "try again later, or ask the organiser how to get through it.")
    if answer.location:
        where = text.one_line(answer.location, 200)
        cause = f"{server} did not answer as an arena does, but redirects to {where}"
        raise ArenaError(cause, "check the address, since a token is never sent on.")
    if status in (502, 503, 504):
        cause = f"The proxy in front of {server} got no answer from the arena (HTTP {status})"
        raise (_CutOffError if status == 502 else ArenaError)(cause, _LOOK)
    raise ArenaError(f"{server} did not answer as an arena does (HTTP {status})", _CHECK)


def _lost_refusal(server: str, token: str, size: int) -> str | None:
    """Find out with small requests whether a large one was refused.

    An older arena hangs up on an upload that it refuses unread, and its answer may be lost.
    """
    with contextlib.suppress(ArenaError):
        answer = _ask(server, token, "GET", "contest", _ASKING_SECONDS)
        if terms := answer.read_as(_Terms):
            if terms.refusal:
                return terms.refusal
            if size > terms.upload_mb * MB:
                return f"That is too large. A bot may take {terms.upload_mb} MB."
            # Last, since an older arena counts it as an upload if nothing stands in its way.
            answer = _ask(server, token, "POST", "bots", _ASKING_SECONDS)
        if answer.status in _EARLY_REFUSALS and (problem := answer.read_as(Problem)):
            return problem.error
    return None


def _as_one_file(path: Path) -> tuple[str, bytes]:
    with refusing(path):
        files = unpacked(path, MOST_MB)  # The server holds it to the contest's own limit.
    if is_packed(path):
        files = {f"{bare_name(path) or 'bot'}.zip": pack(files)}
    ((name, content),) = files.items()
    return text.one_line(name).replace('"', "_"), content


def _ask(server: str, token: str, method: str, route: str, seconds: int, **form: Any) -> _Answer:
    """Give the start of the API's answer. It is read even if the form could not all be sent."""
    import ssl  # These are slow to import, and the site needs only this module's structs.
    from urllib.request import getproxies, proxy_bypass

    import httpx

    # Left to read the environment, httpx fails on any proxy that it can't use, such as a SOCKS
    # one in ALL_PROXY, even if that is not the one for this address.
    address = urlsplit(server)
    proxy = None if proxy_bypass(address.netloc) else getproxies().get(address.scheme)
    answer = b""
    try:
        with httpx.stream(
            method,
            f"{server.rstrip('/')}/api/{route}",
            **form,
            headers={"Authorization": f"Bearer {token}", "Accept-Encoding": "identity"},
            follow_redirects=False,  # The token is for this server alone.
            proxy=f"http://{proxy}" if proxy and "://" not in proxy else proxy,
            trust_env=False,
            verify=ssl.create_default_context(),  # the system's authorities, or SSL_CERT_FILE
            timeout=seconds,
        ) as response:
            for chunk in response.iter_raw():
                if len(answer := answer + chunk) > _MAX_ANSWER_BYTES:
                    break
    except (httpx.ReadError, httpx.WriteError, httpx.RemoteProtocolError):
        raise _CutOffError(f"The connection to {server} broke before it answered", _LOOK) from None
    except (httpx.ReadTimeout, httpx.WriteTimeout):
        raise ArenaError(f"{server} gave no answer in {seconds} seconds", _LOOK) from None
    except (httpx.HTTPError, httpx.InvalidURL, ImportError, OSError, ValueError) as error:
        raise ArenaError(f"{server} can't be reached ({error})", _CHECK) from None
    location = response.headers.get("location", "") if response.is_redirect else ""
    return _Answer(response.status_code, answer, location)
