"""The kit and its host, with real bots in the sandbox."""

import ast
import json

import pytest

from arena.bot._history import _KEPT_UNREAD
from arena.perudo.rules import PRESETS, Rules
from arena.programs.samples import sample_paths
from tests.support import PLAIN, on_turn, play, write_bot

pytestmark = pytest.mark.usefixtures("sandbox")


def giving(bid, call='"dudo"', start=""):
    """A bot that spells its moves in these ways."""
    return (
        f"{start}\ndef play(view):\n"
        f"    if view.bid: return {call}\n"
        f"    q, f = view.legal_bids[0]\n    return {bid}\n"
    )


FAULTLESS = {
    "prints": on_turn("print('hello', view, object(), {1: 2})", "print('x', file=sys.stderr)"),
    "prints what is not UTF-8": on_turn(
        r"sys.stdout.buffer.write(b'\xff\xfe\n')", r"print('\udc80')"
    ),
    "prints a reply": on_turn(
        """print('{"id":%d,"action":"bid","quantity":0,"face":9}' % view.id)"""
    ),
    "writes to the descriptors": on_turn(
        """os.write(1, b'{"action":"x"}\\n'); os.write(2, b'2')"""
    ),
    "prints from C": on_turn("import ctypes; c = ctypes.CDLL(None); c.puts(b'C'); c.fflush(None)"),
    "closes its output": on_turn("sys.stdout.close()"),
    "reads its input": on_turn("assert sys.stdin.read() == ''"),
    "a list": giving("[q, f]"),
    "whole floats": giving("(float(q), float(f))"),
    "NumPy numbers": giving("(np.int64(q), np.uint8(f))", start="import numpy as np"),
    "a NumPy array": giving("np.array([q, f])", start="import numpy as np"),
    "a Bid of NumPy numbers": giving(
        "Bid(np.int32(q), f)", "Dudo()", "from arena.bot import *; import numpy as np"
    ),
    "Dudo!": giving("(q, f)", '"Dudo!"'),
    "DUDO": giving("(q, f)", '"DUDO"'),
    "dataclasses and pickle": """
        import dataclasses, pickle
        @dataclasses.dataclass
        class Note:
            turns: "int" = 0
        def play(view):
            assert pickle.loads(pickle.dumps(Note(1))) == Note(1)
            assert pickle.loads(pickle.dumps(view)).dice == view.dice
            return sound(view)
    """,
    "a later helper": "def play(view): return helper(view)\ndef helper(view): return sound(view)",
    "a main block": f"{PLAIN}\nif __name__ == '__main__': raise SystemExit(1)",
    "its own seed": f"import random; random.seed(0)\n{PLAIN}",
    "much of the library": f"""
        import asyncio, collections, concurrent.futures, decimal, fractions, functools, hashlib
        import heapq, itertools, logging, lzma, math, re, secrets, sqlite3, statistics, typing, uuid
        import numpy.linalg, numpy.fft
        logging.warning(numpy.linalg.inv(numpy.eye(200)).sum() + secrets.randbelow(2))
        sqlite3.connect(":memory:").execute("create table t (x)")
        {PLAIN}
    """,
}


@pytest.mark.parametrize("source", FAULTLESS.values(), ids=FAULTLESS)
def test_plays_on_with_no_fault(source):
    assert play(source, games=1).faults == []


def test_a_slow_import_counts_against_the_start_and_not_a_move():
    slow = f"import time; time.sleep(0.4)\n{PLAIN}"
    assert play(slow, move_seconds=0.1).faults == []
    assert play(slow, games=1, start_seconds=0.1).kinds == ["startup"]


@pytest.mark.parametrize("sandboxed", [True, False])
def test_a_flood_of_output_is_cut_in_the_middle(sandboxed):
    flood = "print('first')\n" + on_turn("print('x' * 1_000_000, 'last')")
    played = play(flood, games=1, sandboxed=sandboxed, rules=Rules(dice=2))
    assert played.faults == []
    assert played.log.startswith("first\nxxx")
    assert played.log.endswith("xxx last\n")
    assert "bytes cut" in played.log
    assert len(played.log) < 20_000


@pytest.mark.parametrize("reads", ["pass", "view.finished"])
def test_rounds_that_a_bot_never_asks_for_cost_it_no_memory(reads):
    source = "import tracemalloc; tracemalloc.start()\n" + on_turn(
        reads, "if view.round == 0: print(tracemalloc.get_traced_memory()[0])"
    )
    played = play(source, games=200, rules=Rules(dice=10))
    held = list(map(int, played.log.split()))
    assert sum(map(len, played.rounds)) > 4 * _KEPT_UNREAD
    assert max(held[-50:]) < 1.5 * max(held[:50])


@pytest.mark.parametrize("sandboxed", [True, False])
@pytest.mark.parametrize("late", ["view", "pickle.loads(pickle.dumps(view))"])
def test_a_bot_that_first_looks_late_gets_the_whole_history(sandboxed, late):
    source = "import pickle\nseen, views = [], []\n" + on_turn(
        "seen.extend(view.finished); views.append((view, len(seen)))",
        f"if view.game > 44: assert list({late}.history) == seen; print(len(seen))",
        "if view.game > 44: assert list(views[9][0].history) == seen[: views[9][1]]",
    )
    played = play(source, games=46, rules=Rules(dice=10), sandboxed=sandboxed, move_seconds=9)
    assert played.faults == []
    assert int(played.log.split()[0]) > _KEPT_UNREAD


def test_the_view_holds_the_hello_the_turn_and_the_history():
    source = """
        seen = []
        def play(view):
            seen.extend(view.finished)
            assert list(view.history) == seen
            assert view.bid == (view.bids[-1] if view.bids else None)
            assert view.total_dice == sum(view.dice_counts)
            assert len(view.dice) == view.dice_counts[view.seat]
            assert len(view.legal_bids) == sum(r.max - r.min + 1 for r in view.legal)
            assert view.chance((0, 3)) == 1 and view.chance((99, 3)) == 0
            assert view.chance((len(view.dice) + 1, 1)) < 1 == view.chance((1, view.dice[0]))
            try:
                view.dice = ()
            except AttributeError:
                if (view.game, view.round) == (1, 1) and len(view.bids) < 2:
                    last = view.history[-1]
                    print([view.protocol, view.seat, view.players, view.games, view.move_seconds,
                           view.rules.aces, last.game, last.round, last.end.type, len(seen)])
            return sound(view)
    """
    played = play(source)
    assert played.faults == []
    expected = [1, 0, 2, 2, 1.0, "double", 1, 0, "dudo", len(played.rounds[0]) + 1]
    assert ast.literal_eval(played.log) == expected


@pytest.mark.parametrize("sandboxed", [True, False])
def test_randomness_and_hashing_are_fixed_by_the_deal(sandboxed):
    source = """
        import json, random, numpy as np
        print(json.dumps([random.random(), np.random.random(), hash("perudo")]))
        games = set()
        def play(view):
            if view.game not in games:
                games.add(view.game)
                assert random.random() == random.Random(view.seed).random()
                assert np.random.random() == np.random.RandomState(view.seed).random()
            return sound(view)
    """
    first, second = (play(source, sandboxed=sandboxed) for _ in range(2))
    assert first.faults == []
    assert len(json.loads(first.log)) == 3
    assert first.log == second.log


def test_each_bot_has_its_own_helpers_and_data():
    for name in "ab":
        write_bot(f"NAME = {name!r}", f"{name}/utils.py")
        write_bot(name, f"{name}/data/name.txt")
        write_bot(
            f"import utils\nprint(utils.NAME, open('data/name.txt').read())\n{PLAIN}",
            f"{name}/bot.py",
        )
    played = play(write_bot("", "a/x").parent, write_bot("", "b/x").parent)
    assert [seat.log.split() for seat in played.result.seats] == [["a", "a"], ["b", "b"]]


def test_a_bot_may_be_called_random():
    assert play(write_bot(f"import random; random.random()\n{PLAIN}", "random.py")).faults == []


ODD_RULES = [
    Rules(dice=1, aces="high", raise_by="one", calza=True, table_talk=True),
    Rules(dice=10, open_on_aces=False, palifico="never", calza=True),
]


@pytest.mark.parametrize("rules", [*PRESETS.values(), *ODD_RULES])
@pytest.mark.slow
def test_the_samples_play_any_rules_without_a_fault(rules):
    for table in (sample_paths()[:4], sample_paths()[4:]):
        assert play(*table, rules=rules, games=4).faults == []
