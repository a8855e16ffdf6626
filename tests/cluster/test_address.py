"""These only parse: nothing here opens a connection."""

from pathlib import Path

import pytest

from arena.errors import UsageError
from arena.execution.cluster.address import Tls, is_private, scheduler_at

HERE = Path(__file__)
FULL = Tls(HERE, HERE, HERE)


@pytest.mark.parametrize(
    ("given", "tls", "address"),
    [
        ("localhost", Tls(), "tcp://localhost:8786"),
        ("127.0.0.1:9", Tls(), "tcp://127.0.0.1:9"),
        ("TCP://[::1]:9/", Tls(), "tcp://[::1]:9"),
        ("cluster.invalid", FULL, "tls://cluster.invalid:8786"),
    ],
)
def test_addresses_in_full(given, tls, address):
    assert scheduler_at(given, tls).address == address


@pytest.mark.parametrize(
    ("given", "tls", "said"),
    [
        ("tcp://192.0.2.1:8786", Tls(), "needs mutual TLS"),
        ("tcp://192.0.2.1:8786", FULL, "needs mutual TLS"),
        ("0.0.0.0", Tls(), "needs mutual TLS"),
        ("localhost.invalid", Tls(), "needs mutual TLS"),
        ("127.0.0.1@cluster.invalid", Tls(), "needs mutual TLS"),
        ("tcp://localhost", FULL, "begin it with tls://"),
        ("tls://localhost", Tls(HERE, HERE), "needs a key"),
        ("tls://localhost", Tls(Path("gone.pem"), HERE, HERE), "no file gone.pem"),
        ("ws://localhost", Tls(), "use tls://HOST:PORT"),
        ("localhost:port", Tls(), "use tls://HOST:PORT"),
        ("", Tls(), "use tls://HOST:PORT"),
    ],
)
def test_unsafe_or_unclear_addresses_are_refused(given, tls, said):
    with pytest.raises(UsageError, match=said):
        scheduler_at(given, tls)


def test_a_worker_off_loopback_needs_tls_too():
    assert is_private("tls://192.0.2.1:40000")
    assert not is_private("tcp://192.0.2.1:40000")
