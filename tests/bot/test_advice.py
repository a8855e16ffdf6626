"""A bot that can't play is told which rule it broke, or which line to write."""

import contextlib
import socket
import sqlite3

import pytest

from arena.bot import _forbidden as rules
from arena.workbench.sandbox_warnings import find
from tests.bot.entries import entry, play_entry

REFUSED = {
    "import logging; logging.basicConfig(filename='a.log')": rules.LOGGING,
    "from logging import FileHandler as F; F('logs/a.log')": rules.LOGGING,
    "import tempfile; tempfile.mkdtemp()": rules.TEMPORARY,
    "with open('bot.py', mode='a') as f: pass": rules.WRITING,
    "open(CANARY, 'w')": rules.WRITING,
    "from pathlib import Path; (Path.home() / 'a').write_text('')": rules.WRITING,
    "import shelve; shelve.open('memory')": rules.WRITING,
    "import os; os.remove('book.db')": rules.WRITING,
    "import os; os.mkdir('cache')": rules.FOLDERS,
    "import sqlite3; sqlite3.connect('book.db').execute('delete from t')": rules.DATABASE,
    "open(CANARY).read()": rules.READING,
    "import pathlib; pathlib.Path(CANARY).read_text()": rules.READING,
    r"open('C:\\Users\\me\\table.pkl', 'rb')": rules.READING,
    "import sqlite3; sqlite3.connect('../other.db')": rules.READING,
    "import multiprocessing as mp; mp.Pool(2)": rules.PROCESSES,
    "from concurrent import futures; futures.ProcessPoolExecutor()": rules.PROCESSES,
    "import subprocess; subprocess.run(['true'], capture_output=True)": rules.PROCESSES,
    "import os; os.fork()": rules.PROCESSES,
    "import threading; threading.Thread(target=int).start()": rules.THREADS,
    "from multiprocessing.pool import ThreadPool; ThreadPool(2)": rules.THREADS,
    "import socket; socket.socket()": rules.NETWORK,
    "import urllib.request; urllib.request.urlopen('http://127.0.0.1:PORT')": rules.NETWORK,
    "import asyncio\nasync def play(v): await asyncio.open_connection('localhost', PORT)": (
        rules.NETWORK
    ),
}
# Only running these shows what they do.
DISGUISED = {
    "getattr(__builtins__, 'get')('open')('a', 'w')": rules.WRITING,
    "__import__('subprocess').call('true')": rules.PROCESSES,
    "import logging.config as c; c.dictConfig({'version': 1, 'handlers': "
    "{'a': {'class': 'logging.FileHandler', 'filename': 'a'}}})": rules.LOGGING,
}
OTHERWISE = {
    "open('table.pkl', 'rb')": "submit the folder that holds them all.",
    "raise PermissionError('my own')": "PermissionError: my own.",
    "try: open('a', 'w')\nexcept OSError: {}[7]": "KeyError: 7.",
    "import os; os.nice(1)": "A bot may only compute, print and read its own files.",
    "import sqlite3; sqlite3.connect('new.db')": "is in its folder, and may not create one.",
    "import scipy": "any packages that the contest lists and the files in its own folder.",
    "class Bot:\n def play(self, view): pass": "Add `play = Bot().play` at the end of bot.py.",
    "class B:\n def __init__(s, n): pass\n def play(s, v): pass": "`play = B(...).play`",
    "class B:\n def play(s, v): pass\nme = B()": "`play = me.play`",
    "def helper(view): pass\ndef Plya(v): pass\ndef other(view): pass": "`play = Plya`",
    "def choose(view): pass": "`play = choose`",
    "if __name__ == '__main__':\n def play(view): pass": "Move play to the top level",
    "play = 3": "Write `def play(view):`.",
    "def play(dice, bid): pass": "Write `def play(view):`.",
    "def play(): pass": "Write `def play(view):`.",
    "class B:\n def play(s, v): pass\nplay = B.play": "`play = B().play`.",
    "class B:\n def play(v): pass\nplay = B().play": "`def play(self, view):`.",
    "def play(view): return (lambda a, b: 0)(1)": "argument: 'b'.",
}


@pytest.fixture
def bot_of(tmp_path):
    """Makes a bot from a source, which may aim at this test's own file and port."""
    (tmp_path / "canary").write_text("canary")
    with contextlib.closing(sqlite3.connect("book.db")) as database:
        database.execute("create table t (x)")
    book = (tmp_path / "book.db").read_bytes()
    with socket.create_server(("127.0.0.1", 0)) as server:
        canary, port = repr(str(tmp_path / "canary")), str(server.getsockname()[1])
        yield lambda source: entry(
            {"bot.py": source.replace("CANARY", canary).replace("PORT", port), "book.db": book}
        )


def test_a_refusal_names_its_rule_and_the_warning_names_the_same(runner, bot_of):
    for source, rule in (REFUSED | DISGUISED).items():
        bot = bot_of(source)
        (fault,) = play_entry(runner, bot).faults
        assert fault.message.endswith(f". A bot may not {rule.deed}. {rule.advice}."), source
        if source in REFUSED:
            (warning,) = find(bot, ())
            assert warning.endswith(f"{rule.deed}, which the sandbox forbids. {rule.advice}.")


def test_other_failures_get_their_own_advice_and_no_rule(runner, bot_of):
    for source, advice in OTHERWISE.items():
        (fault,) = play_entry(runner, bot_of(source)).faults
        assert advice in fault.message, source
        assert "A bot may not" not in fault.message, source


def test_a_refusal_reads_the_same_each_time(runner, bot_of):
    bot = bot_of("import tempfile; tempfile.mkstemp()")
    assert play_entry(runner, bot).faults == play_entry(runner, bot).faults
