import contextlib
import shutil
import sqlite3

import pytest
from msgspec.structs import replace

from arena.rating.tally import Outcome, add_games
from arena.records import pack_play, unpack_play
from tests.support import ROOT, on_turn, write_bot


@pytest.fixture
def stored(arena):
    """A finished tournament with faults, and a way to tamper with it."""
    shutil.copy(ROOT / "tests/fixtures/0001/arena.db", "arena.db")
    with contextlib.closing(sqlite3.connect("arena.db", isolation_level=None)) as connection:
        yield connection


def verdict(arena):
    return arena("verify", "--tournament", 1, status=1).stdout


@pytest.mark.parametrize(
    ("statement", "named"),
    [
        ("UPDATE games SET places = '1,2,3' WHERE places != '1,2,3'", "its places"),
        ("UPDATE games SET places = 'x' WHERE id = 5", "Game 5 was altered"),
        (
            "UPDATE games SET play = x'00' WHERE id = 5",
            "Game 5 was altered: its record can't be read",
        ),
        (
            "UPDATE games SET play = 'text' WHERE id = 5",
            "Game 5 was altered: its record can't be read",
        ),
        (
            "UPDATE games SET play = (SELECT play FROM games WHERE id = 6) WHERE id = 5",
            "Game 5 was altered: the dice",
        ),
        ("DELETE FROM games WHERE id = 5", "Game 5 is missing"),
        ("DELETE FROM matches WHERE number = 2", "Match 2 is missing"),
        ("UPDATE matches SET played = 0 WHERE number = 2", "is not part of a played match"),
        (
            "UPDATE matches SET seating = (SELECT seating FROM matches WHERE number = 2) "
            "WHERE number = 1",
            "Game 1 was altered",
        ),
        (
            "UPDATE matches SET seating = '9,9,9' WHERE number = 1",
            "Match 1 has an impossible seating",
        ),
        ("DELETE FROM faults", "its faults"),
        ("UPDATE entrants SET mu = mu + 0.01 WHERE number = 0", "The stored rating of bluffer"),
        ("UPDATE entrants SET wins = wins + 1 WHERE number = 0", "The stored rating of bluffer"),
        ("UPDATE tournaments SET seed = 'another'", "does not match its hash"),
        (
            "UPDATE tournaments SET setup = replace(setup, '\"dice\":3', '\"dice\":4')",
            "Game 1 was altered",
        ),
        ("UPDATE bots SET name = 'me' WHERE name = 'bluffer'", "its seal"),
        ("UPDATE contents SET archive = x'00'", "The files of bluffer version 1"),
    ],
)
def test_verify_names_what_was_altered(arena, stored, statement, named):
    assert stored.execute(statement).rowcount
    assert named in verdict(arena)


def first_round(change):
    return lambda rounds: (change(rounds[0]), *rounds[1:])


def first_bid(**changes):
    return first_round(
        lambda one: replace(one, bids=(replace(one.bids[0], **changes), *one.bids[1:]))
    )


@pytest.mark.parametrize(
    ("change", "named"),
    [
        (first_round(lambda one: replace(one, hands=one.hands[::-1])), "the dice of round 1"),
        (
            first_round(lambda one: replace(one, end=replace(one.end, count=99))),
            "as the rules judge",
        ),
        (first_bid(quantity=99), "illegal move"),
        (first_bid(say="I never said this"), "its seal"),
        (lambda rounds: rounds[:-1], "stops before"),
        (lambda rounds: rounds + rounds[-1:], "goes on after"),
    ],
)
def test_verify_judges_each_game_again(arena, stored, change, named):
    seeds, rounds = unpack_play(stored.execute("SELECT play FROM games WHERE id = 1").fetchone()[0])
    stored.execute("UPDATE games SET play = ? WHERE id = 1", [pack_play(seeds, change(rounds))])
    (line,) = verdict(arena).splitlines()
    assert line.startswith("Game 1 was altered")
    assert named in line


def test_disqualifying_recomputes_deletes_nothing_and_can_be_undone(target, samples):
    samples("submit", write_bot(on_turn("assert view.game"), "cheat.py"), "--no-check")
    before = samples.json(
        "tournament", "--bots", "cheat,odds,random,reader", "--table-size", 3, "--games", 18
    )
    games = samples.export()

    samples("disqualify", "cheat")
    after = samples.json("ratings")
    names = ["odds", "random", "reader"]
    clean = [
        Outcome(tuple(map(names.index, g["bots"])), g["places"])
        for g in games
        if "cheat" not in g["bots"]
    ]
    expected = {names[bot]: tally for bot, tally in add_games({}, clean).items()}
    assert {b["name"]: (b["mu"], b["games"]) for b in after["bots"]} == {
        n: (t.mu, t.games) for n, t in expected.items()
    }
    assert after["disqualified"] == ["cheat"]
    assert "Disqualified" in samples("ratings").stdout
    assert samples.export() == games
    samples("verify")

    samples("disqualify", "cheat", "--undo")
    assert samples.json("ratings") == before
