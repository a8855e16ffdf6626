"""Trains a policy against sample bots with masked PPO, and saves it for bot.py beside this file."""

import argparse
from functools import partial
from pathlib import Path

import numpy as np
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.vec_env import DummyVecEnv, VecMonitor

from arena.env import against

OPPONENTS = ["odds", "reader", "bluffer"]
TABLES = 64


def train(opponents: list[str], steps: int, seed: int) -> MaskablePPO:
    """Play heads-up at many tables at once, with each opponent at an equal share of them."""
    names = [opponents[table % len(opponents)] for table in range(TABLES)]
    tables = DummyVecEnv([partial(against, [name]) for name in names])
    model = MaskablePPO(
        "MlpPolicy",
        VecMonitor(tables),
        n_steps=32,
        batch_size=256,
        n_epochs=4,
        learning_rate=lambda left: 3e-3 * left,
        gamma=1.0,  # A win is worth the same however long it takes.
        gae_lambda=0.8,
        ent_coef=0.01,
        seed=seed,
        verbose=1,
    )
    return model.learn(steps, log_interval=25)


def export(model: MaskablePPO, path: Path) -> None:
    """Save each layer's weights and then its biases, so that the bot needs only NumPy."""
    layers = torch.nn.Sequential(model.policy.mlp_extractor.policy_net, model.policy.action_net)
    np.savez(path, *(values.detach().cpu().numpy() for values in layers.parameters()))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("opponents", nargs="*", default=OPPONENTS, help="samples or paths")
    parser.add_argument("--steps", type=int, default=600_000, help="moves to learn from")
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    torch.set_num_threads(1)  # The network is too small to gain from more.
    export(train(given.opponents, given.steps, given.seed), Path(__file__).with_name("policy.npz"))
