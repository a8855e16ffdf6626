"""The first champion stays to be had, and is still known for a sample under its old name."""

from pathlib import Path

from arena import lab
from arena.programs.samples import is_sample, path_or_sample, sample_paths, samples_by_name
from arena.programs.submission import read_submission

FIRST = samples_by_name()["champion1"]


def test_it_is_byte_for_byte_what_was_released_as_the_champion():
    program = read_submission(FIRST, "champion").program
    assert program.digest == "bd462b1134d4b4d0853f71850b044d9e1ad6b18bf3217b59c626503e2115c651"
    assert [is_sample(name, program) for name in ("champion", "champion1", "odds")] == [1, 1, 0]


def test_it_is_had_by_name_and_not_with_the_other_samples(arena):
    assert FIRST not in sample_paths()
    assert lab.play_game([lab.load("champion1"), lab.load("odds")], seed=1).rounds
    arena("submit", "--no-check", "champion1")
    assert [bot["name"] for bot in arena.json("bots")["bots"]] == ["champion1"]


def test_a_tournament_keeps_the_champion_that_it_played(samples):
    samples("submit", "--no-check", FIRST, "--name", "champion")
    samples("tournament", "--bots", "champion,odds", "--games", 2)
    samples("submit", "--no-check", "champion")
    samples("tournament", "--bots", "odds", "--against", "champion@1", "--games", 2)
    samples("tournament", "--bots", "odds", "--against", "champion", "--games", 2)
    played = [
        dict(zip(game["bots"], game["versions"], strict=True))["champion"]
        for number in (1, 2, 3)
        for game in samples.export("--tournament", number)[:1]
    ]
    assert played == [1, 1, 2]
    samples("verify", "--tournament", 1)


def test_a_broken_link_of_its_name_is_not_taken_for_it():
    Path("champion1").symlink_to("gone")
    assert path_or_sample("champion1") == Path("champion1")
    Path("champion1").unlink()
    assert path_or_sample("champion1") == FIRST
