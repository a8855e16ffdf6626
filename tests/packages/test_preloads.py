"""Which modules are imported ahead of a bot."""

import zlib
from pathlib import Path

import pytest

from arena.programs.imports import imports_of
from arena.programs.preloads import preloads
from arena.sandbox import packages

PICKLE = b"\x80\x04\x95\x00\x00\x00\x00\x00\x00\x00\x00\x8c\x18sklearn.ensemble._forest\x94"


def encoded(files):
    return {path: it if isinstance(it, bytes) else it.encode() for path, it in files.items()}


@pytest.mark.parametrize(
    ("main", "others", "used"),
    [
        ("import os, torch.nn as nn", {}, True),
        ("def play(view):\n from torch import nn", {}, True),
        ("def think():\n import torch\nplay = lambda view: think()", {}, True),
        ("try: import torch\nexcept ImportError: pass", {}, True),
        ("import importlib\nimportlib.import_module('torch')", {}, True),
        ("import net", {"net.py": "from lib import a", "lib/a.py": "import torch"}, True),
        ("from . import net", {"net/__init__.py": "import torch"}, True),
        ("from net import Net", {"net.py": "class Net:\n def f(self): import torch"}, True),
        ("import torch\nprint 'old'", {}, True),
        (f"import torch\nTABLE = [{'1,' * 400_000}]", {}, True),
        (f"import torch\n{'-' * 100_000}1", {}, True),
        ("'import torch'  # import torch", {}, False),
        ("", {"train.py": "import torch", "tests/test_bot.py": "import torch"}, False),
        ("import util", {"util.py": "", "tests/util.py": "import torch"}, False),
        ("def train():\n import torch\nif __name__ == '__main__':\n train()", {}, False),
        ("if typing.TYPE_CHECKING:\n import torch", {}, False),
        ("import torch", {"torch.py": ""}, False),
    ],
    ids=range(17),
)
def test_only_imports_that_play_can_reach_count(main, others, used):
    assert ("torch" in imports_of(encoded({"bot.py": main, **others}), "bot.py").modules) == used


def test_an_import_within_a_try_is_not_required():
    files = encoded({"bot.py": "import a\ntry: import b, own\nexcept: pass", "own.py": "import c"})
    assert imports_of(files, "bot.py").required == {"a"}


@pytest.mark.parametrize(
    ("files", "expected"),
    [
        ({"src/agent.py": "import kit.cli, dep, _private, os"}, {"kit"}),
        ({"src/agent.py": "import kit", "src/kit.py": ""}, set()),
        ({"src/agent.py": "import kit, statistics", "src/statistics.py": ""}, set()),
        ({"src/agent.py": "from scipy import signal"}, {"scipy", "scipy.stats"}),
        ({"src/agent.py": "import pickle", "m.pkl": PICKLE}, {"sklearn", "sklearn.ensemble"}),
        (
            {"src/agent.py": "import joblib", "m": zlib.compress(PICKLE)},
            {"sklearn", "sklearn.ensemble"},
        ),
        ({"src/agent.py": "", "m.pkl": PICKLE}, set()),
    ],
)
def test_a_bot_chooses_only_among_modules_that_the_arena_or_the_list_names(site, files, expected):
    site.install("kit", {"kit/__init__.py": "", "kit/cli.py": "", "_private.py": ""}, needs=["dep"])
    site.install("scikit-learn", {"sklearn/__init__.py": ""}, needs=["scipy"])
    site.install("scipy")
    site.install("dep")
    for path, content in encoded(files).items():
        Path("entry", path).parent.mkdir(parents=True, exist_ok=True)
        Path("entry", path).write_bytes(content)
    listed = ("kit", "scikit-learn")
    _, chosen = preloads(Path("entry"), "src/agent.py", listed, packages.find(listed))
    assert expected <= set(chosen)
    assert {name.partition(".")[0] for name in chosen} == {n for n in expected if "." not in n}
    assert not {"kit.cli", "scipy.signal"} & set(chosen)
