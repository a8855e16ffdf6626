import signal
import subprocess
import sys
from pathlib import Path

import pytest

# The real `main`, with one more command, in which a signal arrives at a chosen place.
PROGRAM = """
import atexit, click, signal, time, weakref
from arena.cli import main
from arena.cli.app import arena
from arena import signals

def arrive(*_):
    signal.raise_signal(signal.{name})

def work():
    for _ in range(1000):
        time.sleep(0.01)

class Field:
    __set_name__ = arrive

@arena.command()
def run():
    {body}

{setup}
main()
"""
# Importing a library passes through each of these, and a run imports some as it goes.
PLACES = {
    "exec": "exec('arrive()')",
    "a finalizer": "weakref.finalize(Field(), arrive)",
    "a class being made": "type('Row', (), {'field': Field()})",
}


def run(body, name="SIGTERM", setup="", before=()):
    Path("program.py").write_text(PROGRAM.format(body=body, name=name, setup=setup))
    # With -m, as in `python -m arena`, Python chooses the exit status in a way of its own.
    command = [*before, sys.executable, "-m", "program", "run"]
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, text=True)
    return done.returncode, done.stderr


@pytest.mark.parametrize("name", ["SIGINT", "SIGTERM"])
@pytest.mark.parametrize("place", PLACES)
def test_a_signal_stops_a_command_wherever_it_arrives(place, name):
    status, said = run(f"{PLACES[place]}; work()", name)
    (line,) = said.splitlines()
    assert status == 130
    assert line.startswith("Interrupted.")  # From 3.12 on, Python adds a note about the class.


def test_a_signal_stops_a_command_whose_flags_are_being_read():
    setup = "arena.params.append(click.Option(['--flag'], callback=arrive))"
    assert run("work()", setup=setup) == (130, "Interrupted.\n")


def test_a_worker_leaves_at_a_signal_that_arrives_in_a_finalizer():
    body = f"signals.leave_on_sigterm(); {PLACES['a finalizer']}; work(); raise SystemExit('late')"
    assert run(body) == (0, "")


def test_a_signal_during_the_exit_ends_it_quietly():
    assert run("atexit.register(arrive)") == (-signal.SIGTERM, "")


def test_a_hangup_stops_a_command_except_under_nohup():
    assert run("arrive()", "SIGHUP") == (130, "Interrupted.\n")
    assert run("arrive()", "SIGHUP", before=["nohup"]) == (0, "")


def test_other_failures_still_show():
    status, said = run("weakref.finalize(Field(), int, 'lost'); int('raised')")
    assert status == 1
    assert "'lost'" in said
    assert "'raised'" in said
