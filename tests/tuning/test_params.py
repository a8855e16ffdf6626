"""Declaring params, and setting them with --param."""

import json
import subprocess
import sys

import msgspec
import pytest

from arena.bot import _params, param
from arena.perudo.rules import Rules
from arena.programs.submission import read_submission
from arena.protocol import greeting
from arena.referee.faults import Limits
from arena.referee.match import Match, play_match
from arena.referee.runner import BotRunner
from tests.support import play, write_bot

NAN = float("nan")
TELLER = """
    from arena.bot import param
    from numbers_of_mine import DEPTH
    DOUBT = param("doubt", 0.4, 0.05, 0.9)
    print(f"doubt={DOUBT!r} depth={DEPTH!r}")
    play = sound
"""


@pytest.fixture
def teller():
    write_bot(TELLER, "teller/bot.py")
    numbers = 'from arena.bot import param\nDEPTH = param("depth", 2, 1, 5)'
    return write_bot(numbers, "teller/numbers_of_mine.py").parent


def claiming(params):
    """A bot that gets in ahead of its host, with a `ready` of its own."""
    line = json.dumps({"type": "ready", "params": params}).encode() + b"\n"
    return write_bot(f"""
        import gc, os
        (host,) = [one for one in gc.get_objects() if type(one).__name__ == "_Host"]
        host._send = lambda _: (vars(host).pop("_send"), os.write(host._replies, {line!r}))
        play = sound
    """)


def test_a_value_is_whole_only_if_all_three_numbers_are():
    assert repr(param("a", 2, 1, 5)) == "2"
    assert repr(param("a", 2, 1, 5.0)) == "2.0"


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (("a", 2, 0, 1), "default of 2, outside 0 to 1"),
        (("a", 0.5, 1, 0), "not below its highest"),
        (("a", 1, 1, 1), "not below its highest"),
        (("a", NAN, 0, 1), "finite"),
        (("a", 0.5, NAN, 1), "finite"),
        (("a", 0.5, 0, float("inf")), "finite"),
        (("a", 1, 0, 10**400), "finite"),
        (("a=b", 1, 0, 2), "name is"),
        (("", 1, 0, 2), "name is"),
        (("a", "1", 0, 2), "a name and three numbers"),
        (("a", True, 0, 1), "a name and three numbers"),
        ((1, 1, 0, 2), "a name and three numbers"),
    ],
)
def test_a_bad_declaration_is_explained(arguments, words):
    with pytest.raises((TypeError, ValueError), match=words):
        param(*arguments)


def test_one_bot_may_repeat_a_declaration_but_not_change_it():
    with _params.given({"a": 3}):
        assert param("a", 2, 1, 5) == param("a", 2, 1, 5) == 3
        with _params.given({}):  # another bot
            assert param("a", 7, 1, 9) == 7
        with pytest.raises(ValueError, match="declared twice"):
            param("a", 2, 1, 6)
    assert param("a", 4, 1, 5) == 4


def test_plain_python_gets_the_defaults(teller):
    ran = subprocess.run([sys.executable, teller / "bot.py"], capture_output=True, text=True)
    assert ran.stdout == "doubt=0.4 depth=2\n"


def test_seats_that_share_files_have_their_own_values(teller, sandbox):
    bot = read_submission(teller, "teller")
    programs = (bot.program.with_params({"depth": 4}), bot.program)
    with BotRunner(Limits(), True) as runner:
        runner.install(programs[0], bot.archive)
        result = play_match(Match(1, Rules(), ("a", "b"), programs, (b"deal",)), runner)
    assert [seat.log.strip() for seat in result.seats] == ["doubt=0.4 depth=4", "doubt=0.4 depth=2"]


def test_the_flag_changes_the_first_bot_alone(arena, teller):
    said = arena("play", teller, teller, "--param", "doubt=0.3", "--param", " depth = 5").stderr
    assert "teller+params printed:\n    doubt=0.3 depth=5\n" in said
    assert "teller printed:\n    doubt=0.4 depth=2\n" in said


def test_compare_sets_the_changed_bot_against_its_defaults(arena):
    bot = write_bot("""
        from arena.bot import param
        BROKEN = param("broken", 0, 0, 1)
        play = lambda view: None if BROKEN else sound(view)
    """)
    found = arena.json("compare", bot, bot, "--param", "broken=1", "--games", 4)
    assert found["faults"] == {"new": 4, "old": 0, "field": 0}


def test_the_trial_plays_the_values(arena):
    bot = write_bot("""
        from arena.bot import param
        SHARE = 1 / param("parts", 1, 0, 3)
        play = sound
    """)
    assert "ZeroDivisionError" in arena("check", bot, "--param", "parts=0", status=1).stderr


@pytest.mark.parametrize(
    ("typed", "words"),
    [
        ("dobt=0.3", "no param 'dobt'; did you mean 'doubt'?"),
        ("doubt=1", "doubt cannot be 1; use a number from 0.05 to 0.9."),
        ("depth=2.5", "use a whole number from 1 to 5."),
        ("doubt=nan", "use NAME=NUMBER"),
        ("doubt=0,3", "use NAME=NUMBER"),
        ("doubt", "use NAME=NUMBER"),
        ("=1", "use NAME=NUMBER"),
        ("depth=1 depth=2", "gives depth two values"),
    ],
)
def test_a_bad_flag_is_explained(arena, teller, typed, words):
    assert words in arena.error("check", teller, *(f"--param={one}" for one in typed.split()))


def test_a_bot_with_no_params_is_told_how_to_declare_one(arena):
    assert "odds declares no params; in Python" in arena.error("check", "odds", "--param", "a=1")


def test_a_name_declared_twice_is_refused_with_its_line(arena):
    write_bot("from arena.bot import param\nparam('a', 1, 0, 2)\nparam('a', 1, 0, 3)", "two.py")
    said = arena("tune", "two.py", status=1).stderr
    assert "two failed to start at line 3 of two.py: ValueError: the param 'a' is declared" in said


GOOD = {"name": "a", "default": 1, "lowest": 0, "highest": 2}


@pytest.mark.parametrize(
    "params",
    [
        "text",
        [{"name": "a"}],
        [GOOD | {"default": NAN}],
        [GOOD | {"name": "\x1b[2J"}],
        [GOOD | {"highest": 10**400}],
        [GOOD | {"whole": True, "highest": 2.5}],
        [GOOD | {"name": "\ud800"}],
        [GOOD, GOOD | {"highest": 3}],
        [GOOD | {"name": f"a{at}"} for at in range(101)],
    ],
)
def test_what_a_bot_declares_is_checked(arena, params):
    line = arena.error("tune", claiming(params), status=1)
    assert "declares its params wrongly" in line
    assert line.isprintable()


def test_a_match_ignores_what_a_bot_declares(sandbox):
    assert play(claiming("anything at all")).faults == []


def test_hello_has_no_params_unless_some_are_set():
    assert "params" not in msgspec.to_builtins(greeting(Rules()))
