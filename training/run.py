"""Takes a learner to the end of its course, showing progress and saving its place."""

import pickle
import time
from pathlib import Path

import torch

from training import process
from training.learner import Learner

_REPORTS = 50


def finish(learner: Learner, checkpoint: Path) -> Learner:
    """Carries on from the checkpoint if there is one, and keeps it up to date."""
    process.prepare()
    torch.set_num_threads(1)
    if checkpoint.exists():
        learner = pickle.loads(checkpoint.read_bytes())
        print(f"Resuming from {checkpoint}, at step {learner.steps:,}.")
    steps, first_step, began = learner.course.steps, learner.steps, time.monotonic()
    while learner.steps < steps:
        won = learner.advance(min(max(steps // _REPORTS, 1), steps - learner.steps))
        _save(learner, checkpoint)
        pace = (time.monotonic() - began) / (learner.steps - first_step)
        print(
            f"{checkpoint.stem} {learner.steps / steps:4.0%}: {learner.moves:,} moves learnt from, "
            f"{won:.1%} of games won, "
            f"{pace * (steps - learner.steps) / 60:.1f} min left",
            flush=True,
        )
    return learner


def _save(learner: Learner, checkpoint: Path) -> None:
    checkpoint.parent.mkdir(parents=True, exist_ok=True)
    partial = checkpoint.with_suffix(".partial")
    partial.write_bytes(pickle.dumps(learner))
    partial.replace(checkpoint)
