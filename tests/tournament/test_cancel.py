from itertools import islice

import pytest

from arena.store import matches
from tests.support import spawn, wait_until
from tests.tournament.runs import RUN, finish, results, unbroken

pytestmark = pytest.mark.slow


def games_in_all(arena):
    return sum(one["played_games"] for one in arena.json("tournaments")["tournaments"])


def test_a_running_tournament_can_be_given_up_and_keeps_its_games(target, samples):
    first = samples.json(*RUN, "--bots", "odds,random", "--games", 2)
    run = spawn("tournament", "--bots", "odds,random", "--games", 1_000_000, "--workers", 1)
    try:
        wait_until(lambda: games_in_all(samples) > 2)
        assert "is cancelled" in samples("cancel", "--tournament", 2).stdout
        run.wait(60)
    finally:
        run.kill()
    assert finish(run, status=1).splitlines()[-1] == "Error: Tournament 2 was cancelled."

    table = samples.json("ratings", "--tournament", 2)
    assert (table["cancelled"], table["complete"], table["seed"]) == (True, False, None)
    assert table["played_games"] == len(samples.export("--tournament", 2)) > 0
    samples("verify", "--tournament", 2)
    assert samples.json("ratings") == first
    assert "nothing to resume" in samples.error("tournament", "--resume", status=1)
    for words in ("tournament --resume", "tournament --extend 2", "cancel"):
        assert "was cancelled" in samples.error(*words.split(), "--tournament", 2, status=1)
    assert "is finished" in samples.error("cancel", "--tournament", 1, status=1)


def test_a_vast_schedule_shows_progress_and_can_be_given_up_before_it_is_drawn(samples):
    run = spawn("tournament", "--games", 10_000_000)
    try:
        assert "Drawing up the schedule" in list(islice(run.stderr, 3))[2]
        samples("cancel", "--tournament", 1)
        run.wait(60)
    finally:
        run.kill()
    finish(run, status=1)
    assert "The tournament was cancelled" in samples("ratings").stdout
    samples("verify")


def test_a_schedule_that_is_stored_page_by_page_resumes_to_the_same_end(samples, monkeypatch):
    flags = ("--bots", "odds,random,reader", "--games", 12, "--match-games", 1, "--rule", "dice=1")
    expected = unbroken(samples, *flags)
    add = matches.add

    def stop_at_the_third_page(tx, page):
        if page[0].number == 9:
            raise OSError("The disk is gone")
        add(tx, page)

    monkeypatch.setattr(matches, "PAGE", 4)
    with monkeypatch.context() as failing:
        failing.setattr(matches, "add", stop_at_the_third_page)
        samples(*RUN, *flags, status=1)
    assert 0 < samples.json("ratings")["played_games"] < 12
    samples("verify")
    samples("tournament", "--resume")
    assert results(samples) == expected


def test_giving_up_an_extension_leaves_the_tournament_finished(samples):
    first = samples.json(*RUN, "--bots", "odds,random", "--games", 2, "--rule", "dice=1")
    run = spawn("tournament", "--extend", 100_000, "--workers", 1)
    try:
        wait_until(lambda: games_in_all(samples) > 2)
        assert "is finished with" in samples("cancel", "--tournament", 1).stdout
        run.wait(60)
    finally:
        run.kill()
    assert "The extension of tournament 1 was cancelled" in finish(run, status=1)
    table = samples.json("ratings")
    assert (table["complete"], table["cancelled"], table["seed"]) == (True, False, first["seed"])
    samples("verify")

    assert samples.json("tournament", "--extend", 4)["played_games"] == table["played_games"] + 4
    samples("verify")
    samples(*RUN, "--bots", "odds,random", "--games", 2)
    assert samples.export()[0]["id"] == 2 + 100_000 + 4 + 1
