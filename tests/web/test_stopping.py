import subprocess
import sys

import pytest

from tests.tournament.runs import finish

STOPPED_EARLY = """
import asyncio, runpy, signal
build = asyncio.BaseEventLoop.__init__
def build_and_be_stopped(loop):
    build(loop)
    signal.raise_signal(signal.SIGTERM)
asyncio.BaseEventLoop.__init__ = build_and_be_stopped
runpy.run_module("arena", run_name="__main__")
"""


@pytest.mark.slow
def test_a_stop_while_the_event_loop_is_half_built_is_clean():
    line = [sys.executable, "-c", STOPPED_EARLY, "serve", "--port", "0"]
    run = subprocess.Popen(line, stderr=subprocess.PIPE, text=True)
    assert finish(run, status=130).splitlines()[-1] == "Interrupted."
