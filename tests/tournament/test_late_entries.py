"""Late and mended entries in a finished tournament, and versions named as NAME@VERSION."""

import pytest

from arena.store.database import Database
from arena.tournament.join import join
from tests.support import on_turn, write_bot

pytestmark = pytest.mark.slow

TIMID = "play = lambda view: 'dudo' if view.bid else view.legal_bids[0]"
FIGURES = ("games", "wins", "mu", "sigma", "mean_place", "win_rate_low", "strength")


def submit(arena, name, source="play = sound"):
    arena("submit", write_bot(source), "--name", name, "--no-check")


def rows(table):
    return {row["name"]: row for row in table["bots"]}


def figures(row):
    return pytest.approx([row[name] for name in FIGURES], abs=1e-6)


def hands(arena, name, version=1):
    """The first dice of each of its games, with its seat."""
    return [
        (game["deal"], game["bots"].index(name), game["rounds"][0]["hands"])
        for game in arena.export()
        if (name, version) in zip(game["bots"], game["versions"], strict=True)
    ]


def begin_joining():
    """Leave things as a kill just after the start would."""
    with Database("arena.db") as database:
        join(database, None, None, print, print).store()


@pytest.fixture
def final(arena):
    for name, source in {"wall": "play = sound", "ada": TIMID, "bo": "play = (sound)"}.items():
        submit(arena, name, source)
    flags = ("--against", "wall", "--games", 8, "--match-games", 2, "--rule", "dice=2", "--hold")
    return lambda *more: rows(arena.json("tournament", *flags, *more))


def test_a_late_twin_gets_the_same_deals_and_figures_and_moves_nobody(target, arena, final):
    final()
    before = rows(arena.json("tournament", "--extend", 4))
    submit(arena, "cy", TIMID)
    table = arena.json("tournament", "--join")
    after = rows(table)
    assert (table["tournament"], table["complete"], table["against"]) == (1, True, ["wall"])
    assert hands(arena, "cy") == hands(arena, "ada")
    assert [after["cy"][name] for name in FIGURES] == figures(before["ada"])
    assert [after["bo"][name] for name in FIGURES] == figures(before["bo"])
    assert "Nobody is waiting" in arena("tournament", "--join").stderr
    assert {row["games"] for row in arena.json("tournament", "--extend", 4)["bots"]} == {16}
    arena("verify")


def test_a_mended_version_takes_the_old_ones_place_and_can_give_it_back(arena, final):
    submit(arena, "ada", on_turn("assert view.game == 0"))
    broken = final()["ada"]
    submit(arena, "ada", "play = sound  # mended")
    table = arena.json("tournament", "--join")
    assert sorted((row["name"], row["version"], row["faults"]) for row in table["bots"]) == [
        ("ada", 3, 0),
        ("bo", 1, 0),
    ]
    assert arena.json("tournaments")["tournaments"][0]["bots"] == 2
    back = arena.json("tournament", "--join", "--bots", "ada@2")
    assert (rows(back)["ada"], back["played_games"]) == (broken, table["played_games"])
    assert arena("logs", "ada").stdout.startswith("ada, version 2,")
    arena("verify")


def test_a_join_that_was_stopped_can_be_resumed_or_cancelled(arena, final):
    before = final()
    submit(arena, "ada")
    submit(arena, "cy")
    begin_joining()
    assert not arena.json("ratings")["complete"]
    arena("verify")
    arena("cancel", "--tournament", 1)
    assert rows(arena.json("ratings")) == before
    begin_joining()
    after = rows(arena.json("tournament", "--resume"))
    assert {name: (row["version"], row["games"]) for name, row in after.items()} == {
        "ada": (2, 8),
        "bo": (1, 8),
        "cy": (1, 8),
    }
    arena("verify")


def test_with_independent_deals_a_late_entrant_gets_fresh_ones(arena, final):
    final("--independent-deals")
    submit(arena, "cy")
    arena("publish", "--tournament", 1)
    assert "could know the dice" in arena("tournament", "--join").stderr
    deals = [game["deal"] for game in arena.export()]
    assert len(set(deals)) == len(deals) == 24


def test_who_may_not_join(arena, final):
    final()
    arena("disqualify", "ada", "--tournament", 1)
    submit(arena, "ada")
    assert "Nobody is waiting" in arena("tournament", "--join").stderr
    assert "disqualified" in arena.error("tournament", "--join", "--bots", "ada", status=1)
    assert "fixed opponent" in arena.error("tournament", "--join", "--bots", "wall")
    assert "leave out --games" in arena.error("tournament", "--join", "--games", 3)
    arena("tournament", "--bots", "ada,bo", "--games", 2)
    assert "played each other" in arena.error("tournament", "--join")


def test_a_tournament_can_name_versions(arena):
    for source in (TIMID, "play = sound"):
        submit(arena, "ada", source)
    submit(arena, "ada@1@1")
    arena("retire", "ada")
    table = arena.json("tournament", "--bots", "ada@1,ada@2,ada@02,ada@1@1", "--games", 3)
    played = sorted((row["name"], row["version"]) for row in table["bots"])
    assert played == [("ada", 1), ("ada", 2), ("ada@1@1", 1)]
    assert sorted(arena.json("head-to-head")["bots"]) == ["ada@1", "ada@1@1", "ada@2"]
    arena("collusion")
    arena("tournament", "--against", "ada@1", "--games", 2)
    assert {game["versions"][game["bots"].index("ada")] for game in arena.export()} == {1}
    assert "has no version 7" in arena.error("tournament", "--bots", "ada@7,ada@1")
