"""Trains a network against one way of playing, in ever longer courses, until it stops gaining."""

import shutil
from functools import partial
from pathlib import Path

from sample_bots.champion.mind.network import Weights, load
from training import courses
from training.attack.targets import HEADS_UP, Way, playing
from training.learner import Learner
from training.model import tensors
from training.run import finish

_LEAST_GAIN = 0.005  # of the games
_MOST_TRIAL_STEPS = 300


def trained_against(way: Way, seed: int, steps: int, work: Path) -> Weights:
    """`steps` is the first course's length. Each of the next is twice as long as the last."""
    scratch = work / f"responder-{way}-{seed}-{steps}"
    weights, best = load(HEADS_UP), -1.0
    while True:
        learner = courses.responder(partial(playing, way), weights, seed + steps, steps)
        learner = finish(learner, scratch / f"{way}-{steps}.pickle")
        won = _trial(learner, way)
        print(f"After a course of {steps:,} steps, it wins {won:.1%} in training.", flush=True)
        if won > best:
            weights = learner.weights
        if won < best + _LEAST_GAIN:
            shutil.rmtree(scratch)
            return weights
        best, steps = won, 2 * steps


def _trial(learner: Learner, way: Way) -> float:
    """Its share of the games when it plays on without learning."""
    fixed, won, games = tensors(learner.weights), 0, 0
    for _ in range(min(learner.steps, _MOST_TRIAL_STEPS)):
        step = learner.league.step(fixed, playing(way))
        won, games = won + len(step.won), games + len(step.ended)
    return won / max(games, 1)
