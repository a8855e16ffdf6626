"""`arena review`, and its place in the terminal's replay."""

import re
from pathlib import Path

import pytest

from tests.support import SEED, on_turn, write_bot

PLAY = ("tournament", "--bots", "odds,cautious,reader", "--games", 6, "--seed", SEED)


def test_stored_and_saved_games_give_one_review(samples):
    samples(*PLAY)
    Path("my games.jsonl").write_text(samples("export").stdout)
    found = samples.json("review", "cautious")
    saved = samples.json("review", "cautious.py", "my games.jsonl")
    assert saved["mean_cost"] == pytest.approx(found["mean_cost"])
    assert saved["worst"] == found["worst"]
    costs = [move["cost"] for move in found["worst"]]
    assert costs == sorted(costs, reverse=True)
    assert len(costs) == 5

    worst = found["worst"][0]
    (game,) = (game for game in samples.export() if game["id"] == worst["game"])
    played = game["rounds"][worst["round"]]
    move = [*played["bids"], played["end"]][worst["move"]]
    assert game["bots"][move["seat"]] == "cautious"
    sent = {"action": move.get("type", "bid"), **move}
    assert worst["played"] == {k: sent[k] for k in ("action", "quantity", "face") if k in sent}

    told = " ".join(samples("review", "cautious", "my games.jsonl").stdout.split())
    assert f"`arena replay 'my games.jsonl:{worst['game']}'`" in told
    story = " ".join(samples("replay", worst["game"]).stdout.split())
    assert worst["reason"] in told
    assert f"Mistake: This cost {100 * worst['cost']:.1f} points. {worst['reason']}" in story
    assert re.search(r"Round 1: 15 dice Chance of winning: \w+ 33%, \w+ 33%, \w+ 33%", story)

    for source in ((), ("my games.jsonl",)):
        latest = samples.json("review", "cautious@1", *source, "--games", 1, "--worst", 1)
        assert [move["game"] for move in latest["worst"]] == [samples.export()[-1]["id"]]
    assert "has no game" in samples.error("review", "cautious@2", "my games.jsonl")
    assert "for the database" in samples.error("review", "odds", "my games.jsonl", "--ladder")


def test_a_bot_that_never_moves_under_rules_that_the_judge_never_met(samples):
    samples("submit", write_bot(on_turn("1 / 0"), "broken.py"), "--no-check")
    samples("tournament", "--bots", "broken,odds", "--games", 2, "--rule", "dice=7")
    said = samples("review", "broken")
    assert "0 moves" in said.stdout
    assert "leaves out its 2 forfeits" in said.stdout
    assert "never trained with more than 5 dice" in said.stderr
    assert "never trained with more than 5 dice" in samples("replay", 1).stderr
