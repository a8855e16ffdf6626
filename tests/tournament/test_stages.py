import contextlib
import csv
import sqlite3
from collections import Counter
from pathlib import Path

import pytest

from arena.settings.file import read_settings
from arena.store import competitions
from arena.store.database import Database
from arena.tournament import run, start
from tests.support import ROOT, SEED, on_turn, spawn, wait_until, write_bot
from tests.tournament.runs import RUN, finish, results, unbroken

pytestmark = pytest.mark.slow

QUICK = ("--rule", "dice=2")
STAGES = (*QUICK, "--stages", "4,2", "--table-size", 2, "--games", 40)
BRACKET = (*QUICK, "--knockout", "--games", 10, "--tie-games", 20, "--match-games", 5)
HEADS_UP = (*BRACKET, "--table-size", 2)


@contextlib.contextmanager
def stopping_after(monkeypatch, stage):
    move_on = run._move_on

    def stop(database, tournament):
        if len(tournament.stages) == stage:
            raise KeyboardInterrupt
        return move_on(database, tournament)

    with monkeypatch.context() as patched:
        patched.setattr(run, "_move_on", stop)
        yield


def through(tie):
    return [side["name"] for side in tie["bots"] if side["through"]]


def test_the_field_is_cut_within_the_budget_and_one_table_ranks_them_all(target, samples):
    table, games = samples.json(*RUN, *STAGES), samples.export()
    assert [row["stage"] for row in table["bots"]] == [3, 3, 2, 2, 1, 1]
    assert [row["rank"] for row in table["bots"]] == [1, 2, 3, 4, 5, 6]
    assert table["bots"][-1]["name"] == "random"
    assert (table["complete"], table["seed"]) == (True, SEED)
    assert 100 <= table["played_games"] == table["planned_games"] == len(games) <= 6 * 40 / 2
    assert [game["id"] for game in games] == list(range(1, len(games) + 1))
    for stage in table["stages"]:
        its = [game for game in games if game["stage"] == stage["number"]]
        reached = {row["name"] for row in table["bots"] if row["stage"] >= stage["number"]}
        assert {bot for game in its for bot in game["bots"]} == set(stage["bots"]) == reached
        assert len(its) == stage["played_games"]
    assert set(Counter(game["deal"] for game in games).values()) == {2}
    shown = " ".join(samples("ratings").stdout.split())
    assert "2 Top 4 4" in shown
    assert table["decided_by"] in shown
    samples("verify")


def test_auto_stops_once_first_place_is_settled(arena):
    quitters = [write_bot(on_turn("1 / 0"), f"quitter{at}.py") for at in range(2)]
    arena("submit", "--no-check", ROOT / "sample_bots/odds.py", ROOT / "sample_bots/random.py")
    arena("submit", "--no-check", *quitters)
    table = arena.json(
        *RUN, *QUICK, "--stages", "auto", "--table-size", 2, "--games", 162, "--match-games", 3
    )
    assert (len(table["stages"]), table["first_place"]["contenders"]) == (1, ["odds"])
    assert (table["complete"], table["played_games"], table["planned_games"]) == (True, 108, 108)
    assert "because first place was clear" in table["decided_by"]
    arena("verify")


@pytest.mark.parametrize("flags", [STAGES, BRACKET], ids=["stages", "bracket"])
@pytest.mark.slow
def test_a_run_that_stops_between_stages_keeps_its_secret_and_resumes_to_the_same_end(
    samples, monkeypatch, flags
):
    expected = unbroken(samples, *flags)
    with stopping_after(monkeypatch, 1):
        samples(*RUN, *flags, status=130)
    with stopping_after(monkeypatch, 2):
        samples("tournament", "--resume", "--workers", 1, status=130)
    table = samples.json("ratings")
    assert (table["complete"], table["seed"], len(table["stages"])) == (False, None, 2)
    assert "These ratings are partial" in samples("ratings").stdout
    samples("verify")
    samples("tournament", "--bots", "odds,random", "--games", 2)
    samples("tournament", "--resume", "--workers", 3)
    assert results(samples, "--tournament", 1) == expected


@pytest.mark.slow
def test_a_disqualification_leaves_the_cuts_that_were_made_and_shapes_the_next(
    samples, monkeypatch
):
    with stopping_after(monkeypatch, 2):
        samples(*RUN, *STAGES, status=130)
    before = samples.json("ratings")
    *cheats, survivor = (row["name"] for row in before["bots"][:4])
    for cheat in cheats:
        samples("disqualify", cheat)
    table = samples.json("tournament", "--resume")
    assert table["stages"][1]["bots"] == before["stages"][1]["bots"]
    assert table["stages"][2]["bots"] == [survivor, before["bots"][4]["name"]]
    assert [row["stage"] for row in table["bots"]] == [3, 3, 1]
    samples("verify")
    samples("disqualify", cheats[0], "--undo")
    assert [row["stage"] for row in samples.json("ratings")["bots"]] == [3, 3, 2, 1]
    samples("verify")


@pytest.mark.slow
def test_an_extension_is_for_the_finalists_and_can_be_given_up(samples):
    first = samples.json(*RUN, *STAGES)
    names = [row["name"] for row in first["bots"]]
    samples("disqualify", names[0])
    after = [row["name"] for row in samples.json("ratings")["bots"]]
    assert after[0] == names[1]
    table = samples.json("tournament", "--extend", 12)
    assert (table["stages"][-1]["name"], table["stages"][-1]["bots"]) == ("Extension", after[:2])
    assert table["played_games"] == first["played_games"] + 12
    samples("disqualify", names[0], "--undo")
    assert names[0] in [row["name"] for row in samples.json("ratings")["bots"][:2]]

    extending = spawn("tournament", "--extend", 100_000, "--workers", 1)
    try:
        wait_until(lambda: samples.json("ratings")["played_games"] > table["played_games"])
        assert "is finished with" in samples("cancel", "--tournament", 1).stdout
        extending.wait(60)
    finally:
        extending.kill()
    finish(extending, status=1)
    assert samples.json("tournament", "--extend", 2)["complete"]
    samples("verify")


@pytest.mark.slow
def test_an_extension_that_played_nothing_leaves_no_trace(samples):
    first = samples.json(*RUN, *STAGES)
    samples("disqualify", first["bots"][0]["name"])
    with Database("arena.db", False) as database:
        start.extend(database, 1, 100).store()
    samples("cancel", "--tournament", 1)
    samples("disqualify", first["bots"][0]["name"], "--undo")
    assert samples.json("ratings") == first
    samples("verify")


@pytest.mark.slow
def test_grades_warn_that_win_rates_differ_by_stage(samples):
    samples("token", "create", "ada")
    samples("submit", "--no-check", write_bot(), "--owner", "ada")
    (its,) = (row for row in samples.json(*RUN, *STAGES)["bots"] if row["name"] == "ada")
    graded = samples("grades")
    (row,) = csv.DictReader(graded.stdout.splitlines())
    assert (float(row["strength"]), int(row["stage"])) == (its["strength"], its["stage"])
    assert "not win rate" in graded.stderr


@pytest.mark.slow
def test_giving_up_a_later_stage_cancels_the_whole_tournament(samples, monkeypatch):
    with stopping_after(monkeypatch, 2):
        samples(*RUN, *STAGES, status=130)
    assert "is cancelled" in samples("cancel", "--tournament", 1).stdout
    assert samples.json("ratings")["seed"] is None
    samples("verify")


def test_verify_notices_a_bot_that_was_waved_through(samples, monkeypatch):
    add_stage = competitions.add_stage

    def favour_random(tx, tournament, stage, *rest):
        if len(tournament.stages) == 1:
            stage.entrants[-1] = 4
        return add_stage(tx, tournament, stage, *rest)

    monkeypatch.setattr(competitions, "add_stage", favour_random)
    assert "random" in samples.json(*RUN, *STAGES)["stages"][1]["bots"]
    said = samples("verify", status=1).stdout
    assert said == "Stage 2 is not what the games before it give.\n"


def test_damaged_stages_are_named(samples):
    samples(*RUN, *HEADS_UP, "--bots", "odds,random")
    with contextlib.closing(sqlite3.connect("arena.db", isolation_level=None)) as stored:
        ((sound,),) = stored.execute("SELECT stages FROM competitions")
        for damaged in ("x", "[]", sound.replace("[0,1]", "[0,7]"), sound.replace("[0,1]", "[0]")):
            stored.execute("UPDATE competitions SET stages = ?", [damaged])
            for command in ("ratings", "verify"):
                assert "Tournament 1 is damaged" in samples.error(command, status=1)


@pytest.mark.parametrize(("seats", "first_round"), [(2, [1, 2, 1, 2]), (4, [3, 3])])
def test_a_brackets_scores_are_those_of_its_games(samples, seats, first_round):
    table = samples.json(*RUN, *BRACKET, "--table-size", seats)
    games = {game["id"]: game for game in samples.export()}
    rounds = table["stages"][1:]
    assert [len(tie["bots"]) for tie in rounds[0]["ties"]] == first_round
    for stage, following in zip(rounds, [*rounds[1:], None], strict=True):
        for tie in stage["ties"]:
            points, first = Counter(), tie["first_game"] or 0
            for game in (games[first + at] for at in range(tie["played_games"])):
                assert game["stage"] == stage["number"]
                for bot, place in zip(game["bots"], game["places"], strict=True):
                    points[bot] += len(tie["bots"]) - place
            scores = [side["points"] for side in tie["bots"]]
            assert scores == [points[side["name"]] for side in tie["bots"]]
            assert scores == sorted(scores, reverse=True)
            assert tie["bye"] == (len(tie["bots"]) == 1) == (not points)
        if following:
            assert {bot for tie in stage["ties"] for bot in through(tie)} == set(following["bots"])
    final = [side["name"] for side in rounds[-1]["ties"][0]["bots"]]
    assert [row["name"] for row in table["bots"][: len(final)]] == final
    assert table["winner"] == final[0]
    shown = samples("ratings").stdout
    assert f"{final[0]} won the bracket" in shown
    assert f"Final: games {rounds[-1]['ties'][0]['first_game']} to {len(games)}" in shown
    samples("verify")
    assert "result stands" in samples.error("tournament", "--extend", 5, status=1)


def test_between_twins_the_better_seed_goes_through(arena):
    arena("submit", "--no-check", *(write_bot(name=f"twin{at}.py") for at in range(2)))
    table = arena.json(*RUN, *HEADS_UP)
    (tie,) = table["stages"][-1]["ties"]
    assert (tie["level"], tie["close"]) == (True, True)
    assert [(side["seed"], side["points"], side["through"]) for side in tie["bots"]] == [
        (1, 10, True),
        (2, 10, False),
    ]
    assert [row["rank"] for row in table["bots"]] == [1, 2]
    assert not table["first_place"]["settled"]


@pytest.mark.slow
def test_in_a_bracket_a_disqualified_bot_is_struck_out_and_the_others_move_up(samples, monkeypatch):
    with stopping_after(monkeypatch, 2):
        samples(*RUN, *HEADS_UP, status=130)
    ties = samples.json("ratings")["stages"][1]["ties"]
    (with_a_bye,), (winner, loser) = ([side["name"] for side in tie["bots"]] for tie in ties[:2])
    for cheat in (with_a_bye, winner):
        samples("disqualify", cheat)
    table = samples.json("tournament", "--resume")
    assert [through(tie) for tie in table["stages"][1]["ties"][:2]] == [[], [loser]]
    assert table["stages"][2]["ties"][0]["bye"]

    champion, runner_up = (row["name"] for row in table["bots"][:2])
    samples("disqualify", champion)
    after = samples.json("ratings")
    assert through(after["stages"][3]["ties"][0]) == [runner_up] == [after["bots"][0]["name"]]
    assert champion in [bot for tie in after["stages"][2]["ties"] for bot in through(tie)]
    samples("disqualify", runner_up)
    assert "no winner" in samples("ratings").stdout
    samples("verify")


@pytest.mark.parametrize(
    ("flags", "said"),
    [
        ("--stages 4,5", "largest first"),
        ("--stages 4,4", "largest first"),
        ("--stages 4.5", "largest first"),
        ("--stages 4,1", "largest first"),
        ("--stages ,", "largest first"),
        ("--stages many", "use auto, or the sizes"),
        ("--stages 6,4", "A field of 6 bots can't be cut to 6"),
        ("--stages 5,3", "A stage of 3 bots can't fill a table of 4"),
        ("--stages 5,4 --games 5", "raise games to 24"),
        ("--stages 4 --knockout --tie-games 1000", "can't pay for these stages"),
        ("--stages auto --against odds", "never meet"),
    ],
)
def test_what_cannot_be_played_is_refused_and_nothing_is_stored(samples, flags, said):
    assert said in samples.error("tournament", *flags.split())
    assert samples.json("tournaments") == {"tournaments": []}


@pytest.mark.parametrize("written", ["[5, 4]", '"5, 4"', '["5", "4"]'])
def test_a_file_gives_stages_as_a_list_or_as_text(written):
    Path("t.toml").write_text(f"stages = {written}\n")
    assert read_settings(Path("t.toml")).stages == (5, 4)


def test_flags_take_back_a_files_stages_and_bracket(samples):
    Path("t.toml").write_text('stages = "auto"\nknockout = true\nbots = ["odds", "random"]\n')
    table = samples.json(*RUN, "t.toml", "--games", 2, "--stages", "none", "--no-knockout")
    assert (table["stages"], table["knockout"], table["decided_by"]) == ([], False, None)
    assert [row["stage"] for row in table["bots"]] == [1, 1]


@pytest.mark.slow
def test_a_dry_run_counts_all_the_stages(samples):
    found = samples.json("tournament", "--dry-run", *HEADS_UP)
    assert found["games"] == samples.json(*RUN, *HEADS_UP)["played_games"] == 15 * 10 + 5 * 20
