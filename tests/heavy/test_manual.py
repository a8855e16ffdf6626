"""The manual's way from a trained model to a bot."""

import os
from pathlib import Path

import pytest

from tests.docs.pages import blocks
from tests.docs.test_examples import run_commands
from tests.support import Arena

pytestmark = pytest.mark.slow


def test_the_example_trains_a_bot_that_beats_chance(sandbox):
    os.mkdir("learner")
    example = blocks("packages.md", "console")[0].replace("$ ", "")
    run_commands("packages.md", example)
    assert Path("learner/model.joblib").exists()
    arena = Arena()
    arena("submit", "--samples", "--no-check")
    flags = ("--bots", "learner,random", "--games", 40, "--packages", "scikit-learn")
    first, _ = arena.json("tournament", *flags)["bots"]
    assert (first["name"], first["faults"]) == ("learner", 0)
