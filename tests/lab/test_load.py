import gc
import importlib
import os
import random
import sys
from pathlib import Path

import numpy as np
import psutil
import pytest

from arena import lab
from arena.bot import State
from arena.programs.samples import sample_paths
from tests.support import need

VIEW = State(seed=1).view()
COUNTS = "turns = []\ndef count():\n    turns.append(1)\n    return len(turns)\n"


def folder(name, **files):
    for inner, content in files.items():
        path = Path(name, inner.replace("__", "/") + ("" if inner == "face" else ".py"))
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content)
    return name


def process():
    return os.getcwd(), list(sys.path), list(sys.meta_path), sys.argv, sys.modules["__main__"]


@pytest.mark.parametrize(
    ("main", "helper"),
    [
        ("import utils\ndef play(view):", "utils"),
        ("def play(view):\n    import utils", "utils"),
        ("def play(view):\n    from . import utils", "utils"),
        ("def play(view):\n    from kit import utils", "kit__utils"),
        ("import sys\nsys.path.append('lib')\ndef play(view):\n    import utils", "lib__utils"),
    ],
)
def test_each_load_has_its_own_modules_and_folder(main, helper):
    main += "\n    return utils.count() * utils.STEP, int(open('face').read())\n"
    one = folder("one", bot=main, face="2", **{helper: f"{COUNTS}STEP = 1"})
    other = folder("other", bot=main, face="3", **{helper: f"{COUNTS}STEP = 10"})
    before = process()
    bots = [lab.load(one), lab.load(Path(other)), lab.load(one)]
    moves = [bots[at](VIEW) for at in (0, 1, 0, 2, 1)]
    assert moves == [(1, 2), (10, 3), (2, 2), (1, 2), (20, 3)]
    assert process() == before
    assert not {"utils", "kit", "bot"} & sys.modules.keys()


def test_a_module_of_the_callers_stays_the_callers(monkeypatch):
    main = "def play(view):\n    import utils\n    return utils.count(), 2\n"
    bot = lab.load(folder("one", bot=main, utils=COUNTS))
    monkeypatch.setitem(sys.modules, "utils", pytest)
    assert [bot(VIEW), bot(VIEW)] == [(1, 2), (2, 2)]
    assert sys.modules["utils"] is pytest


@pytest.mark.parametrize("helper", ["utils", "kit__utils"])
def test_a_bot_does_not_share_its_own_module_with_a_caller_that_imported_it(helper, monkeypatch):
    name = helper.replace("__", ".")
    main = f"import {name} as utils\ndef play(view): return utils.count(), 2\n"
    monkeypatch.syspath_prepend(folder("one", bot=main, **{helper: COUNTS}))
    try:
        callers = importlib.import_module(name)
        assert [callers.count(), lab.load("one")(VIEW), callers.count()] == [1, (1, 2), 2]
        assert sys.modules[name] is callers
    finally:
        for each in {name, name.partition(".")[0]}:
            del sys.modules[each]


def test_samples_play_under_their_names():
    names = [path.stem for path in sample_paths()][:6]
    record = lab.play_game([lab.load(name) for name in names], seed=1)
    assert record.bots == tuple(names)


def test_a_loaded_champion_remembers_nothing_of_another():
    def match():
        return lab.play_match([lab.load("champion"), lab.load("champion")], 2, seed=1)

    assert match() == match()


def test_numpy_is_seeded_and_the_caller_keeps_its_own_state():
    Path("dicey.py").write_text(
        "import numpy as np\n"
        "def play(view):\n"
        "    moves = [*view.legal_bids[:3], *view.calls]\n"
        "    return moves[np.random.randint(len(moves))]\n"
    )
    games, draws = [], []
    for callers in (1, 2, 1):
        np.random.seed(callers)
        random.seed(callers)
        games.append(lab.play_game([lab.load("dicey.py"), lab.load("dicey.py")], seed=5))
        draws.append((np.random.random(), random.random()))
    assert games[0] == games[1]
    assert draws == [
        (np.random.RandomState(at).random(), random.Random(at).random()) for at in (1, 2, 1)
    ]


def test_a_bot_that_cannot_be_loaded_says_why_and_leaves_nothing():
    before = process()
    with pytest.raises(ValueError, match="did you mean 'champion'"):
        lab.load("champoin")
    Path("idle.py").write_text("def paly(view): ...")
    with pytest.raises(ValueError, match=r"idle has no play function\. Add `play = paly`"):
        lab.load("idle.py")
    with pytest.raises(ZeroDivisionError):
        lab.load(folder("broken", bot="import utils\ndef play(view): ...", utils="1 / 0"))
    with pytest.raises(ModuleNotFoundError, match="load its folder"):
        lab.load(f"{folder('lone', bot='import utils', utils='')}/bot.py")
    assert process() == before


# It bids by how many turns its process has had, and how many rounds it has been told of.
COUNTER = """
let turns = 0, rounds = 0;
require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const turn = JSON.parse(line);
  if (turn.type === "hello") return console.log('{"type":"ready"}');
  if (turn.dice.length === 4 && turn.dice_counts[1] === 1) throw new Error("boom");
  const span = turn.legal[turn.seed % turn.legal.length];
  const move = turn.bids.length > 1 || !span ? { action: "dudo" } : { action: "bid", quantity: span.min, face: span.face };
  console.log(JSON.stringify({ ...move, id: turn.id, say: `${++turns} ${(rounds += turn.finished.length)}` }));
});
"""  # noqa: E501


@pytest.mark.usefixtures("sandbox")
def test_a_bot_in_another_language_has_a_process_for_each_seat_and_match():
    need("node")
    Path("counter.js").write_text(COUNTER)
    children = psutil.Process().children()
    bot = lab.load("counter.js")
    for seed in (1, 2):
        games = lab.play_match([bot, bot], 2, lab.rules(dice=2), seed)
        for view, move, _ in lab.decisions(games, "counter"):
            assert move.say == f"{view.id} {len(view.history)}"
    with pytest.raises(RuntimeError, match=r"counter crashed at line 6 of .*boom"):
        bot(State.at([(1, 2, 3, 4), (1,)]).view())
    assert bot(VIEW).say == "1 0"
    del bot
    gc.collect()
    assert psutil.Process().children() == children
