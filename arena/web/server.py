"""Opens the port, and serves the site on it."""

import contextlib
import ipaddress
import re
import socket
import ssl
from collections.abc import Callable, Iterator
from pathlib import Path

import uvicorn
from msgspec import Struct

from arena import signals
from arena.contest.terms import find_offer
from arena.errors import ArenaError, Remedy, UsageError
from arena.sandbox.choose import sandbox_obstacle
from arena.settings.model import Settings
from arena.store.database import Database
from arena.web.app import make_app
from arena.web.finals import Finals
from arena.web.links import Links
from arena.web.preview import Preview, PreviewLinks
from arena.web.site import Site

_GRACE_SECONDS = 10


class Listener(Struct, frozen=True):
    socket: socket.socket
    cert: Path | None
    key: Path | None
    root: str  # the path under which a proxy shows the site, or nothing

    @property
    def url(self) -> str:
        host, port, *_ = self.socket.getsockname()
        host = f"[{host}]" if ":" in host else host
        return f"{'https' if self.cert else 'http'}://{host}:{port}{self.root}"


@contextlib.contextmanager
def listen(
    host: str,
    port: int,
    cert: Path | None,
    key: Path | None,
    root: str,
    warn: Callable[[str], None],
) -> Iterator[Listener]:
    root = f"/{root.strip('/')}".rstrip("/")
    if not re.fullmatch(r"(/[\w~-][\w.~-]*)*", root, re.ASCII):
        raise UsageError(f"The site can't be under {root!r}", "give a plain path, such as /league.")
    if (cert is None) != (key is None):
        raise UsageError("TLS takes a certificate and its key", Remedy.USE_SITE_TLS)
    try:
        if cert:
            ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER).load_cert_chain(cert, key)
    except OSError as error:
        raise UsageError(
            f"{cert} and {key} are no certificate and key: {error.strerror}."
        ) from None
    try:
        family = socket.AF_INET6 if ":" in host else socket.AF_INET
        listener = socket.create_server((host, port), family=family, backlog=1024)
    except OSError as error:
        why = (error.strerror or str(error)).partition(" (while")[0]
        raise ArenaError(
            f"Can't listen on {host}:{port}: {why}", "choose another host or port."
        ) from None
    with listener:
        # Connections inherit it. Without it, each answer's second packet waits 40 ms.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        if not cert and not ipaddress.ip_address(listener.getsockname()[0]).is_loopback:
            warn(
                "Without TLS, anyone on the network can read entrants' tokens; give a certificate."
            )
        yield Listener(listener, cert, key, root)


def run(
    listener: Listener,
    database: Database,
    settings: Settings,
    sandboxed: bool,
    note: Callable[[str], None],
) -> None:
    obstacle = sandbox_obstacle() if sandboxed else "it was turned off"
    refusal = obstacle and "This server has no sandbox, so it takes no uploads."
    offer = find_offer(settings, refusal)
    finals = Finals(database.target, settings, sandboxed)
    site = Site(database, settings, offer, Links(listener.root))
    preview = Preview(database, settings, offer, PreviewLinks(listener.root))
    config = uvicorn.Config(
        make_app(site, preview, finals),
        ssl_certfile=listener.cert,
        ssl_keyfile=listener.key,
        lifespan="off",  # The site needs none, and uvicorn logs a traceback if one is cut short.
        ws="none",
        log_level="warning",
        server_header=False,
        timeout_graceful_shutdown=_GRACE_SECONDS,
    )
    if obstacle:
        note(f"Uploads are off, because the sandbox can't run: {obstacle}.")
    signals.take_hangup_for_sigterm()  # or it could land in a request, as that one's error
    server = uvicorn.Server(config)
    # It takes the signals early, since an interrupt would leave its event loop half built.
    with contextlib.closing(finals), server.capture_signals():
        note(f"Serving on {listener.url}")
        server.run([listener.socket])
