"""Bots of several files, with the main file under any name."""

import textwrap

from arena.perudo.rules import Rules
from arena.programs.program import Program, digest_of, pack
from arena.programs.submission import Submission
from arena.referee.match import Match, play_match
from tests.support import PLAIN, SOUND, Played


def entry(files, main="bot.py", filename=None):
    """A submission of these files. `PLAIN` in a source brings its `sound` along."""
    content = {}
    for path, given in files.items():
        if isinstance(given, str):
            source = textwrap.dedent(given).strip("\n")
            given = f"{source}\n".replace(PLAIN, SOUND + PLAIN).encode()
        content[path] = given
    other_main = None if main == "bot.py" else main
    program = Program(digest_of(content), "bot.py", filename or main, other_main)
    return Submission("seat0", program, pack(content))


def play_entry(runner, bot):
    """One short game against a sound opponent."""
    seated = (bot, entry({"bot.py": PLAIN}))
    for one in seated:
        runner.install(one.program, one.archive)
    programs = tuple(one.program for one in seated)
    match = Match(1, Rules(dice=2), ("seat0", "seat1"), programs, (b"deal",))
    return Played(play_match(match, runner, None))
