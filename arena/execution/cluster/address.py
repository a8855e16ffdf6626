"""Where a cluster is, and whether it is safe to talk to it.

Dask runs whatever its peers send, and a match's message holds the keys to its dice. So anything
that leaves this machine must go by mutual TLS.
"""

import ipaddress
from pathlib import Path
from urllib.parse import urlsplit

from msgspec import Struct

from arena.errors import Remedy, UsageError

_DASK_PORT = 8786


class Tls(Struct, frozen=True):
    ca_file: Path | None = None
    cert: Path | None = None
    key: Path | None = None


class Scheduler(Struct, frozen=True):
    address: str
    tls: Tls


def scheduler_at(given: str, tls: Tls) -> Scheduler:
    """Spell a typed address out in full. Raises unless it is safe, and `tls` suits it."""
    has_tls = tls != Tls()
    try:
        parts = urlsplit(given if "://" in given else f"{'tls' if has_tls else 'tcp'}://{given}")
        host, port = parts.hostname, parts.port or _DASK_PORT
    except ValueError:
        host = None
    if not host or parts.scheme not in ("tcp", "tls") or parts.path.strip("/"):
        raise UsageError(f"A cluster's address cannot be {given!r}", "use tls://HOST:PORT.")
    address = f"{parts.scheme}://{f'[{host}]' if ':' in host else host}:{port}"
    if not is_private(address):
        cause = f"{address} is not on loopback, so it needs mutual TLS"
        raise UsageError(cause, Remedy.USE_CLUSTER_TLS)
    if parts.scheme == "tcp" and has_tls:
        raise UsageError(f"{address} would not use the certificates", "begin it with tls://.")
    if parts.scheme == "tls":
        files = {"certificate authority": tls.ca_file, "certificate": tls.cert, "key": tls.key}
        for what, path in files.items():
            if path is None:
                raise UsageError(f"Mutual TLS needs a {what}", Remedy.USE_CLUSTER_TLS)
            if not path.is_file():
                raise UsageError(f"There is no file {path}", f"check the path of the {what}.")
    return Scheduler(address, tls)


def is_private(address: str) -> bool:
    """Say whether what is sent there is hidden from the network. No name is looked up."""
    parts = urlsplit(address)
    if parts.scheme == "tls" or parts.hostname == "localhost":
        return True
    try:
        return ipaddress.ip_address(parts.hostname or "").is_loopback
    except ValueError:
        return False
