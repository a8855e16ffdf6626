"""`arena tune`, with real bots in the sandbox."""

import json
import os
import signal
from pathlib import Path

import pytest

from arena.execution.machines import Machines
from arena.settings.model import Settings
from arena.workbench.contender import Finder
from arena.workbench.tuning.checkpoint import FOLDER
from arena.workbench.tuning.tuner import Tuner, default_field
from tests.support import need, spawn, wait_until, write_bot

# The higher its skill, the more seldom it makes a hopeless bid.
LEARNER = """
    import random
    from arena.bot import param
    SKILL, SPARE = param("skill", 0.2, 0, 1), param("spare", 3, 0, 9)
    def play(view):
        if view.legal and random.random() > SKILL:
            return view.legal_bids[-1]
        if view.bid and (view.chance(view.bid) < 0.4 or not view.legal):
            return "dudo"
        return max(view.legal_bids, key=view.chance)
"""
QUICK = ("--field", "odds", "--rule", "dice=2", "--seed", 1)


def tuner(bot="learner.py", field="odds", games=100, held=None, **settings):
    settings = Settings(**{"rule": {"dice": 1}} | settings)
    bots = Finder(lambda: None, settings, True).find_all([bot, field], held)
    return Tuner(bots, settings, games, Machines(sandboxed=True, workers=1, warn=print))


@pytest.fixture
def learner(sandbox):
    return write_bot(LEARNER, "learner.py")


def test_it_finds_a_gain_that_compare_repeats_and_leaves_nothing_behind(arena, learner):
    found = arena.json("tune", learner, *QUICK, "--games", 600, "--param", "spare=7")
    params = found.pop("params")
    assert params["skill"] > 0.6
    assert params["spare"] == 7
    assert found["verdict"] == "better"
    assert os.listdir() == ["learner.py"]
    flags = [f"--param={name}={value}" for name, value in params.items()]
    again = ("--games", found["games"], "--error", 1, *flags)
    assert arena.json("compare", learner, learner, *QUICK, *again) == found


@pytest.mark.slow
def test_it_prints_lines_to_copy_only_for_a_gain(arena, learner):
    assert '\n  param("skill", ' in arena("tune", learner, *QUICK, "--games", 600).stdout
    said = arena("tune", learner, *QUICK, "--games", 100, "--param", "skill=0.2").stdout
    assert said.endswith("No gain is confirmed, so keep the defaults.\n")


@pytest.mark.slow
def test_no_deal_is_both_searched_and_confirmed(arena):
    bot = write_bot("""
        from arena.bot import param
        param("a", 1, 0, 2)
        def play(view):
            print("seed", view.seed)
            return sound(view)
    """)
    seen = []

    class Watched(Tuner):
        def _count(self, result, seat, *more):
            seen.extend(int(word) for word in result.seats[seat].log.split()[1::2])

    settings = Settings(seed="1")
    machines = Machines(sandboxed=True, workers=1, warn=print)
    bots = Finder(lambda: None, settings, True).find_all([str(bot), "odds"])
    tuning, records = Watched(bots, settings, 100, machines), []
    tuning.confirmation(tuning.search(lambda _: None)).run(machines, lambda _: None, records.append)
    assert seen
    assert records
    assert set(seen).isdisjoint(seed for record in records for seed in record.seeds)


@pytest.mark.slow
@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGKILL])
def test_a_stopped_search_goes_on_to_the_same_end_with_other_workers(arena, learner, stop):
    words = ("tune", learner, *QUICK, "--games", 480, "--format", "json")
    unbroken = arena(*words, "--workers", 1).stdout
    run = spawn(*words, "--workers", 1)
    wait_until(lambda: any(json.loads(f.read_text())["generations"] for f in FOLDER.glob("*.json")))
    os.killpg(run.pid, stop)
    said = run.communicate()[1]
    assert ("Run the same command to go on." in said) == (stop == signal.SIGINT)
    resumed = arena(*words, "--workers", 3)
    assert "Going on after" in resumed.stderr
    assert resumed.stdout == unbroken
    assert not FOLDER.exists()


@pytest.mark.slow
def test_only_the_same_search_is_taken_up(learner):
    first = tuner()
    values = first.search(lambda _: None)
    again = tuner(workers=2)
    assert (again.played, again.saved.seed) == (first.budget.search_games, first.saved.seed)
    assert again.search(pytest.fail) == values
    others = [
        tuner(field="random"),
        tuner(games=200),
        tuner(held={"spare": 1}),
        tuner(rule={"dice": 2}),
        tuner(move_time=2),
        tuner(seed="another"),
    ]
    learner.write_text(learner.read_text().replace("0.4", "0.3"))
    for other in (*others, tuner()):
        assert other.played == 0
        assert other.checkpoint.has_others()


@pytest.mark.slow
@pytest.mark.parametrize("damage", [b"", b"\xff", b'{"seed":"\xff"}', b'{"generations":[[]]}'])
def test_a_damaged_checkpoint_is_named_and_kept(arena, learner, damage):
    path = tuner().checkpoint.path
    FOLDER.mkdir()
    path.write_bytes(damage)
    words = ("tune", learner, "--field", "odds", "--games", 100, "--rule", "dice=1")
    assert f"{path} is damaged" in arena.error(*words, status=1)
    assert path.read_bytes() == damage


def test_a_folder_that_cannot_hold_the_checkpoint_costs_no_games(arena, learner):
    FOLDER.touch()
    said = arena("tune", learner, *QUICK, status=1).stderr
    assert "The search can't be saved" in said
    assert "Played" not in said


@pytest.mark.slow
def test_the_search_leaves_values_that_crash_and_tells_the_author(arena):
    bot = write_bot("""
        from arena.bot import param
        RISK = param("risk", 0.45, 0, 1)
        def play(view):
            assert RISK < 0.5, "too risky"
            return sound(view)
    """)
    ran = arena("tune", bot, *QUICK, "--games", 100, "--format", "json")
    assert json.loads(ran.stdout)["params"]["risk"] < 0.5
    assert "Faults lost your bot" in ran.stderr
    assert float(ran.stderr.split("came with --param risk=")[1].split(":")[0]) >= 0.5
    assert "AssertionError: too risky" in ran.stderr


def test_a_bot_that_always_fails_is_stopped_early(arena):
    bot = write_bot("from arena.bot import param\nparam('a', 1, 0, 2)\nplay = lambda view: 1 / 0")
    said = arena("tune", bot, *QUICK, "--games", 100, status=1).stderr
    assert "All of the first 12 games ended in a fault." in said
    assert "ZeroDivisionError" in said
    assert not FOLDER.exists()


def test_the_bot_never_runs_outside_the_sandbox(arena, tmp_path):
    bot = write_bot(f"open({str(tmp_path / 'mark')!r}, 'w')")
    assert "failed to start" in arena("tune", bot, status=1).stderr
    assert not Path("mark").exists()


@pytest.mark.parametrize(
    ("words", "error"),
    [
        (["odds"], "odds declares no params"),
        (["learner.py", "--param", "skill=1", "--param", "spare=1"], "Every param of learner"),
        (["learner.py", "--field", ","], "--field names no bot"),
        (["learner.py", "--field", "odds," * 6], "seat at most 6"),
    ],
)
def test_nothing_to_search_is_explained(arena, learner, words, error):
    assert error in arena.error("tune", *words)


def test_the_default_field_fills_the_contests_table():
    assert default_field(Settings()) == ["reader", "bluffer", "honest"]
    assert len(default_field(Settings(table_size=6))) == 5
    assert len(default_field(Settings(rule={"max_players": 2}))) == 1


@pytest.mark.slow
def test_a_bot_in_another_language_is_tuned_through_the_protocol(arena):
    need("node")
    Path("bot.js").write_text("""
        let careful;
        require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
          const got = JSON.parse(line), send = (reply) => console.log(JSON.stringify(reply));
          if (got.type === "hello") {
            careful = got.params?.careful ?? 0;
            const params = [{ name: "careful", default: 0, lowest: 0, highest: 1, whole: true }];
            return send({ type: "ready", params });
          }
          if (!got.legal.length || (careful && got.bids.length))
            return send({ id: got.id, action: "dudo" });
          const { face, min, max } = got.legal.at(-1);
          send({ id: got.id, action: "bid", quantity: careful ? min : max, face });
        });
    """)
    said = arena("tune", "bot.js", "--field", "random", *QUICK[2:], "--games", 400).stdout
    assert said.endswith("Make these your bot's defaults:\n  careful = 1\n")
