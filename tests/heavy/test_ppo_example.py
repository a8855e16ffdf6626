"""The example that trains a policy, from its first step to a tournament."""

import runpy
import shutil
import subprocess
import sys

import pytest

from arena import lab
from arena.bot import encoding
from tests.support import ROOT

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def _installed():
    for name in ("pettingzoo", "sb3_contrib"):
        pytest.importorskip(name, reason=f"{name} is not installed.")
    shutil.copytree(ROOT / "examples/ppo", "ppo", ignore=shutil.ignore_patterns("*.npz"))


def test_it_trains_a_bot_that_plays_without_a_fault_at_any_table(samples):
    subprocess.run([sys.executable, "ppo/train.py", "--steps", "2000"], check=True)
    samples("submit", "ppo")
    for field in ("ppo,odds", "ppo,odds,reader,random"):
        rows = samples.json("tournament", "--bots", field, "--games", 20)["bots"]
        (row,) = [row for row in rows if row["name"] == "ppo"]
        assert row["games"] >= 20
        assert row["faults"] == 0


def test_the_bot_makes_the_moves_of_the_model_that_was_exported():
    example = runpy.run_path("ppo/train.py")
    model = example["train"](["odds"], steps=2000, seed=1)
    example["export"](model, "ppo/policy.npz")
    chosen = set()
    for view, move, _ in lab.decisions(lab.play_match([lab.load("ppo")] * 2, seed=1), 0):
        seen, mask = encoding.observation(view), encoding.action_mask(view)
        index, _ = model.predict(seen, action_masks=mask, deterministic=True)
        assert encoding.decode(view, index) == move
        chosen.add(int(index))
    assert len(chosen) > 2
