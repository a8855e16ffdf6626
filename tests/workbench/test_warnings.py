"""What `check --no-sandbox` leaves unsaid. tests/bot/test_advice.py has the rules it warns of."""

from arena.workbench.sandbox_warnings import find
from tests.bot.entries import entry


def places(*bot, packages=(), **options):
    return [" ".join(warning.split()[:6]) for warning in find(entry(*bot, **options), packages)]


def test_what_works_in_the_sandbox_draws_no_warning():
    source = """
        import asyncio, gzip, io, logging, os, shelve, socket, sqlite3, tempfile, threading, typing
        import multiprocessing, numpy as np, arena.bot
        from pathlib import Path
        try:
            import numba
        except ImportError:
            pass
        if typing.TYPE_CHECKING:
            import pandas
        threading.Lock(), multiprocessing.cpu_count(), socket.socketpair(), asyncio.run(f())
        logging.basicConfig(level=10), logging.FileHandler(os.devnull), open("/dev/null", "w")
        open("war"), gzip.open("war"), Path("a").open(), shelve.open("a", "r"), "a".replace("a", "")
        class Node:
            def unlink(self): self.next.unlink()
        buffer = io.BytesIO()
        np.save(buffer, [1])
        sqlite3.connect(":memory:").execute("insert into t values (1)")
        open("../data/table"), open(Path(__file__).parent / "../data/table")
    """
    assert places({"src/bot.py": source}, "src/bot.py") == []


def test_only_what_the_bot_can_reach_is_read():
    files = {
        "bot.py": """
            from tactics import deep
            def play(view): return deep.think()
            def save(): open("table", "w")
            def train(): save()
            if __name__ == "__main__":
                import matplotlib
                train()
        """,
        "tactics/__init__.py": "",
        "tactics/deep.py": """
            from .. import notes
            def think(): open("thoughts", "w")
            if __name__ == "__main__": think()
            from threading import Thread
            class Ponderer(Thread): pass
        """,
        "notes.py": "import rich",
        "train.py": "import torch",
        "tests/test_bot.py": "import pytest",
    }
    assert places(files) == [
        "Line 1 of notes.py imports rich,",
        "Line 2 of tactics/deep.py seems to",
        "Line 5 of tactics/deep.py seems to",
    ]


def test_a_contests_packages_and_what_they_require_may_be_imported():
    files = {"bot.py": "import tomli_w, sqlalchemy\nimport rich"}
    assert len(places(files)) == 3
    listed = ("tomli-w", "alembic")
    assert places(files, packages=listed) == ["Line 2 of bot.py imports rich,"]


def test_a_notebooks_warning_names_the_cell():
    files = {"bot.py": "# %% cell 1\n\n# %% cell 3\nimport rich"}
    assert places(files, filename="a.ipynb") == ["Line 1 of cell 3 of"]
