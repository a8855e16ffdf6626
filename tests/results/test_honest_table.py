import sqlite3
from pathlib import Path

import pytest

from arena.programs.samples import samples_folder
from arena.results import ratings
from arena.results.leaderboard import leaderboard
from arena.store import competitions
from arena.store.database import Database
from tests.support import SEED, write_bot

pytestmark = pytest.mark.slow

RUN = ("tournament", "--seed", SEED)


def test_a_close_first_place_is_said_in_words_and_can_be_played_on(samples):
    shown = samples(*RUN, "--bots", "odds,honest,random", "--games", 30).stdout
    before, games = samples.json("ratings"), samples.export()
    more = before["first_place"]["more_games"]
    assert before["first_place"]["contenders"] == [bot["name"] for bot in before["bots"][:2]]
    assert f"too close to call between {before['bots'][0]['name']} and" in shown
    assert f"`arena tournament --extend {more}`" in shown
    for bot in before["bots"]:
        assert bot["rank_low"] <= bot["rank"] <= bot["rank_high"]
        assert bot["win_rate_low"] <= bot["wins"] / bot["games"] <= bot["win_rate_high"]

    samples(*RUN, "--bots", "odds,random", "--games", 2)
    after = samples.json("tournament", "--extend", 60, "--tournament", 1)
    assert [bot["games"] for bot in after["bots"]] == [90] * 3
    extended = samples.export("--tournament", 1)
    assert extended[:30] == games
    assert not {game["deal"] for game in games} & {game["deal"] for game in extended[30:]}
    assert "intact" in samples("verify", "--tournament", 1).stdout


def test_a_clear_winner_is_settled(samples):
    table = samples.json(*RUN, "--bots", "odds,random", "--games", 40)
    assert table["first_place"] == {"settled": True, "contenders": ["odds"], "more_games": None}
    matrix = samples.json("head-to-head")
    wins = [bot["wins"] for bot in table["bots"]]
    assert matrix == {
        "bots": ["odds", "random"],
        "ahead": [[0, wins[0]], [wins[1], 0]],
        "cycles": [],
    }
    assert samples("head-to-head", "--format", "csv").stdout.startswith("bot,odds,random\nodds,,")


def test_a_result_against_fixed_opponents_does_not_depend_on_who_else_entered(samples):
    def row_of_bluffer(entrants):
        samples(*RUN, "--bots", entrants, "--against", "odds,odds", "--games", 12)
        table = samples.json("tournament", "--extend", 6)
        assert table["against"] == ["odds", "odds"]
        assert sorted(bot["name"] for bot in table["bots"]) == sorted(entrants.split(","))
        row = next(bot for bot in table["bots"] if bot["name"] == "bluffer")
        return [row[key] for key in ("rating", "games", "wins", "win_rate_low", "win_rate_high")]

    assert row_of_bluffer("bluffer") == row_of_bluffer("odds,bluffer,random,cautious")
    assert "intact" in samples("verify").stdout


def test_a_disqualified_bot_leaves_the_intervals_and_any_extension(samples):
    samples(*RUN, "--bots", "odds,honest,random", "--games", 8, "--table-size", 2)
    samples("disqualify", "honest")
    table = samples.json("tournament", "--extend", 8)
    assert sum(bot["p_first"] for bot in table["bots"]) == 1
    assert [bot["games"] for bot in table["bots"]] == [12, 12]


def test_verify_names_altered_intervals(samples):
    samples(*RUN, "--bots", "odds,random", "--games", 8, "--rating", "OpenSkill")
    assert samples.json("ratings")["rating_system"] == "openskill"
    samples("verify")
    with sqlite3.connect("arena.db") as database:
        database.execute(
            """UPDATE summaries SET summary = replace(summary, 'places":[1', 'places":[2')"""
        )
    assert "stored intervals" in samples("verify", status=1).stdout


def test_a_dry_run_stores_nothing(arena):
    write_bot(name="one.py")
    listed = [str(samples_folder() / "odds.py"), "one.py"]
    Path("contest.toml").write_text(f"bots = {listed}\ngames = 1000")
    found = arena.json("tournament", "contest.toml", "--dry-run")
    assert (found["games"], found["matches"], found["trial_bots"]) == (1000, 100, 2)
    assert found["seconds"] > 0
    assert not Path("arena.db").exists()


def test_the_order_is_that_of_mean_place_or_of_wins(samples):
    quick = ("--games", 40, "--rule", "dice=2", "--bots", "odds,honest,bluffer,cautious")
    by_places = samples.json(*RUN, *quick)["bots"]
    by_wins = samples.json(*RUN, *quick, "--score", "wins")["bots"]
    places, wins = [bot["mean_place"] for bot in by_places], [bot["wins"] for bot in by_wins]
    assert (places, wins) == (sorted(places), sorted(wins, reverse=True))
    assert by_places[0]["strength"] != by_wins[0]["strength"]
    assert {bot["mu"] for bot in by_places} == {bot["mu"] for bot in by_wins}
    for table in (by_places, by_wins):
        strengths = [bot["strength"] for bot in table]
        assert strengths == sorted(strengths, reverse=True)
        assert all(bot["strength_low"] < bot["strength"] < bot["strength_high"] for bot in table)


def test_bots_that_forfeit_every_game_share_last_place(samples):
    crashers = [write_bot("def play(view): 1 / 0", f"{name}.py") for name in "ab"]
    samples("submit", "--no-check", *crashers)
    shown = samples(*RUN, "--bots", "a,b,odds,random", "--games", 4, "--independent-deals").stdout
    rows = samples.json("ratings")["bots"]
    assert [(bot["name"], bot["rank"], bot["p_first"]) for bot in rows[2:]] == [
        ("a", 3, 0),
        ("b", 3, 0),
    ]
    assert max(map(len, shown.splitlines())) <= 80
    assert "faults" in shown.splitlines()[3]


def test_an_extension_that_samples_tables_has_the_whole_judged_by_table(samples):
    def sampled():
        with Database("arena.db") as database, database.read() as tx:
            return competitions.tournament(tx, 1).setup.sampled

    samples(*RUN, "--games", 30, "--table-size", 3, "--match-games", 1, "--rule", "dice=1")
    assert not sampled()
    samples("tournament", "--extend", 3)
    assert sampled()


def test_only_the_site_takes_a_large_ladders_summary_late_and_only_for_a_while(
    samples, monkeypatch
):
    def games_shown(may_lag):
        with Database("arena.db") as database, database.read() as tx:
            board = leaderboard(tx, competitions.current_ladder(tx), may_lag)
        return board.standings.played_games

    Path("contest.toml").write_text("games = 2\nrule = { dice = 1 }")
    samples("ladder", "contest.toml", "--until-idle")
    before = games_shown(may_lag=False)
    monkeypatch.setattr(ratings, "refresh", lambda *_: None)  # as if it were killed first
    samples("ladder", "contest.toml", "--until-idle", "--games", 8)
    assert games_shown(may_lag=True) > before
    monkeypatch.setattr(ratings, "_LARGE_GAMES", 0)
    assert games_shown(may_lag=False) > games_shown(may_lag=True) == before
    monkeypatch.setattr(ratings, "_RECENT_SECONDS", 0)
    assert games_shown(may_lag=True) > before
