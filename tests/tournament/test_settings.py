from pathlib import Path

import pytest
from msgspec.structs import replace

from arena.cli import options
from arena.cli.tournament import tournament
from arena.errors import UsageError
from arena.perudo.rules import Rules
from arena.settings.file import read_settings
from arena.settings.model import KEYS
from tests.support import PLAIN, write_bot

CLEAN = 'name = "Olé"\nrules = "calza"\ntable_size = 3\n[rule]\npalifico = "never"\ncalza = false\n'


def read(content):
    Path("a.toml").write_bytes(content if isinstance(content, bytes) else content.encode())
    return read_settings(Path("a.toml"))


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace("\n", "\r\n").encode("utf-16"),
        f"# coding: latin-1\n{CLEAN}".encode("latin-1"),
        'Name = "Olé"\nRULES = "Calza"\ntable-size = "3"\nrule = ["Palefico=NEVER", "calza=False"]',
    ],
)
def test_how_a_file_was_saved_makes_no_difference(saved):
    settings = read(saved)
    assert (settings.name, settings.table_size) == ("Olé", 3)
    assert settings.game_rules == Rules(raise_by="any", open_on_aces=False, palifico="never")


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ("tabel_size = 3", "There is no key 'tabel_size'; did you mean 'table_size'?"),
        ("no_sandbox = true", "A file can't change the sandbox"),
        ("dice = 3", "move it under [rule]"),
        ("[rule]\ngames = 3", "move it above [rule]"),
        ("[rules]\ndice = 3", "the name of a preset"),
        ("games = true", "games cannot be True"),
        ("games = nan", "use a whole number from 1 to 10000000"),
        ("start_time = nan", "use a number of seconds from 0.001 to 3600"),
        ("workers = 'null'", "workers cannot be 'null'"),
        ("score = 'points'", "use places or wins"),
        ('name = "a\\n"', "one line of text"),
        ("seed = 1.5", "seed cannot be that"),
        ("closes_at = 2030-05-01", "a date and a time"),
        ("bots = ['a', ' ']", "none left blank"),
        ("bots = []", "a list of bots"),
        ("move-time = 1\nmove_time = 2", "given twice"),
        ("rules = perudo", "line 1"),
        ("rules = “perudo”", "straight quotes"),
    ],
)
def test_a_wrong_file_is_refused_with_the_cause(content, said):
    with pytest.raises(UsageError) as refusal:
        read(content)
    assert str(refusal.value).startswith("a.toml")
    assert said in str(refusal.value)


def test_flags_win_over_the_file_one_option_at_a_time():
    flags = {"table_size": "2", "rule": ("calza=true",), "games": None}
    settings = options.settings(read(f"games = 7\n{CLEAN}").file, flags)
    assert (settings.table_size, settings.games) == (2, 7)
    assert (settings.game_rules.calza, settings.game_rules.palifico) == (True, "never")


@pytest.mark.parametrize(
    ("key", "written", "meant"),
    [
        *(("games", written, 1000) for written in ("'1e3'", "1e3", "' +01_000 '", "'1000.0'")),
        ("move_time", "'.5'", 0.5),
        ("move_time", "2", 2.0),
        ("independent_deals", "' True'", True),
        ("independent_deals", "'FALSE'", False),
        ("rating", "'OpenSkill'", "openskill"),
        ("score", "'Wins'", "wins"),
        ("seed", "7", "7"),
        ("name", "'null'", "null"),
        ("against", """'a, "b,c"'""", ("a", "b,c")),
    ],
)
def test_a_value_may_be_spelt_as_people_do(key, written, meant):
    assert repr(getattr(read(f"{key} = {written}"), key)) == repr(meant)


@pytest.mark.parametrize(
    ("words", "meant"),
    [
        ("", {}),
        ("--bots=", {}),
        ("--bots a,b --bots c", {"bots": ("a", "b", "c")}),
        ("--rule dice=2 --rule calza=on", {"rule": {"dice": "2", "calza": "on"}}),
        ("--duplicate-deals", {"independent_deals": False}),
        ("--score WINS", {"score": "wins"}),
    ],
)
def test_only_the_flags_that_were_typed_change_a_setting(words, meant):
    in_file = read("independent_deals = true\ngames = 7")
    parsed = tournament.make_context("tournament", words.split()).params
    flags = {key: value for key, value in parsed.items() if key in KEYS}
    assert options.settings(in_file.file, flags) == replace(in_file, **meant)


def test_an_extension_is_checked_as_games_are(arena):
    assert "--extend cannot be '0'; use a whole" in arena.error("tournament", "--extend", 0)


def test_every_key_is_a_flag():
    for_the_site = {"closes_at", "bots_per_owner", "uploads_per_hour", "quota", "season", "private"}
    for_the_site |= {"signup", "signup_terms", "signups_per_hour"}
    assert set(KEYS) - {parameter.name for parameter in tournament.params} == for_the_site


def contest(*bots):
    Path("contest").mkdir(exist_ok=True)
    Path("contest/a.toml").write_text(f"bots = {list(bots)!r}\ngames = 1")
    return "contest/a.toml"


def names(table):
    return sorted(bot["name"] for bot in table["bots"])


def test_bots_are_names_or_paths_and_globs_beside_the_file(samples):
    for name in ("entries/a.py", "entries/B.PY", "entries/.hidden.py", "c [1].py", "d/bot.py"):
        write_bot(name=f"contest/{name}")
    file = contest("entries/*.py", "c [1].py", "d", "odds")
    assert names(samples.json("tournament", file, "--bots", "a,random")) == ["a", "random"]
    assert names(samples.json("tournament", file)) == ["B", "a", "c [1]", "d", "odds"]
    samples("retire", "a")
    assert "a" not in names(samples.json("tournament", file))


def test_a_file_that_cannot_be_played_stores_none_of_its_bots(arena):
    write_bot(PLAIN, "contest/good.py")
    write_bot("play = ", "contest/bad.py")
    assert "No file matches 'gone/*.py'" in arena.error(
        "tournament", contest("good.py", "gone/*.py")
    )
    assert "bad failed to start at line 1" in arena("tournament", contest("*.py"), status=1).stderr
    assert arena.json("bots") == {"bots": []}
