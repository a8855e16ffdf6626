import csv
import hashlib
import io
import json
import os
import pty
import subprocess
from collections import defaultdict
from pathlib import Path

import pytest

from tests.support import COMMAND, PLAIN, ROOT, SEED, on_turn, write_bot

SMALL = ("--bots", "odds,random,reader", "--games", 12)


def test_submit_play_and_read_the_table(target, arena):
    mine = write_bot(name="mybot.py")
    arena("submit", "--samples", mine)
    mine.unlink()
    played = arena("tournament", "--games", 32)
    assert played.stdout == arena("ratings").stdout
    assert max(map(len, played.stdout.splitlines())) <= 80
    assert len(played.stderr.splitlines()) < 10

    table, games = arena.json("ratings"), arena.export()
    assert (table["tournament"], table["complete"], table["sandboxed"]) == (1, True, True)
    assert hashlib.sha256(table["seed"].encode()).hexdigest() in played.stderr
    assert table["seed"] in played.stdout
    assert [bot["rank"] for bot in table["bots"]] == list(range(1, len(table["bots"]) + 1))
    assert "mybot" in [bot["name"] for bot in table["bots"]]
    for bot in table["bots"]:
        places = [
            g["places"][g["bots"].index(bot["name"])] for g in games if bot["name"] in g["bots"]
        ]
        assert (bot["games"], bot["wins"], bot["faults"]) == (len(places), places.count(1), 0)
        assert bot["games"] >= 32
        assert bot["rating"] == pytest.approx(bot["mu"] - 3 * bot["sigma"])
    rows = list(csv.DictReader(io.StringIO(arena("ratings", "--format", "csv").stdout)))
    assert rows == [{key: str(value) for key, value in bot.items()} for bot in table["bots"]]
    assert "intact" in arena("verify").stdout


def test_the_seed_decides_everything_whatever_the_workers_or_the_sandbox(arena, monkeypatch):
    def run(*flags):
        monkeypatch.setenv("ARENA_DB", f"{len(flags)}.db")
        arena("submit", "--samples", "--no-check")
        return arena.json("tournament", *SMALL, "--seed", SEED, *flags)["bots"], arena.export()

    assert run("--workers=1") == run("--workers", 3) == run("--workers", 2, "--no-sandbox")
    assert [one["sandboxed"] for one in arena.json("tournaments")["tournaments"]] == [False]


def test_an_export_has_the_public_fields_and_duplicate_deals(samples):
    samples("tournament", *SMALL)
    games = samples.export()
    assert " ".join(games[0]) == (
        "format id tournament match game match_games deal move_seconds rules bots versions "
        "seeds rounds places bank_seconds stage"
    )
    assert [game["id"] for game in games] == list(range(1, len(games) + 1))
    by_deal = defaultdict(list)
    for game in games:
        by_deal[game["deal"]].append(game)
    for same in by_deal.values():
        assert len({json.dumps([game["seeds"], game["rounds"][0]["hands"]]) for game in same}) == 1
        assert sorted(game["bots"][0] for game in same) == ["odds", "random", "reader"]

    samples("tournament", *SMALL, "--independent-deals")
    later = samples.export()
    assert len({game["deal"] for game in later}) == len(later)
    assert later[0]["id"] == len(games) + 1
    assert samples.export("--tournament", 1) == games


def test_a_short_or_used_seed_draws_one_warning(samples):
    def warnings(*seed):
        said = samples("tournament", "--bots", "odds,random", "--games", 1, *seed).stderr
        return [line for line in said.splitlines() if line.startswith("Warning")]

    assert warnings() == warnings("--seed", SEED) == []
    assert [len(warnings("--seed", seed)) for seed in (SEED, 7, 7)] == [1, 1, 1]


def test_versions_and_retiring(samples):
    for source, said in (
        (PLAIN, "as version 1"),
        (f"{PLAIN} # 2", "as version 2"),
        (PLAIN, "back at version 1"),
    ):
        assert said in samples("submit", write_bot(source), "--name", "mine").stdout
    for bot in samples.json("bots")["bots"]:
        if bot["name"] not in ("mine", "odds"):
            samples("retire", bot["name"])
    assert "retired" in samples("bots").stdout
    table = samples.json("tournament", "--games", 2)
    assert sorted((bot["name"], bot["version"]) for bot in table["bots"]) == [
        ("mine", 1),
        ("odds", 1),
    ]
    assert "is retired" in samples.error("tournament", "--bots", "mine,random")


def test_a_broken_bot_is_refused_with_its_line_and_holds_up_no_other(arena):
    broken = write_bot("def play(view):\n    return view.legal_bids[0]", "broken.py")
    result = arena("submit", broken, write_bot(name="good.py"), status=1)
    assert "broken crashed at line 2 of broken.py: IndexError" in result.stderr
    assert "return view.legal_bids[0]" in result.stderr
    assert [bot["name"] for bot in arena.json("bots")["bots"]] == ["good"]


@pytest.mark.parametrize(
    "position",
    ["not view.bids", "view.palifico", "not view.legal", "len(view.dice) == 1", "view.players > 2"],
)
def test_the_trial_goes_through_the_awkward_positions(arena, position):
    assert (
        "AssertionError"
        in arena("submit", write_bot(on_turn(f"assert not ({position})")), status=1).stderr
    )


def test_a_bots_code_never_runs_outside_the_sandbox(arena):
    canary = Path("canary").resolve()
    bot = write_bot(f"open({str(canary)!r}, 'w')\n{PLAIN}")
    arena("submit", bot, status=1)
    arena("submit", bot, write_bot(), "--no-check")
    arena("tournament", "--games", 1)
    assert not canary.exists()
    arena("submit", bot, "--no-sandbox")
    assert canary.exists()


def test_faults_are_counted_stored_and_found(target, samples):
    flaky = write_bot(on_turn("print('game', view.game)", "assert view.game != 1"), "flaky.py")
    samples("submit", flaky, "--no-check")
    table = samples.json("tournament", "--bots", "flaky,odds", "--games", 6)
    assert {bot["name"]: bot["faults"] for bot in table["bots"]} == {"flaky": 2, "odds": 0}
    logs = samples("logs", "flaky").stdout
    assert "2 faults: 2 crash." in logs
    assert "Game 2, crash: flaky crashed at line" in logs
    assert "assert view.game != 1" in logs
    assert "Output in match 2:\n    game 0" in logs
    assert "Game 2" not in samples("logs", "flaky", "--match", 2).stdout

    def found(*filters):
        return [int(line.split()[0]) for line in samples("games", *filters).stdout.splitlines()[1:]]

    games = samples.export()
    assert found("--faults") == found("--faults", "--bot", "flaky") == [2, 5]
    assert found("--faults", "--bot", "odds") == []
    assert found("--bot", "odds", "--won") == [
        g["id"] for g in games if g["places"][g["bots"].index("odds")] == 1
    ]
    assert games[1]["rounds"][-1]["end"]["message"] in samples("replay", 2).stdout


def test_a_replay_tells_every_bid_and_the_winner(samples):
    samples("tournament", *SMALL, "--rules", "calza")
    game, story = samples.export()[0], samples("replay", 1).stdout
    assert story.count(" bids ") == sum(len(one["bids"]) for one in game["rounds"])
    assert story.count(" calls ") == len(game["rounds"])
    assert f"{game['bots'][game['places'].index(1)]} wins." in story


@pytest.mark.parametrize(
    "file", sorted((ROOT / "tournaments").iterdir()), ids=lambda path: path.name
)
@pytest.mark.slow
def test_each_shipped_tournament_plays(arena, file):
    table = arena.json("tournament", file, "--games", 1, "--tie-games", 1, "--no-check")
    assert table["complete"]
    assert not any(bot["faults"] for bot in table["bots"])


def test_a_terminal_gets_a_progress_bar(samples):
    ours, theirs = pty.openpty()
    command = [*COMMAND, "tournament", *map(str, SMALL)]
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=theirs, env={**os.environ, "TERM": "xterm"}
    ):
        os.close(theirs)
        drawn = b""
        with pytest.raises(OSError, match="Input/output"):  # noqa: PT012 - a terminal's end of file
            while True:
                drawn += os.read(ours, 4096)
    os.close(ours)
    assert "━".encode() in drawn
    assert b"left" in drawn
