"""Grades, the gradebook, feedback and sources, for one small class."""

import csv
from pathlib import Path

import pytest

from arena.results.causes import distinct
from tests.classroom.sheets import POINTS_COLUMN, canvas_gradebook, column_of, student
from tests.support import SEED, on_turn, play, write_bot

TIMID = "play = lambda view: 'dudo' if view.bid else view.legal_bids[0]"
TWO_BUGS = on_turn("assert view.game % 4, f'common {view.dice}'", "assert view.game != 1, 'rare'")
NAMES = ("Ada Fine", "Zoë Buggy", "Cy Cheat", "Dee Refused", "Eve Absent", "Fay Waiting")
PEOPLE = [student(number, name) for number, name in enumerate(NAMES, 1)]
FILL = ("grades", "--into", "book.csv", "--column", "Perudo", "--scale", "0=40,1=140")


@pytest.fixture
def graded(samples):
    def hand_in(number, source, *flags, status=0):
        samples("submit", write_bot(source), "--owner", number, *flags, status=status)

    samples("roster", canvas_gradebook(Path("book.csv"), PEOPLE))
    for number, source in enumerate(("play = sound  # ADA", TWO_BUGS, f"{TIMID}  # CY"), 4101):
        hand_in(number, source, "--no-check")
    hand_in(4104, "DEE = 1 / 0", status=1)
    for sample in ("bluffer", "cautious", "honest", "reader"):
        samples("retire", sample)
    flags = ("--games", 16, "--match-games", 8, "--rule", "dice=2", "--seed", SEED, "--hold")
    samples("tournament", "--against", "random", *flags)
    samples("disqualify", 4103)
    hand_in(4103, f"{TIMID}  # covered up", "--no-check")
    hand_in(4106, TIMID, "--no-check")
    return samples


def test_students_are_ranked_among_students_and_the_gradebook_is_filled(graded, table):
    rows = table("grades")
    assert [(row["name"], row["id"], row["status"], row["rank"]) for row in rows] == [
        ("Absent, Eve", "0000005", "no entry", ""),
        ("Buggy, Zoë", "0000002", "played", "2"),
        ("Cheat, Cy", "0000003", "disqualified", ""),
        ("Fine, Ada", "0000001", "played", "1"),
        ("Refused, Dee", "0000004", "refused", ""),
        ("Waiting, Fay", "0000006", "did not play", ""),
    ]
    assert graded.json("ratings")["bots"][0]["name"] == "odds"
    assert ("ZeroDivisionError" in rows[4]["refusal"], rows[4]["refused_at"][:2]) == (True, "20")
    assert "left alone" in graded.error("grades", "--output", "book.csv")
    for _ in range(2):
        graded("grades", "--output", "grades.csv")
    assert Path("grades.csv").read_bytes() == b"\xef\xbb\xbf" + graded("grades").stdout_bytes

    filled = graded(*FILL)
    ada, zoe = (40 + 100 * int(rows[at]["wins"]) / 16 for at in (3, 1))
    points = column_of(filled.stdout_bytes, POINTS_COLUMN)[2:]
    assert points == [f"{ada:g}", f"{zoe:g}", "0", "0", "0", "", ""]
    assert "no result yet: Waiting, Fay" in filled.stderr
    graded("tournament", "--join")
    graded(*FILL, "--output", "book.csv")
    assert float(column_of(Path("book.csv").read_bytes(), POINTS_COLUMN)[7]) >= 40
    assert "Replaced" not in graded(*FILL).stderr
    warned = graded(*FILL[:-1], "0=150,1=200").stderr
    assert f"Fine, Ada (0000001), who had {ada:g}" in warned
    assert "maximum of 100 points" in warned
    assert "give all three" in graded.error(*FILL[:3])


def test_win_rates_that_are_not_comparable_need_a_choice(samples, enrol):
    enrol("Name,Points", "Ada Sample,")
    samples("submit", write_bot(), "--owner", "Ada Sample", "--no-check")
    samples("ladder", "--until-idle", "--games", 1)
    fill = ("grades", "--into", "list.csv", "--column", "Points", "--scale", "0=0,1=100")
    assert "--by strength" in samples.error(*fill)
    (row,) = csv.DictReader(samples("grades").stdout.splitlines())
    (points,) = column_of(samples(*fill, "--by", "strength").stdout_bytes, "Points")
    assert float(points) == pytest.approx(100 * float(row["strength"]), abs=0.005)


def test_feedback_has_each_fault_and_nothing_of_anyone_elses(graded):
    assert "is held" in graded("feedback", "back").stderr
    folders = {path.name.split(",")[0]: path for path in Path("back").iterdir()}
    text = {
        name: "".join(path.read_text() for path in folder.glob("*.*"))
        for name, folder in folders.items()
    }
    own = {"Fine": "0000001", "Buggy": "rare", "Refused": "DEE = 1 / 0", "Cheat": "0000003"}
    for name, secret in own.items():
        assert [whose for whose in text if secret in text[whose] or name in text[whose]] == [name]
    assert SEED not in "".join(text.values())
    page = (folders["Buggy"] / "index.html").read_text()
    assert (page.count("Traceback"), "<b>4 games</b>" in page, "<b>2 games</b>" in page) == (
        2,
        True,
        True,
    )
    assert "not empty" in graded.error("feedback", "back")


def test_sources_for_an_appeal_are_the_versions_that_were_graded(graded):
    alias = graded.json("uploads")["uploads"][0]["bot"]
    graded("tournament", "--bots", f"{alias}@1", "--against", "odds", "--games", 2)
    for words in (FILL, ("feedback", "back"), ("tournament", "--join")):
        assert "say which with --tournament" in graded.error(*words)
    found = graded.json("sources", "appeal", "--tournament", 1)["bots"]
    code = {one["people"][0]: Path(one["folder"], "bot.py").read_text() for one in found}
    assert sorted(code) == ["Buggy, Zoë (0000002)", "Cheat, Cy (0000003)", "Fine, Ada (0000001)"]
    assert code["Cheat, Cy (0000003)"].endswith("# CY\n")


def test_faults_that_differ_only_in_their_values_are_one(arena):
    source = """
        def play(view):
            if view.game % 3 == 0:
                return {}["x" * view.dice[0]]
            if view.game % 3 == 1:
                return (99 + view.game, 6) if view.bid else view.legal_bids[0]
            raise SystemExit(view.dice[0])
    """
    faults = play(source, games=12).faults
    assert len({fault.message for fault in faults}) > 6
    assert [fault.count for fault in distinct(faults)] == [4, 4, 4]
