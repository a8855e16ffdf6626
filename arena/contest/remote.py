"""Sends a bot to a contest's server."""

from pathlib import Path
from urllib.parse import urlsplit

import msgspec
from msgspec import Struct

from arena import text
from arena.errors import ArenaError, UsageError
from arena.programs.files import MOST_MB
from arena.programs.program import pack
from arena.programs.source import bare_name, is_packed, unpacked
from arena.programs.submission import RefusedError, refusing
from arena.store.bots import Change

_PATIENCE_SECONDS = 600
_MAX_ANSWER_BYTES = 1024 * 1024
_CHECK = "check the address."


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


def send(server: str, token: str, path: Path, label: str | None) -> Receipt:
    """Upload the bot at `path`. Raises `RefusedError`, in the server's words, if it says no."""
    if urlsplit(server).scheme not in ("http", "https") or not urlsplit(server).hostname:
        raise UsageError(f"{server!r} is no server's address", "use the contest's https:// one.")
    if not (token and token.isascii() and token.isprintable()):
        raise UsageError("That is not a token", "paste the one that the organiser gave you.")
    accepted, answer = _post(server, token, _as_one_file(path), label)
    try:
        if accepted:
            return msgspec.json.decode(answer, type=Receipt)
        problem = msgspec.json.decode(answer, type=Problem)
    except (msgspec.DecodeError, ValueError):
        raise ArenaError(f"{server} did not answer as an arena does", _CHECK) from None
    raise RefusedError(problem.error, detail=problem.detail)


def _as_one_file(path: Path) -> tuple[str, bytes]:
    with refusing(path):
        files = unpacked(path, MOST_MB)  # The server holds it to the contest's own limit.
    if is_packed(path):
        files = {f"{bare_name(path) or 'bot'}.zip": pack(files)}
    ((name, content),) = files.items()
    return text.one_line(name).replace('"', "_"), content


def _post(
    server: str, token: str, file: tuple[str, bytes], label: str | None
) -> tuple[bool, bytes]:
    """Return whether the server took the file, and the start of its answer."""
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
            "POST",
            f"{server.rstrip('/')}/api/bots",
            files={"file": file},
            data={"label": label} if label else None,
            headers={"Authorization": f"Bearer {token}", "Accept-Encoding": "identity"},
            follow_redirects=False,  # The token is for this server alone.
            proxy=f"http://{proxy}" if proxy and "://" not in proxy else proxy,
            trust_env=False,
            verify=ssl.create_default_context(),  # the system's authorities, or SSL_CERT_FILE
            timeout=_PATIENCE_SECONDS,
        ) as response:
            for chunk in response.iter_raw():
                if len(answer := answer + chunk) > _MAX_ANSWER_BYTES:
                    break
    except (httpx.HTTPError, httpx.InvalidURL, ImportError, OSError, ValueError) as error:
        raise ArenaError(f"{server} can't be reached ({error})", _CHECK) from None
    return response.is_success, answer
