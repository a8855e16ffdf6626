"""Where a cluster is, and whether it is safe to talk to it.

Dask runs whatever its peers send, and a match's message holds the keys to its dice. So anything
that leaves this machine must go by mutual TLS.
"""

import ipaddress
from pathlib import Path
from urllib.parse import urlsplit

from msgspec import Struct

from arena.errors import UsageError

_DASK_PORT = 8786


class Tls(Struct, frozen=True):
    ca_file: Path | None = None
    cert: Path | None = None
    key: Path | None = None


def scheduler_address(given: str, tls: Tls) -> str:
    """The address in full. Raises unless it is safe, and `tls` suits it."""
    has_tls = tls != Tls()
    try:
        parts = urlsplit(given if "://" in given else f"{'tls' if has_tls else 'tcp'}://{given}")
        host, port = parts.hostname, parts.port or _DASK_PORT
    except ValueError:
        host = None
    if not host or parts.scheme not in ("tcp", "tls") or parts.path.strip("/"):
        raise UsageError(f"--cluster cannot be {given!r}", "use tls://HOST:PORT.")
    address = f"{parts.scheme}://{f'[{host}]' if ':' in host else host}:{port}"
    if not is_private(address):
        raise UsageError(
            f"{address} is not on loopback, so it needs mutual TLS",
            "use tls:// with --tls-ca-file, --tls-cert and --tls-key.",
        )
    if parts.scheme == "tcp" and has_tls:
        raise UsageError(f"{address} would not use the certificates", "begin it with tls://.")
    if parts.scheme == "tls":
        files = {"--tls-ca-file": tls.ca_file, "--tls-cert": tls.cert, "--tls-key": tls.key}
        for flag, path in files.items():
            if path is None:
                raise UsageError(f"Mutual TLS needs {', '.join(files)}", f"add {flag}.")
            if not path.is_file():
                raise UsageError(f"There is no file {path}", f"check {flag}.")
    return address


def is_private(address: str) -> bool:
    """Whether what is sent there is hidden from the network. No name is looked up."""
    parts = urlsplit(address)
    if parts.scheme == "tls" or parts.hostname == "localhost":
        return True
    try:
        return ipaddress.ip_address(parts.hostname or "").is_loopback
    except ValueError:
        return False
