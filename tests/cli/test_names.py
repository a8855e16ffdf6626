"""No new name is invisible or passes for another, and stored ones keep working."""

import sqlite3

import pytest

from arena.names import is_invisible, lookalike
from tests.support import write_bot

CYRILLIC_ODDS = "\N{CYRILLIC SMALL LETTER O}dds"


@pytest.mark.parametrize(
    ("one", "other"),
    [
        ("odds", "ODDS"),
        ("Straße", "STRASSE"),
        ("odds", "od\u200bds"),
        ("odds", "odds\u3164"),
        ("🎲", "🎲\ufe0f"),
        ("my bot", "my\xa0 bot"),
        ("odds", CYRILLIC_ODDS),
        ("odds", CYRILLIC_ODDS.upper()),
        ("team", "\u0422\u0415\u0410\u041c"),
        ("ada", "\uff41\uff44\uff41"),
        ("Ian", "lan"),
        ("bot1", "botl"),
        ("a-b", "a\u2010b"),
    ],
)
def test_these_are_alike(one, other):
    assert (lookalike(one, ["x", other]), lookalike(other, [one])) == (other, one)


def test_these_are_not():
    names = ["mail", "mall", "José", "Jose", "bot1", "bot2", "a b", "ab", "a-b", "a_b", "骰", "子"]
    assert [name for name in names if lookalike(name, names)] == []


def test_which_names_are_invisible():
    assert all(map(is_invisible, ["\u200b", "\u3164", "\u2800 \xad", "\u0301", "\U000e0041"]))
    assert not any(map(is_invisible, ["👩\u200d🔬", "\u0645\u06cc\u200c\u0631", ".", "é"]))


@pytest.mark.parametrize(
    ("name", "said"),
    [("Odds", "looks too like 'odds'"), (CYRILLIC_ODDS, r"\u043edds"), ("\u200b", "invisible")],
)
def test_neither_a_bot_nor_an_owner_gets_one(samples, name, said):
    before = samples.json("bots")
    assert said in samples.error("submit", "--no-check", write_bot(), "--name", name, status=1)
    assert said in samples.error("token", "create", name)
    assert (samples.json("bots"), samples.json("token", "list")) == (before, {"tokens": []})


def test_owners_labels_and_samples_count_too(arena):
    enter = ("submit", "--no-check", write_bot())
    arena("token", "create", "ada")
    arena(*enter, "--owner", "ada", "--name", "second")
    assert "like 'ada'" in arena.error("token", "create", "ADA")
    assert "like 'champion'" in arena.error("token", "create", "Champion")
    assert "like 'ada'" in arena.error(*enter, "--name", "Ada", status=1)
    for label, said in (("Second", "like 'ada:second'"), ("\u200b", "invisible")):
        assert said in arena.error(*enter, "--owner", "ada", "--name", label, status=1)


def test_a_refused_name_holds_up_no_other_bot(arena):
    paths = [write_bot(name=name) for name in ("a/twin.py", "b/Twin.py", "c/third.py")]
    arena("submit", "--no-check", *paths, status=1)
    assert [bot["name"] for bot in arena.json("bots")["bots"]] == ["third", "twin"]


def test_no_bot_keeps_a_sample_out(arena):
    enter = ("submit", "--no-check", write_bot(), "--name")
    arena(*enter, "Odds")
    assert "like 'Odds'" in arena.error(*enter, "odds", status=1)
    assert "Submitted odds" in arena("submit", "--no-check", "--samples").stdout


def test_stored_names_keep_working(samples):
    with sqlite3.connect("arena.db") as database:
        database.execute("UPDATE bots SET name = 'Odds' WHERE name = 'random'")
        database.execute("UPDATE bots SET name = '\u200b' WHERE name = 'reader'")
        database.execute("INSERT INTO owners VALUES ('ada'), ('ADA')")
    for name in ("Odds", "odds", "\u200b"):
        assert "version 2" in samples("submit", "--no-check", write_bot(), "--name", name).stdout
    for owner in ("ada", "ADA"):
        samples("token", "create", owner)
        samples("submit", "--no-check", write_bot(), "--owner", owner)
    table = samples.json("tournament", "--games", 1, "--bots", "Odds,odds,\u200b,ada,ADA")
    assert len(table["bots"]) == 5
