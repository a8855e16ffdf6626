"""What is trained by play at the tables: the champion's two networks, and a best responder."""

from collections.abc import Callable

import numpy as np

from arena.bot import Rules
from sample_bots.champion.mind.network import Weights
from training.league import LEARNER, RIVAL, League
from training.learner import Course, Learner
from training.model import fresh_weights
from training.players import Player, champion1
from training.sparring import Style, draw_style
from training.tables import Tables
from training.variants import VARIANTS

TABLES = 4096
_SEATS = {2: 0.3, 3: 0.1, 4: 0.34, 5: 0.08, 6: 0.18}


def general(seed: int, steps: int, count: int = TABLES) -> Learner:
    league = League(_all_kinds(seed, count), _mixed_company)
    start = fresh_weights(league.tables.rng)
    return Learner(league, start, Course(steps, 0.005, 0.035, 0.008), champion1)


def finishing(start: Weights, seed: int, steps: int, count: int = TABLES) -> Learner:
    """The general network's second course, with less mixing and stronger company."""
    league = League(_all_kinds(seed + 1, count), _strong_company)
    return Learner(league, start, Course(steps, 0.002, 0.01, 0.004), champion1)


def bold(seed: int, steps: int, count: int = TABLES) -> Learner:
    """It never plays itself: the book is there for opponents that it can't beat."""
    league = League(_heads_up(seed, count), _beatable_company)
    start = fresh_weights(league.tables.rng)
    return Learner(league, start, Course(steps, 0.005, 0.03, 0.005), champion1)


def responder(
    target: Callable[[], Player], start: Weights, seed: int, steps: int, count: int = TABLES
) -> Learner:
    """It plays nobody but its target, heads-up."""
    league = League(_heads_up(seed, count), _rivals)
    return Learner(league, start, Course(steps, 0.004, 0.03, 0.003), target)


def _all_kinds(seed: int, count: int) -> Tables:
    rng = np.random.default_rng(seed)
    seats = rng.choice(list(_SEATS), count, p=list(_SEATS.values()))
    variant = rng.choice(len(VARIANTS), count, p=list(VARIANTS.values()))
    return Tables(seats, list(VARIANTS), variant, rng)


def _heads_up(seed: int, count: int) -> Tables:
    rng = np.random.default_rng(seed)
    return Tables(np.full(count, 2), [Rules()], np.zeros(count, np.intp), rng)


def _mixed_company(seats: int, rng: np.random.Generator) -> list[Style]:
    def anyone() -> Style:
        draw = rng.random()
        return LEARNER if draw < 0.45 else RIVAL if draw < 0.65 else draw_style(rng)

    draw = rng.random()
    if draw < 0.2:
        return [LEARNER] * seats
    if draw < 0.33:
        return [LEARNER] + [RIVAL] * (seats - 1)
    if draw < (0.8 if seats == 2 else 0.48):
        return [LEARNER] + [draw_style(rng)] * (seats - 1)
    return [LEARNER] + [anyone() for _ in range(seats - 1)]


def _strong_company(seats: int, rng: np.random.Generator) -> list[Style]:
    return _rivals(seats, rng) if seats > 2 and rng.random() < 0.7 else _mixed_company(seats, rng)


def _beatable_company(seats: int, rng: np.random.Generator) -> list[Style]:
    return [LEARNER, RIVAL if rng.random() < 0.4 else draw_style(rng)]


def _rivals(seats: int, rng: np.random.Generator) -> list[Style]:
    return [LEARNER] + [RIVAL] * (seats - 1)
