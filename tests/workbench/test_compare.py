"""Fixed runs, and what `compare` says of luck."""

from pathlib import Path

import pytest

from tests.support import lines

SEED = ("--seed", "a seed that is long enough")
QUICK = ("--rule", "dice=1", *SEED)


@pytest.mark.parametrize(
    ("asked", "played", "field"), [(65, 66, ()), (14, 14, ("--field", "honest,bluffer"))]
)
def test_a_fixed_run_plays_its_games_whatever_the_lap(arena, asked, played, field):
    run = ("compare", "odds", "random", "--games", asked, "--save", "games.jsonl", *field, *QUICK)
    found = arena.json(*run)
    assert found["games"] == played
    assert [game["id"] for game in lines(Path("games.jsonl"))] == list(range(1, played + 1))
    gap = found["new_win_rate"] - found["old_win_rate"]
    assert found["difference"] + found["luck"] == pytest.approx(gap, abs=3e-4)
    assert found["low"] < found["difference"] < found["high"]


def test_a_fixed_run_has_no_limit_beside_it(arena):
    assert "not both" in arena.error("compare", "odds", "random", "--games", 4, "--max-games", 9)


@pytest.mark.slow
def test_an_early_stop_points_to_a_fixed_run_which_goes_on(arena):
    run = ("compare", "odds", "random", *SEED)
    assert "use --games" in arena(*run).stdout
    said = arena(*run, "--games", 200).stdout
    assert "odds is better" in said
    assert "in 200 games" in said
    assert "use --games" not in said


@pytest.mark.slow
def test_luck_does_not_depend_on_the_workers(arena):
    run = ("compare", "odds", "honest", "--games", 80, *SEED)
    found = arena.json(*run, "--workers", 1)
    assert found["luck"]
    assert found == arena.json(*run, "--workers", 3)
    assert "without the luck of the dice" in arena(*run).stdout
