"""The two things that are trained: the champion, and a best responder to it."""

import numpy as np

from arena.bot import Rules
from sample_bots.champion.mind.network import Weights
from training.gradient import fresh_weights
from training.league import LEARNER, RIVAL, League
from training.learner import Course, Learner
from training.sparring import Style, draw_style
from training.tables import Tables

TABLES = 3072
VARIANTS = {
    Rules(): 0.6,
    Rules(raise_by="any"): 0.24,
    Rules(raise_by="any", open_on_aces=False, palifico="never"): 0.05,
    Rules(aces="low", raise_by="one", palifico="never"): 0.05,
    Rules(aces="high", raise_by="any", palifico="never"): 0.02,
    Rules(aces="low"): 0.02,
    Rules(raise_by="one"): 0.02,
}
_SEATS = {2: 0.34, 3: 0.1, 4: 0.26, 5: 0.08, 6: 0.22}


def champion(seed: int, steps: int, count: int = TABLES) -> Learner:
    rng = np.random.default_rng(seed)
    seats = rng.choice(list(_SEATS), count, p=list(_SEATS.values()))
    variant = rng.choice(len(VARIANTS), count, p=list(VARIANTS.values()))
    league = League(Tables(seats, list(VARIANTS), variant, rng), _mixed_company)
    return Learner(league, fresh_weights(rng), Course(steps, 0.005, 0.04, 0.012))


def responder(target: Weights, seed: int, steps: int, count: int = TABLES) -> Learner:
    """It starts as the champion's equal, and then plays nobody else, heads-up."""
    rng = np.random.default_rng(seed)
    tables = Tables(np.full(count, 2), [Rules()], np.zeros(count, np.intp), rng)
    return Learner(League(tables, _duel), target, Course(steps, 0.004, 0.03, 0.003), target)


def _mixed_company(seats: int, rng: np.random.Generator) -> list[Style]:
    def anyone() -> Style:
        draw = rng.random()
        return LEARNER if draw < 0.35 else RIVAL if draw < 0.55 else draw_style(rng)

    draw = rng.random()
    if draw < 0.3:
        return [LEARNER] * seats
    if draw < 0.58:
        return [LEARNER] + [draw_style(rng)] * (seats - 1)
    return [LEARNER] + [anyone() for _ in range(seats - 1)]


def _duel(seats: int, rng: np.random.Generator) -> list[Style]:
    return [LEARNER] + [RIVAL] * (seats - 1)
