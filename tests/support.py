"""Real bots, real matches and the real command, in few words."""

import contextlib
import json
import shutil
import subprocess
import sys
import textwrap
import time
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import psutil
import pytest
from click.testing import CliRunner

from arena.cli.app import arena
from arena.contest import tokens
from arena.perudo.rules import Rules
from arena.programs.submission import read_submission
from arena.records import MatchResult, unpack_play
from arena.referee.faults import Limits
from arena.referee.match import Match, play_match
from arena.referee.runner import BotRunner

ROOT = Path(__file__).parent.parent
SEED = "a seed long enough to draw no warning"
COMMAND = [sys.executable, "-m", "arena"]

# Defines `sound(view)`, a legal move, for bots that misbehave in some other way.
SOUND = """
def sound(view):
    return "dudo" if len(view.bids) > 1 or not view.legal else view.legal_bids[0]
"""
PLAIN = "play = sound"
# Defines `burn(seconds)`. It skips any jump in its clock, which is a freeze and goes uncharged.
BURNER = """
import time
def burn(seconds):
    last = time.process_time()
    while seconds > 0:
        before, last = last, time.process_time()
        seconds -= min(last - before, 0.005)
"""
# Its remarks would trip a careless reader of JSON.
TALKER = """
    from arena.bot import *
    def play(view):
        say = '"}],\\"id":0,"é'
        if len(view.bids) > 2 or not view.legal:
            return Dudo(say)
        return Bid(*view.legal_bids[0], say)
"""

_numbers = count()


def write_bot(source=PLAIN, name=None):
    path = Path(name or f"bot{next(_numbers)}.py")
    path.parent.mkdir(parents=True, exist_ok=True)
    source = textwrap.dedent(source).strip("\n") + "\n"
    path.write_text(SOUND * ("sound" in source) + source, encoding="utf-8")
    return path


def on_turn(*statements):
    """The source of a bot that runs these on each turn and then makes a legal move."""
    body = "".join(f"    {statement}\n" for statement in statements)
    return f"import os, sys, time\ndef play(view):\n{body}    return sound(view)\n"


def need(program):
    return shutil.which(program) or pytest.skip(f"{program} is not installed.")


def build_c(source, *flags):
    name = f"bot{next(_numbers)}"
    command = [need("cc"), "-x", "c", "-", "-o", name, "-w", *flags]
    subprocess.run(command, input=source, text=True, check=True)
    return Path(name)


def build_jar(source, main):
    name = f"bot{next(_numbers)}"
    Path(f"{main}.java").write_text(source)
    subprocess.run([need("javac"), "-d", name, f"{main}.java"], check=True)
    subprocess.run([need("jar"), "cfe", f"{name}.jar", main, "-C", name, "."], check=True)
    return Path(f"{name}.jar")


@dataclass
class Played:
    result: MatchResult

    @property
    def faults(self):
        """Those of the first seat. No other seat may have any."""
        assert not [fault for seat in self.result.seats[1:] for fault in seat.faults]
        return self.result.seats[0].faults

    @property
    def kinds(self):
        return [fault.kind for fault in self.faults]

    @property
    def log(self):
        return self.result.seats[0].log

    @property
    def rounds(self):
        return [unpack_play(game.play)[1] for game in self.result.games]


def play(
    *bots, games=2, rules=None, sandboxed=True, runner=None, budget=None, overran=None, **limits
):
    """A match between these sources or paths. A lone bot gets a sound opponent."""
    paths = [bot if isinstance(bot, Path) else write_bot(bot) for bot in bots]
    paths += [write_bot()] * (len(paths) == 1)
    seated = [read_submission(path, f"seat{seat}") for seat, path in enumerate(paths)]
    match = Match(
        1,
        rules or Rules(),
        tuple(bot.name for bot in seated),
        tuple(bot.program for bot in seated),
        tuple(b"deal %d" % game for game in range(games)),
        budget_seconds=budget,
    )
    used = runner or BotRunner(Limits(**limits), sandboxed)
    try:
        for bot in seated:
            used.install(bot.program, bot.archive)
        return Played(play_match(match, used, overran))
    finally:
        if not runner:
            used.close()


class Arena:
    """Runs the command in this process, and checks its exit status."""

    def __call__(self, *words, status=0, input=None):
        result = CliRunner().invoke(arena, list(map(str, words)), input, catch_exceptions=False)
        assert result.exit_code in (status if isinstance(status, tuple) else (status,)), (
            result.output
        )
        return result

    def json(self, *words):
        return json.loads(self(*words, "--format", "json").stdout)

    def export(self, *words):
        return [json.loads(line) for line in self("export", *words).stdout.splitlines()]

    def error(self, *words, status=2):
        """The one line that a refused command prints."""
        result = self(*words, status=status)
        assert result.stdout == ""
        (line,) = result.stderr.splitlines()
        return line


def token_holder(database, secret):
    with database.read() as tx:
        found = tokens.recognise(tx, secret)
    return found and found.owner


def lines(path: Path):
    return [json.loads(line) for line in path.read_text(encoding="utf-8").splitlines()]


def holds(new, old):
    """Whether `new` has all that `old` has. Fields may be added."""
    return not any(losses(new, old))


def losses(new, old, where=""):
    """A sentence for each thing in `old` that `new` lacks or has otherwise."""
    if isinstance(old, dict) and isinstance(new, dict):
        for key, value in old.items():
            if key in new:
                yield from losses(new[key], value, f"{where}.{key}")
            else:
                yield f"{where}.{key} is missing"
    elif isinstance(old, list) and isinstance(new, list):
        if len(new) != len(old):
            yield f"{where} has {len(new)} items, not {len(old)}"
        else:
            for at, value in enumerate(old):
                yield from losses(new[at], value, f"{where}[{at}]")
    elif new != (pytest.approx(old) if isinstance(old, float) else old):
        yield f"{where} is {new!r}, not {old!r}"


def spawn(*words, **options):
    """The command as a process of its own, in a group of its own."""
    return subprocess.Popen(
        [*COMMAND, *map(str, words)],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        process_group=0,
        **options,
    )


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.02)
    return found


def descendants(process):
    try:
        return psutil.Process(process.pid).children(recursive=True)
    except psutil.NoSuchProcess:
        return []


def large_descendants(process):
    """The bots that hold 100 MB, which is how a test's bot shows that it has begun."""
    found = []
    for child in descendants(process):
        with contextlib.suppress(psutil.NoSuchProcess):
            memory = child.memory_info()
            # A child of its own is no bot, and until it execs it shows its parent's size.
            if child.ppid() != process.pid and not child.children():
                found += [child] * (memory.rss - memory.shared > 100e6)
    return found


def is_gone(process):
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True
