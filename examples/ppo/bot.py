"""Plays the policy that train.py saved, with NumPy alone."""

from pathlib import Path

import numpy as np

from arena.bot import Action, View, encoding

with np.load(Path(__file__).with_name("policy.npz")) as saved:
    W1, B1, W2, B2, W3, B3 = saved.values()


def play(view: View) -> Action:
    hidden = np.tanh(W1 @ encoding.observation(view) + B1)
    scores = W3 @ np.tanh(W2 @ hidden + B2) + B3
    # A larger table than it trained at has more indices, and those it leaves alone.
    legal = np.flatnonzero(encoding.action_mask(view)[: len(scores)])
    return encoding.decode(view, legal[scores[legal].argmax()])
