import os
import pickle
import subprocess
import sys
import tempfile
from pathlib import Path

import msgspec
import psutil
import pytest

from arena import lab
from tests.support import PLAIN, SEED, on_turn, write_bot

pytestmark = pytest.mark.usefixtures("sandbox")
FLAKY = on_turn("assert view.game != 1")


def as_json(result):
    fields = msgspec.structs.asdict(result)
    del fields["records"]
    return msgspec.json.decode(msgspec.json.encode(fields))


def test_a_tournament_is_the_commands_and_leaves_nothing(arena, monkeypatch):
    os.mkdir("tmp")
    monkeypatch.setattr(tempfile, "tempdir", os.path.abspath("tmp"))
    mine, children = write_bot(PLAIN, "mine.py"), psutil.Process().children()
    rules = lab.rules("calza", dice=2)
    played = lab.tournament([mine, "odds", "honest"], games=6, rules=rules, seed=SEED, check=False)
    assert (sorted(os.listdir()), os.listdir("tmp")) == (["mine.py", "tmp"], [])
    assert psutil.Process().children() == children

    arena("submit", "--samples", mine, "--no-check")
    flags = ("--games", 6, "--rules", "calza", "--rule", "dice=2", "--seed", SEED)
    printed = arena.json("tournament", "--bots", "mine,odds,honest", *flags)
    assert as_json(played) == printed
    assert played.ratings == printed["bots"]
    assert [game.to_line() for game in played.records] == arena("export").stdout.splitlines()
    assert len(repr(played)) < 100
    assert pickle.loads(pickle.dumps(played)) == played


def test_a_comparison_is_the_commands_and_warns_of_faults(arena):
    flaky = write_bot(FLAKY, "flaky.py")
    with pytest.warns(UserWarning, match="flaky crashed at line") as warned:
        found = lab.compare(flaky, "odds", games=8, seed=1, error=10, workers=1)
    assert warned[0].filename == __file__
    flags = ("--games", 8, "--seed", 1, "--error", 10, "--save", "games.jsonl")
    assert as_json(found) == arena.json("compare", flaky, "odds", *flags)
    assert found.records == lab.read_games("games.jsonl")
    assert found.records[-2:] == [found.records[6], found.records[7]]


@pytest.mark.slow
def test_a_database_gives_its_versions_and_keeps_a_tournament_only_if_asked(arena):
    arena("submit", write_bot(PLAIN, "mine.py"))
    arena("submit", write_bot(FLAKY, "mine.py"), "--no-check")
    settings = {"against": ["odds"], "games": 4, "seed": SEED}
    for db, stored in ((None, 0), ("arena.db", 1)):
        with pytest.warns(UserWarning, match="Faults cost a bot .*crashed at line"):
            played = lab.tournament(["mine", "mine@1"], db=db, **settings)
        assert (sorted(row.faults > 0 for row in played.bots), played.against) == ([0, 1], ["odds"])
        assert len(arena.json("tournaments")["tournaments"]) == stored
    assert {bot["name"]: bot["version"] for bot in arena.json("bots")["bots"]}["mine"] == 2


@pytest.mark.slow
@pytest.mark.parametrize("confined", [True, False])
def test_bots_are_confined_unless_the_environment_says_not(confined, monkeypatch):
    if not confined:
        monkeypatch.setenv("ARENA_NO_SANDBOX", "1")
    mark = Path("mark").resolve()
    writer = write_bot(on_turn(f"try: open({str(mark)!r}, 'w').close()", "except OSError: pass"))
    assert lab.compare(writer, "odds", games=2).faults.new == 0
    assert mark.exists() != confined
    mark.unlink(missing_ok=True)
    assert lab.tournament([writer, "odds"], games=2, check=False).sandboxed == confined
    assert mark.exists() != confined


@pytest.mark.slow
def test_a_script_needs_no_guard_and_may_use_threads():
    Path("script.py").write_text(
        "from concurrent.futures import ThreadPoolExecutor\n"
        "from arena import lab\n"
        "print('once')\n"
        "with ThreadPoolExecutor() as pool:\n"
        "    one = pool.submit(lab.compare, 'odds', 'random', games=20)\n"
        "    other = pool.submit(lab.tournament, ['odds', 'random'], games=20)\n"
        "print(one.result().games, len(other.result().records))\n"
    )
    env = {**os.environ, "_ARENA_SPAWN": "1"}  # as on macOS, where a worker would run it again
    ran = subprocess.run([sys.executable, "-Werror", "script.py"], env=env, capture_output=True)
    assert (ran.stdout, ran.stderr) == (b"once\n20 20\n", b"")


@pytest.mark.parametrize(
    ("call", "kind", "said"),
    [
        (lambda: lab.tournament("odds"), TypeError, "Give a list"),
        (lambda: lab.tournament([print, "odds"]), TypeError, "use play_match"),
        (lambda: lab.tournament(["odds"]), ValueError, "at least two bots"),
        (lambda: lab.tournament(["odds", "oddz"]), ValueError, "did you mean 'odds'"),
        (lambda: lab.tournament(["odds", "honest"], game=3), TypeError, "did you mean 'games'"),
        (lambda: lab.tournament(["odds", "honest"], games=0), ValueError, "games cannot be 0"),
        (lambda: lab.tournament([write_bot("1 / 0"), "odds"]), ValueError, "ZeroDivisionError"),
        (lambda: lab.compare("odds", "honest", error=50), ValueError, "error cannot be 50"),
        (lambda: lab.compare("odds", "honest", games=2.5), ValueError, "a whole number"),
        (lambda: lab.compare("odds", "honest", games=4, max_games=4), ValueError, "not both"),
        (lambda: lab.compare("odds", "honest", config="no.toml"), ValueError, "can't be read"),
    ],
)
def test_a_mistake_is_a_plain_error_that_names_no_flag(call, kind, said):
    with pytest.raises(kind, match=said) as raised:
        call()
    assert "--" not in str(raised.value)
    assert not Path("arena.db").exists()
