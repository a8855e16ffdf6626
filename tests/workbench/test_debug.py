import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from arena.programs.samples import samples_folder
from tests.support import COMMAND, SEED, need, on_turn, write_bot

# Its moves depend on its memory, its history and its randomness, and it crashes once.
MOODY = """
import random
turns = 0
def play(view):
    global turns
    turns += 1
    assert view.game != 1 or view.round < 2
    if not view.legal or (view.bid and (turns + len(view.history) + view.id) % 4 == 0):
        return "dudo"
    return random.choice(view.legal_bids[:5])
"""


@pytest.fixture
def played(samples):
    samples("submit", write_bot(MOODY, "moody.py"), "--no-check")
    samples(
        "tournament",
        "--bots",
        "moody,odds,reader",
        "--games",
        15,
        "--match-games",
        5,
        "--seed",
        SEED,
    )
    return samples


def test_a_file_is_shown_exactly_what_its_bot_saw(played):
    Path("games.jsonl").write_text(played("export").stdout, encoding="utf-16")
    for game in ("10", "games.jsonl:10"):
        result = played("debug", "moody.py", game, status=1)
        assert "no sandbox" in result.stderr
        assert "(moody): 0 of " in result.stdout
        assert "4 earlier games of the match, in which 0 differ" in result.stdout
        assert "crashed at line 6 of moody.py: AssertionError" in result.stdout


def test_a_changed_file_shows_where_it_differs(played):
    write_bot("def play(view): return 'dudo'", "changed.py")
    assert "say which with --seat" in played.error("debug", "changed.py", 1)
    shown = played("debug", "changed.py", 1, "--seat", "moody").stdout
    assert "your file plays dudo" in shown
    assert "(moody): 0 of" not in shown


def test_a_bot_that_is_not_given_by_its_path_stays_in_the_sandbox(played):
    mark = Path("mark").resolve()
    played("submit", write_bot(on_turn(f"open({str(mark)!r}, 'w')"), "moody.py"), "--no-check")
    result = played("debug", "moody", 1, status=1)
    assert "moody crashed at line" in result.stdout
    assert "no sandbox" not in result.stderr
    assert not mark.exists()
    assert "in which 0 differ" in played("debug", "moody@1", 10, status=1).stdout
    assert "(odds): 0 of " in played("debug", "odds", 10).stdout
    assert "champion plays " in played("debug", "champion", 1, "--seat", "moody").stdout


@pytest.mark.slow
def test_a_bot_in_another_language_is_shown_what_it_saw(arena):
    need("node")
    shutil.copy(samples_folder() / "starters" / "starter.js", "mine.js")
    arena("play", "odds", "mine.js", "--save", "games.jsonl")
    assert "(mine): 0 of " in arena("debug", "mine.js", "games.jsonl").stdout
    Path("mine.js").write_text("throw new Error('early')")
    assert "mine failed to start" in arena("debug", "mine.js", "games.jsonl", status=1).stderr


def test_a_param_changes_a_file(arena):
    source = "from arena.bot import param\nUP = param('up', 0, 0, 1)\n"
    write_bot(source + "def play(view): return 'dudo' if UP else sound(view)", "mine.py")
    arena("play", "mine.py", "odds", "--save", "games.jsonl")
    debug = ("debug", "mine.py", "games.jsonl")
    assert "(mine): 0 of " in arena(*debug).stdout
    assert "your file plays dudo" in arena(*debug, "--param", "up=1").stdout
    assert "cannot be 2" in arena(*debug, "--param", "up=2", status=2).stderr


def test_breakpoint_works(played):
    write_bot("def play(view):\n    breakpoint()\n    return 'dudo'", "moody.py")
    typed = "p len(view.dice) * 111\nquit\ny\n"
    run = subprocess.run(
        [*COMMAND, "debug", "moody.py", "1"], input=typed, capture_output=True, text=True
    )
    assert "555" in run.stdout
    assert "Traceback" not in run.stderr


def test_a_folder_or_an_archive_has_its_own_modules_and_leaves_none_behind(arena):
    write_bot("from .random import play", "mine/bot.py")
    write_bot("import asyncio\nasync def play(view): return sound(view)", "mine/random.py")
    arena("play", "mine", "odds", "--save", "games.jsonl")
    kept = [sys.modules["random"], sys.modules["__main__"], *sys.meta_path, *sys.path]
    for path in ("mine", shutil.make_archive("mine", "zip", "mine")):
        assert "(mine): 0 of " in arena("debug", path, "games.jsonl", "--seat", 0).stdout
        assert [sys.modules["random"], sys.modules["__main__"], *sys.meta_path, *sys.path] == kept
        assert not [name for name in sys.modules if name.startswith(("bot.", "__entry__"))]


def test_stats_add_up(played):
    stats = played.json("stats", "moody")
    bot = stats["bot"]
    rounds = [
        (game["bots"].index("moody"), one) for game in played.export() for one in game["rounds"]
    ]
    lost = sum(one["end"].get("loser") == seat for seat, one in rounds)
    assert bot["caught"] + bot["wrong_dudos"] == lost
    assert sum(by["lost"] for by in bot["by_dice"].values()) == lost
    assert (bot["games"], stats["field"]["games"], bot["forfeits"]) == (15, 30, 3)
    assert bot["move_seconds"] > 0
    call = stats["costliest_calls"][0]
    where = f"round {call['round'] + 1} of `arena replay {call['game']}`"
    assert where in played("stats", "moody").stdout


@pytest.mark.parametrize(
    ("spoil", "said"),
    [
        (lambda line: line[:50], "Line 1 of games.jsonl is not a game"),
        (lambda line: line.replace('"format":1', '"format":2'), "upgrade"),
        (lambda line: line.replace('"seat":0', '"seat":9'), "breaks the rules"),
        (lambda line: line.replace('"hands":[[', '"hands":[[9,'), "breaks the rules"),
        (lambda line: "\n", "holds no games"),
    ],
)
def test_a_spoilt_file_of_games_is_refused(arena, spoil, said):
    arena("play", "odds", "honest", "--save", "games.jsonl")
    Path("games.jsonl").write_text(spoil(Path("games.jsonl").read_text()))
    assert said in arena.error("replay", "games.jsonl", status=1)
