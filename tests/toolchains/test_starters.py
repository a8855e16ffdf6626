"""Every starter is built and played as `arena new` writes it."""

from pathlib import Path

import pytest

from arena.languages.registry import LANGUAGES
from arena.perudo.rules import Rules
from arena.programs.starters import starter_path
from tests.support import TALKER, need, play


@pytest.mark.slow
@pytest.mark.parametrize("key", [key for key in LANGUAGES if key != "python"])
def test_it_is_accepted_and_plays_as_the_others_do(arena, key):
    language = LANGUAGES[key]
    for program in filter(None, ("node", language.compiler and language.compiler.binary)):
        need(program)
    arena("new", "my bot", "--language", key)
    (path,) = Path().glob("my bot.*")
    assert arena("submit", path, "--rules", "calza").stdout == "Submitted my bot as version 1.\n"
    assert "unchanged" in arena("submit", path, "--no-sandbox").stdout
    rules = Rules(table_talk=True)
    its, usual = (play(bot, TALKER, rules=rules) for bot in (path, starter_path("javascript")))
    assert (its.faults, its.result.games) == ([], usual.result.games)
