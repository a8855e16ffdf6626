"""A server that goes away, cuts sessions off, or keeps text in another encoding."""

import contextlib
import select
import socket
import threading
import time
from functools import partial

import pytest
import sqlalchemy

from arena.errors import ArenaError
from arena.store.backends import postgresql
from arena.store.database import Database, OutageError
from tests.support import SEED, spawn, wait_until, write_bot
from tests.tournament.runs import RUN, finish, results

pytestmark = pytest.mark.slow

CHINESE = "骰子"


class Server:
    """Does to one database what a restart does to all, since other tests share the server."""

    def __init__(self, admin, url):
        self.run = admin.exec_driver_sql
        self.name = sqlalchemy.make_url(url).database

    def cut_off(self):
        self.run(
            f"SELECT pg_terminate_backend(pid, 9000) FROM pg_stat_activity "
            f"WHERE datname = '{self.name}'"
        )

    @contextlib.contextmanager
    def down(self):
        self.run(f"ALTER DATABASE {self.name} ALLOW_CONNECTIONS false")
        self.cut_off()
        yield
        self.run(f"ALTER DATABASE {self.name} ALLOW_CONNECTIONS true")

    def lock_holder(self):
        return self.run(
            "SELECT pid FROM pg_locks JOIN pg_database ON database = pg_database.oid "
            f"WHERE locktype = 'advisory' AND objid <> 0 AND datname = '{self.name}'"
        ).scalar()


@pytest.fixture
def server(postgres_admin, postgres_url, monkeypatch):
    monkeypatch.setenv("ARENA_DB", postgres_url)
    return Server(postgres_admin, postgres_url)


@pytest.fixture
def _no_keeper(monkeypatch):
    """So that the test, and not a race, decides who gets a lost lock."""
    monkeypatch.setattr(postgresql, "_KEEP_EVERY_SECONDS", 999)


def read_until(run, words):
    assert any(words in line for line in run.stderr), f"It never said {words!r}."


def test_the_ladder_waits_out_an_outage_and_keeps_its_lock(server, arena):
    arena("submit", "--no-check", write_bot(), write_bot())
    ladder = spawn("ladder", "--games", 4, "--workers", 1)
    try:
        read_until(ladder, "nothing to play")
        with server.down():
            read_until(ladder, "Waiting for it to come back")
        read_until(ladder, "is back")
        wait_until(server.lock_holder)
        assert "Another process is running the ladder" in arena.error("ladder", status=1)
        arena("submit", "--no-check", write_bot(name="late.py"))
        read_until(ladder, "among 3 bots")
    finally:
        ladder.terminate()
    finish(ladder, status=130)
    assert "intact" in arena("verify", "--ladder").stdout


def test_a_tournament_waits_one_out_too(server, samples):
    flags = ("--games", 400, "--bots", "odds,reader")
    samples(*RUN, *flags)
    run = spawn(*RUN, *flags)
    wait_until(lambda: 0 < samples.json("ratings")["played_games"] < 400)
    with server.down():
        read_until(run, "Waiting for it to come back")
    finish(run)
    first, second = (results(samples, "--tournament", number) for number in (1, 2))
    assert [game["rounds"] for game in first[0]] == [game["rounds"] for game in second[0]]
    assert first[1]["bots"] == second[1]["bots"]


def test_patience_has_an_end(server, postgres_url):
    database = Database(postgres_url, create=True)
    database.patience_seconds = 0.1
    with database, server.down(), pytest.raises(OutageError, match="check the server"):
        database.patiently(lambda: database.read().__enter__())


def test_the_lock_is_taken_back_while_the_run_stores_nothing(server, postgres_url):
    with Database(postgres_url, create=True) as database, database.running(1):
        first = server.lock_holder()
        server.cut_off()
        wait_until(lambda: server.lock_holder() not in (None, first))
    wait_until(lambda: not server.lock_holder())


@pytest.mark.usefixtures("_no_keeper")
def test_the_lock_outlasts_an_idle_session_timeout(server, postgres_url):
    Database(postgres_url, create=True).close()
    server.run(f"ALTER DATABASE {server.name} SET idle_session_timeout = 500")
    with Database(postgres_url) as database, database.running(1):
        holder = server.lock_holder()
        time.sleep(1)
        assert server.lock_holder() == holder


@pytest.mark.usefixtures("_no_keeper")
def test_a_run_that_was_taken_over_stores_no_more(server, postgres_url):
    with Database(postgres_url, create=True) as first, first.running(None):
        server.cut_off()
        refused = partial(pytest.raises, ArenaError, match="took over the ladder")
        with Database(postgres_url) as second, second.running(None), refused(), first.write():
            pass
        with refused(), first.write():
            pass


@contextlib.contextmanager
def relay(url):
    """A way to the server, and a function that breaks it so that only the client notices."""
    peers, stop = {}, threading.Event()

    def serve():
        while not stop.is_set():
            for source in select.select([listener, *peers], [], [], 0.05)[0]:
                if source is listener:
                    near, far = listener.accept()[0], socket.create_connection((url.host, url.port))
                    peers.update({near: far, far: near})
                    clients.append(sockets.enter_context(near))
                    sockets.enter_context(far)
                    continue
                with contextlib.suppress(OSError):
                    if data := source.recv(65536):
                        peers[source].sendall(data)
                        continue
                del peers[source]

    with socket.create_server(("127.0.0.1", 0)) as listener, contextlib.ExitStack() as sockets:
        clients, thread = [], threading.Thread(target=serve)
        thread.start()
        try:
            near = url.set(host="127.0.0.1", port=listener.getsockname()[1])
            yield near, lambda: [client.shutdown(socket.SHUT_WR) for client in clients]
        finally:
            stop.set()
            thread.join()


@pytest.mark.usefixtures("_no_keeper")
def test_its_own_stranded_session_is_not_taken_for_a_rival(server, postgres_url):
    with relay(sqlalchemy.make_url(postgres_url)) as (url, sever):
        database = Database(url.render_as_string(hide_password=False), create=True)
        with database, database.running(1):
            stranded = server.lock_holder()
            sever()
            with database.write():
                assert server.lock_holder() not in (None, stranded)


@pytest.mark.parametrize("postgres_url", ["SQL_ASCII"], indirect=True)
def test_a_database_with_no_encoding_holds_any_text(server, samples):
    crasher = write_bot(f"def play(view): raise ValueError('{CHINESE}')", f"{CHINESE}.py")
    samples("submit", "--no-check", crasher)
    shown = samples("tournament", "--bots", f"odds,{CHINESE}", "--games", 2, "--seed", SEED)
    assert CHINESE in shown.stdout
    assert f"ValueError: {CHINESE}" in samples("logs", CHINESE).stdout
    assert "intact" in samples("verify").stdout


@pytest.mark.parametrize("postgres_url", ["LATIN1"], indirect=True)
def test_a_narrow_encoding_is_refused_unless_it_is_in_use(server, arena, monkeypatch):
    submit = ("submit", "--no-check", write_bot(), "--name")
    assert "is encoded as LATIN1" in arena.error(*submit, "José", status=1)
    assert "There are no bots" in arena.error("bots", status=1)
    with monkeypatch.context() as as_released:
        as_released.setattr(postgresql, "_HOLD_ANY_TEXT", ["LATIN1"])
        arena(*submit, "José")
    assert [bot["name"] for bot in arena.json("bots")["bots"]] == ["José"]
    assert "encoded as UTF8" in arena.error(*submit, CHINESE, status=1)
