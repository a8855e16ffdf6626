"""A bot's own modules, under any names and however they are imported."""

import pytest

from arena.referee.faults import Limits
from arena.referee.runner import BotRunner
from tests.bot.entries import entry, play_entry
from tests.support import PLAIN

NAMESAKES = ("random", "types", "queue", "signal", "socket", "msgspec", "arena", "ast", "mimetypes")
# Classes are found again by their module's name.
CLASSES = """
        import dataclasses, pickle, typing
        class Die: pass
        @dataclasses.dataclass
        class Hand:
            first: "Die"
        assert typing.get_type_hints(Hand) == {"first": Die}
        assert type(pickle.loads(pickle.dumps(Die()))) is Die
        assert pickle.loads(b"c__main__\\nDie\\n.") is Die
"""
LAYOUTS = {
    "names that the host has imported": entry(
        {
            "bot.py": f"""
                import tempfile, os, time
                for name in {NAMESAKES!r}:
                    assert __import__(name).MINE == name
                from operator import add
                from arena.bot import Dudo
                assert add.MINE == "add"
                {PLAIN}
            """,
            **{f"{name}.py": f"MINE = {name!r}" for name in NAMESAKES},
            **dict.fromkeys(("os.py", "time.py", "__main__.py"), "1 / 0"),
            "operator/__init__.py": "",
            "operator/add.py": "MINE = 'add'",
        }
    ),
    "an __init__.py that names a folder which is gone": entry(
        {
            "bot.py": "from .helper import play",
            "helper.py": PLAIN,
            "__init__.py": "from mine.bot import play",
        }
    ),
    "an __init__.py that is never meant": entry(
        {"bot.py": f"# adapted from ../old/bot.py\n{PLAIN}", "__init__.py": "1 / 0"}
    ),
    "a stray random.py that is never meant": entry(
        {
            "bot.py": f"import random as r\nassert r.random() == r.Random(0).random()\n{PLAIN}",
            "random.py": "import random\ndef play(view): return random.choice(view.legal_bids)",
        }
    ),
    "a package named bot": entry(
        {
            "bot.py": f"{CLASSES}\n        import bot\n        from bot.brain import play\n"
            "        assert bot.PACKAGE and __name__ != '__main__'",
            "bot/__init__.py": "PACKAGE = True",
            "bot/brain.py": PLAIN,
        }
    ),
    "relative imports": entry(
        {
            "bot.py": """
                from . import memory, GREETING
                from .tactics.deep import far, play
                import memory as plain, tactics.deep, helper, bot
                assert memory is plain is far is helper.memory and tactics.deep.play is play
                assert (__name__, GREETING, memory.RUNS) == ("bot", "hello", [1])
                assert helper.main is bot and vars(bot) is globals()
            """,
            "__init__.py": "GREETING = 'hello'\nfrom .bot import play",
            "memory.py": "RUNS = [1]",
            "helper.py": "from . import memory, bot as main",
            "tactics/__init__.py": "",
            "tactics/deep.py": f"from .. import memory as far\n{PLAIN}",
        }
    ),
    "a package that climbs out of itself": entry(
        {
            "bot.py": "import memory\nfrom a.b import play, seen\nassert seen is memory",
            "memory.py": "",
            "a/__init__.py": "assert __package__ == 'a'",
            "a/b.py": f"from .. import memory as seen\nassert __name__ == 'a.b'\n{PLAIN}",
        }
    ),
    "one file, by its author's name": entry(
        {
            "bot.py": f"{CLASSES}\n        import mine\n        assert vars(mine) is globals()\n"
            f"        assert pickle.loads(b'cmine\\nDie\\n.') is Die\n        {PLAIN}"
        },
        filename="mine.py",
    ),
    "main.py": entry(
        {
            "main.py": """
                DEPTH = 3
                from brain import play, main, bot
                assert vars(main) is vars(bot) is globals() and __name__ == "bot"
            """,
            "brain.py": f"import main, bot\nassert main.DEPTH == 3\n{PLAIN}",
        },
        "main.py",
    ),
    "main.py beside a helper named bot": entry(
        {"main.py": f"{CLASSES}\n        from bot import play", "bot.py": PLAIN}, "main.py"
    ),
    "a folder down": entry(
        {
            "src/bot.py": """
                import brain, shared, pathlib
                from src.brain import play
                from . import brain as near
                from .. import shared as far
                assert brain is near and brain.play is play and shared is far
                assert open("beside").read() == "1\\n"
                assert (pathlib.Path(__file__).parent.parent / "above").read_text() == "2\\n"
            """,
            "src/brain.py": PLAIN,
            "src/beside": "1",
            "shared.py": "",
            "above": "2",
        },
        "src/bot.py",
    ),
    "a package that imports its main file": entry(
        {
            "pkg/agent.py": "print('once')\nfrom pkg.brain import play",
            "pkg/__init__.py": "from .agent import play",
            "pkg/brain.py": PLAIN,
        },
        "pkg/agent.py",
    ),
    "a folder with its main file's name": entry(
        {"bot/bot.py": "from bot.brain import play", "bot/brain.py": PLAIN}, "bot/bot.py"
    ),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_plays(runner, layout):
    played = play_entry(runner, LAYOUTS[layout])
    assert played.faults == []
    assert played.log == "once\n" * ("imports its main" in layout)


@pytest.mark.parametrize("layout", ["names that the host has imported", "a folder down"])
def test_plays_without_the_sandbox(layout):
    with BotRunner(Limits(), sandboxed=False) as runner:
        assert play_entry(runner, LAYOUTS[layout]).faults == []


def test_a_crash_is_reported_beside_modules_that_the_report_needs(runner):
    files = {f"{name}.py": "1 / 0" for name in ("ast", "difflib", "traceback", "unicodedata")}
    files |= {
        "src/bot.py": "from .brain import play",
        "src/brain.py": "play = lambda v: v.dyce['é']",
    }
    (fault,) = play_entry(runner, entry(files, "src/bot.py")).faults
    assert "crashed at line 1 of src/brain.py: AttributeError" in fault.message


def test_a_notebook_fails_at_a_line_of_a_cell(runner):
    source = "# %% cell 1\ndisplay(1)\n\n# %% cell 4\ndef play(view):\n    pass\n    1 / 0"
    (fault,) = play_entry(runner, entry({"bot.py": source}, filename="my.ipynb")).faults
    assert "crashed at line 3 of cell 4 of my.ipynb: ZeroDivisionError" in fault.message
    assert 'File "my.ipynb", line 3 of cell 4, in play\n    1 / 0' in fault.detail
    (fault,) = play_entry(runner, entry({"bot.py": f"{source} +"}, filename="my.ipynb")).faults
    assert "at line 3 of cell 4 of my.ipynb: SyntaxError" in fault.message
