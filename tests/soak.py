"""Kills a tournament at random moments and resumes it: `make soak`.

It must end with exactly the games and ratings of a run that nobody touched.
"""

import contextlib
import json
import os
import signal
import subprocess
import sys
import tempfile
import time
from random import Random

from tests.support import COMMAND, SEED, descendants, is_gone, spawn, wait_until

BLOWS = {
    "Ctrl-C": lambda run: os.killpg(run.pid, signal.SIGINT),
    "SIGTERM": lambda run: run.terminate(),
    "kill -9": lambda run: run.kill(),
    "kill -9 of the whole group": lambda run: os.killpg(run.pid, signal.SIGKILL),
}


def arena(database, *words):
    return subprocess.run(
        [*COMMAND, *words, "--db", database], capture_output=True, text=True, check=True
    ).stdout


def ratings(database):
    return json.loads(arena(database, "ratings", "--format", "json"))


def strike(run, blow):
    """Deal the blow, and see that nothing of the run is left. False if it had finished."""
    family = descendants(run)
    BLOWS[blow](run)
    said = run.communicate()[1]
    assert "Traceback" not in said, said
    assert run.returncode in (0, -signal.SIGKILL if "-9" in blow else 130), (run.returncode, said)
    wait_until(lambda: all(map(is_gone, family)), seconds=20)
    return run.returncode != 0


def soak(kills, flags, seed, longest_wait=1.5, report=print):
    random = Random(seed)
    start = ("tournament", *flags.split(), "--seed", SEED)
    for database in ("whole.db", "broken.db"):
        arena(database, "submit", "--samples", "--no-check")
    arena("whole.db", *start)
    stored = 0
    for kill in range(kills):
        blow = list(BLOWS)[kill % len(BLOWS)]
        words = ("tournament", "--resume") if kill else start
        run = spawn(*words, "--db", "broken.db", env={**os.environ, "TMPDIR": os.getcwd()})
        run.stderr.readline()  # The tournament exists.
        time.sleep(random.uniform(0, longest_wait))
        assert strike(run, blow), "The tournament is too short for so many kills."
        table = ratings("broken.db")
        assert not table["complete"]
        assert table["seed"] is None
        assert table["played_games"] >= stored
        stored = table["played_games"]
        report(f"{kill + 1:2}. {blow}: {stored} of {table['planned_games']} games stored")
    arena("broken.db", "tournament", "--resume")
    assert arena("broken.db", "export") == arena("whole.db", "export")
    assert ratings("broken.db") == ratings("whole.db")
    report(arena("broken.db", "verify").splitlines()[0])
    report(f"After {kills} kills, the games and ratings are those of an unbroken run.")


if __name__ == "__main__":
    chosen = int(sys.argv[1]) if sys.argv[1:] else Random().randrange(10**6)
    print(f"Seed {chosen}")
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        soak(kills=50, flags="--games 6000", seed=chosen)
