"""These tests need SciPy, scikit-learn, ONNX Runtime, onnx and PyTorch, and skip without them."""

import os
import subprocess
import sys
import textwrap
from importlib import metadata

import pytest

from arena.referee.faults import Limits
from arena.referee.runner import BotRunner
from arena.sandbox.choose import sandbox_obstacle

PACKAGES = ("onnxruntime", "scikit-learn", "scipy", "torch")


@pytest.fixture(scope="session", autouse=True)
def _installed():
    for name in (*PACKAGES, "onnx"):
        if not list(metadata.distributions(name=name)):
            pytest.skip(f"{name} is not installed.")


@pytest.fixture(scope="session", params=[True, False], ids=["sandbox", "no-sandbox"])
def runner(request, _installed):
    """All four packages, under the default limits."""
    if request.param and (obstacle := sandbox_obstacle()):
        pytest.skip(f"The sandbox can't run here: {obstacle}.")
    with BotRunner(Limits(packages=PACKAGES), request.param, duplicate_deals=True) as started:
        yield started


@pytest.fixture(scope="session")
def python():
    """Runs a script as its author would: in a plain Python, with every core."""

    def run(source, folder):
        env = {name: value for name, value in os.environ.items() if "_NUM_THREADS" not in name}
        command = [sys.executable, "-c", textwrap.dedent(source)]
        subprocess.run(command, cwd=folder, env={**env, "ORT_DISABLE_TELEMETRY": "1"}, check=True)

    return run
