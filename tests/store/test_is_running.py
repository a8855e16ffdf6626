import subprocess
import sys

import pytest

from arena.store.database import Database
from tests.support import wait_until

STARTS = """
import sys
from arena.store.database import Database
with Database(sys.argv[1]) as database:
    for _ in range(30):
        with database.running(None):
            pass
"""


def test_it_says_what_is_being_played(target):
    with Database(target, create=True) as player, Database(target) as asker:
        for playing in (None, 1):
            with player.running(playing):
                for _ in range(2):  # Asking does not undo the lock.
                    assert [one for one in (None, 1, 2) if asker.is_running(one)] == [playing]
            wait_until(lambda: not (asker.is_running(None) or asker.is_running(1)))


@pytest.mark.slow
def test_asking_never_keeps_a_ladder_from_starting(target):
    with Database(target, create=True) as asker:
        starting = subprocess.Popen([sys.executable, "-c", STARTS, target])
        while starting.poll() is None:
            asker.is_running(None)
    assert starting.returncode == 0
