"""What is trained by play at the tables: the champion's three networks, and a best responder."""

from collections.abc import Callable

import numpy as np

from arena.perudo.rules import PRESETS, Rules
from sample_bots.champion.mind.network import Weights
from training.league import LEARNER, RIVAL, League
from training.learner import Course, Learner
from training.model import fresh_weights
from training.players import Player, champion1
from training.sparring import Style, draw_style
from training.tables import Tables
from training.variants import VARIANTS

TABLES = 4096
_HEADS_UP, _PERUDO = {2: 1.0}, {Rules(): 1.0}


def general(seed: int, steps: int, count: int = TABLES) -> Learner:
    """The other two start from this one, and each does better for having less to know."""
    seats = {2: 0.3, 3: 0.1, 4: 0.34, 5: 0.08, 6: 0.18}
    league = League(_tables(seats, VARIANTS, seed, count), _mixed_company)
    start = fresh_weights(league.tables.rng)
    return Learner(league, start, Course(steps, 0.005, 0.035, 0.008), champion1)


def table(start: Weights, seed: int, steps: int, count: int = TABLES) -> Learner:
    seats = {3: 0.12, 4: 0.6, 5: 0.1, 6: 0.18}
    rules = {Rules(): 0.74, PRESETS["calza"]: 0.2, Rules(calza=True): 0.06}
    league = League(_tables(seats, rules, seed + 1, count), _strong_company)
    return Learner(league, start, Course(steps, 0.003, 0.015, 0.003), champion1)


def heads_up(start: Weights, seed: int, steps: int, count: int = TABLES) -> Learner:
    """It never plays itself: the book is there for opponents that it can't beat."""
    league = League(_tables(_HEADS_UP, _PERUDO, seed + 2, count), _beatable_company)
    return Learner(league, start, Course(steps, 0.004, 0.025, 0.004), champion1)


def responder(
    target: Callable[[], Player], start: Weights, seed: int, steps: int, count: int = TABLES
) -> Learner:
    """It plays nobody but its target, heads-up."""
    league = League(_tables(_HEADS_UP, _PERUDO, seed, count), _rivals)
    return Learner(league, start, Course(steps, 0.004, 0.03, 0.003), target)


def _tables(seats: dict[int, float], rules: dict[Rules, float], seed: int, count: int) -> Tables:
    """Each number of seats and each set of rules comes with its share of the tables."""
    rng = np.random.default_rng(seed)
    sizes = rng.choice(list(seats), count, p=list(seats.values()))
    variant = rng.choice(len(rules), count, p=list(rules.values()))
    return Tables(sizes, list(rules), variant, rng)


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
    draw = rng.random()
    if draw < 0.62:
        return _rivals(seats, rng)
    if draw < 0.8:
        return [LEARNER] + [draw_style(rng) for _ in range(seats - 1)]
    return _mixed_company(seats, rng)


def _beatable_company(seats: int, rng: np.random.Generator) -> list[Style]:
    return [LEARNER, RIVAL if rng.random() < 0.3 else draw_style(rng)]


def _rivals(seats: int, rng: np.random.Generator) -> list[Style]:
    return [LEARNER] + [RIVAL] * (seats - 1)
