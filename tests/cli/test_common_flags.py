"""The flags that work on either side of a command's name, and their variables."""

import click
import pytest
from click.testing import CliRunner

from arena.cli import options
from arena.errors import UsageError


@click.group()
@options.common
def group():
    pass


@group.command()
@options.common
def show():
    print(options._target(), options.sandboxed(), options.resume_command())


def shown(words, **env):
    return CliRunner().invoke(group, words, env=env, catch_exceptions=False).stdout.split()


@pytest.mark.parametrize(
    ("words", "variable", "target"),
    [
        ("show", "", "arena.db"),
        ("show", "variable.db", "variable.db"),
        ("--db typed.db show", "variable.db", "typed.db"),
        ("show --db typed.db", "variable.db", "typed.db"),
        ("--db first.db show --db typed.db", None, "typed.db"),
    ],
)
def test_a_typed_database_wins_and_only_it_is_repeated(words, variable, target):
    found, _, *resume = shown(words, ARENA_DB=variable)
    assert found == target
    assert ("--db" in resume) == ("--db" in words)


@pytest.mark.parametrize(
    ("words", "variable", "sandboxed"),
    [
        *(("show", word, True) for word in (None, "", " ", "0", "False", "off")),
        *(("show", word, False) for word in ("1", " TRUE ", "yes")),
        ("--no-sandbox show", "0", False),
        ("show --no-sandbox", "maybe", False),
    ],
)
def test_the_sandbox_is_off_only_when_clearly_asked(words, variable, sandboxed):
    assert shown(words, ARENA_NO_SANDBOX=variable)[1] == str(sandboxed)


def test_an_unclear_variable_is_refused():
    with pytest.raises(UsageError, match="ARENA_NO_SANDBOX cannot be 'maybe'"):
        shown("show", ARENA_NO_SANDBOX="maybe")
