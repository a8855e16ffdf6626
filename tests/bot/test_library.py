"""The standard library in the sandbox."""

import contextlib
import sqlite3
from pathlib import Path

import pytest

from arena.referee.faults import Limits
from arena.referee.runner import BotRunner
from tests.bot.entries import entry, play_entry
from tests.support import PLAIN

ORDINARY = f"""
    import asyncio, faulthandler, getpass, hashlib, locale, mimetypes, mmap, os, pathlib, platform
    import pwd, resource, sched, sqlite3, ssl, sys, tempfile, uuid, zoneinfo

    assert (getpass.getuser(), os.getlogin(), pwd.getpwuid(os.getuid()).pw_name) == ("bot",) * 3
    assert not pathlib.Path.home().exists() and tempfile.gettempdir() and help
    assert platform.platform() and os.cpu_count() and uuid.uuid4() and hashlib.sha3_256()
    assert mimetypes.guess_type("a.json")[0] == "application/json"
    locale.setlocale(locale.LC_ALL, "")
    assert zoneinfo.ZoneInfo("America/Lima").key
    ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    faulthandler.enable()
    sched.scheduler().run()

    with mmap.mmap(-1, 4096) as scratch, open("plain.db", "rb") as file:
        scratch.write(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)[:6])
        scratch.flush()
        assert scratch[:6] == b"SQLite"

    async def wake():
        loop = asyncio.get_running_loop()
        woken = loop.create_future()
        loop.call_soon_threadsafe(woken.set_result, 7)
        return await asyncio.wait_for(woken, 9)
    assert asyncio.run(wake()) == 7

    _, most = resource.getrlimit(resource.RLIMIT_STACK)
    assert most == HARD_STACK_LIMIT
    resource.setrlimit(resource.RLIMIT_STACK, (most, most))

    for name in ("plain.db", "wal 100%.db", "logged.db"):
        first, second = sqlite3.connect(name), sqlite3.connect(pathlib.Path(name))
        for database in (first, second):
            assert database.execute("select x from t").fetchall() == [(7,)]
    sqlite3.connect("file:wal 100%25.db?mode=ro", uri=True).execute("select x from t")
    many = "with recursive n(x) as (select 1 union all select x + 1 from n limit 9000)"
    large = f"{{many}} select randomblob(999) as b from n order by b"
    first.execute(f"create temp table spilt as {{large}}")
    sqlite3.connect("").execute(f"create table spilt as {{large}}")
    {PLAIN}
"""


def databases():
    """A plain file, one in WAL mode, and one whose rows are still in its log."""
    files = {}
    for name, mode in (("plain.db", "delete"), ("wal 100%.db", "wal"), ("logged.db", "wal")):
        with contextlib.closing(sqlite3.connect(name)) as database:
            database.executescript(f"pragma journal_mode = {mode}; create table t as select 7 as x")
            files |= {path.name: path.read_bytes() for path in Path().glob("logged.db*")}
        files.setdefault(name, Path(name).read_bytes())
    return files


@pytest.mark.usefixtures("sandbox")
@pytest.mark.parametrize("abi", ["99", "1"])
def test_what_needs_no_writing_network_thread_or_process_works(monkeypatch, abi):
    resource = pytest.importorskip("resource")
    monkeypatch.setenv("_ARENA_MAX_ABI", abi)
    source = ORDINARY.replace("HARD_STACK_LIMIT", str(resource.getrlimit(resource.RLIMIT_STACK)[1]))
    with BotRunner(Limits(), sandboxed=True) as runner:
        assert play_entry(runner, entry({"bot.py": source, **databases()})).faults == []


def test_play_may_be_async_and_its_tasks_outlive_a_move(runner):
    source = f"""
        import asyncio
        {PLAIN}
        tasks = []
        async def play(view):
            tasks.append(asyncio.create_task(asyncio.sleep(0.001, view.id)))
            print(await tasks[max(len(tasks) - 2, 0)])
            return sound(view)
    """
    played = play_entry(runner, entry({"bot.py": source}))
    assert played.faults == []
    assert played.log.split()[:3] == ["1", "1", "2"]
