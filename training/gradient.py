"""What the network learns from a batch of moves: the slope of its loss at each output."""

from typing import NamedTuple

import numpy as np

from sample_bots.champion.mind.network import CALZA, DUDO, Array, Choice, Judgement

_POLICY_WEIGHT, _RISK_WEIGHT, _BID_TRUTH_WEIGHT, _CALL_TRUTH_WEIGHT = 3.0, 0.7, 0.1, 0.4


class Lesson(NamedTuple):
    choice: Choice
    true: Array  # by move, whether the bid held or the calza was right, which only training knows
    calza_cost: Array  # that of a calza that is right
    move: Array
    drawn_from: Array  # by move, its chance of being made, straying included


def hindsight(judged: Judgement, true: Array) -> Array:
    """Each move's risk for one who knows which bids hold. That takes most of the luck out."""
    risk: Array = judged.risk_if_false + true * (judged.risk_if_true - judged.risk_if_false)
    return risk


def output_slopes(
    judged: Judgement, lesson: Lesson, outcome: Array, entropy: float
) -> tuple[Array, Array]:
    """`outcome` is 1 or 0 if the round ended first, or else the risk at the player's next turn."""
    policy, true = judged.policy, lesson.true
    risk = hindsight(judged, true)
    made = lesson.move, np.arange(len(lesson.move))
    surprise = np.zeros_like(policy)
    surprise[made] = outcome - risk[made]

    # Every move is scored by its estimated risk, and the one that was made corrects the estimate.
    cost = risk + entropy * np.log(policy + 1e-12)
    cost[CALZA] += true[CALZA] * lesson.calza_cost
    cost[made] += surprise[made] / lesson.drawn_from[made]
    cost *= policy
    leaning = _POLICY_WEIGHT * (cost - policy * cost.sum(axis=0))

    truth = (judged.holds - true) * lesson.choice.legal
    if_true = -_RISK_WEIGHT * surprise[:DUDO] * true[:DUDO]
    if_false = -_RISK_WEIGHT * surprise[:DUDO] - if_true
    return (
        np.concatenate([leaning[:DUDO], _BID_TRUTH_WEIGHT * truth[:DUDO], if_true, if_false]),
        np.concatenate([leaning[DUDO:], _CALL_TRUTH_WEIGHT * truth[DUDO:]]),
    )
