"""The scripted opponents of training, for many tables at once.

The styles in held_out/ must never be added here. Those in styles/ are much like some of these.
"""

from typing import NamedTuple

import numpy as np

from sample_bots.champion.mind.habits import RECALL
from sample_bots.champion.mind.network import Array
from training.batch.position import BIDDER, FACES, Position, chance, counting, wild_for

ODDS, READER, CAUTIOUS, RANDOM = range(4)


class Style(NamedTuple):
    """With only `kind` given, it plays like the sample of that name."""

    kind: int
    doubt_below: float = 0.4  # for `ODDS` alone
    noise: float = 0  # blurs its choice of raise, and of whether to call
    leap_above: float = 2  # it bids higher than it must while the chance stays above this
    bluffs: float = 0  # how often it picks, of the plausible raises, the one that it holds least of
    trust: float = 0  # the extra dice that it credits to the last bidder
    loyalty: float = 0  # how much it prefers a face for each die that shows it


def draw_style(rng: np.random.Generator) -> Style:
    def perhaps(share: float, value: float, otherwise: float = 0) -> float:
        return value if rng.random() < share else otherwise

    kind = int(rng.choice(4, p=[0.62, 0.27, 0.09, 0.02]))
    doubt_below = rng.triangular(0, 0.35, 0.75)
    if rng.random() < 0.25:
        return Style(kind, doubt_below)
    return Style(
        kind,
        doubt_below,
        perhaps(0.5, 0.25 * rng.random() ** 2),
        perhaps(0.35, rng.uniform(0.4, 0.9), 2),
        perhaps(0.45, rng.uniform(0, 0.8)),
        perhaps(0.3, rng.uniform(-0.5, 1.3)),
        perhaps(0.25, rng.uniform(0, 0.3)),
    )


def scripted_moves(at: Position, styles: Array, rng: np.random.Generator) -> tuple[Array, Array]:
    """A quantity, 0 for dudo, and a face. `styles` has a row for each field of `Style`."""
    kind, doubt_below, noise, leap_above, bluffs, trust, loyalty = styles
    tables = np.arange(len(kind))
    hidden = at.dice[1:].sum(axis=0)
    held, wild = counting(at.hand, at.palifico), wild_for(FACES, at.palifico)
    last, last_face = at.quantities[0], at.faces[0]
    can_bid = at.highest > 0
    extra = _backing(at) * (kind == READER) + trust * ((last_face == FACES) & (last > 0))
    whole = np.floor(extra).astype(np.intp)

    def belief(quantity: Array) -> Array:
        needed, part = quantity - held - whole, extra - whole
        lower, upper = chance(needed, hidden, wild), chance(needed - 1, hidden, wild)
        blend: Array = lower + part * (upper - lower)
        return blend

    expected = held + hidden * (1 + wild) / 6
    safe = can_bid & (at.lowest <= expected)
    ace = (FACES == 0) & ~at.palifico
    height = at.lowest * (1 + ace) * 8 + np.where(FACES == 0, 6, FACES)
    likely, holds = belief(at.lowest), belief(last)[last_face, tables]
    appeal = np.select(
        [kind == CAUTIOUS, kind == RANDOM],
        [safe * 100 - height / 50, rng.random(held.shape)],
        likely,
    )
    appeal += noise * rng.standard_normal(held.shape) + loyalty * at.hand
    bluffing = (rng.random(len(kind)) < bluffs) & (likely > 0.4)
    appeal = np.where(bluffing, 1000 - at.hand + rng.random(held.shape), appeal)
    face = np.where(can_bid, appeal, -np.inf).argmax(axis=0)

    lowest, highest = at.lowest[face, tables], at.highest[face, tables]
    leaps = lowest + np.arange(1, 11)[:, None] - held[face, tables]
    leap = (chance(leaps, hidden, wild[face, tables]) > leap_above).sum(axis=0)
    any_leap = (rng.random(len(kind)) * (highest - lowest + 1)).astype(np.intp)
    quantity = np.minimum(lowest + np.where(kind == RANDOM, any_leap, leap), highest)

    holds += noise / 2 * rng.standard_normal(len(kind))
    doubts = np.select(
        [kind == ODDS, kind == READER, kind == CAUTIOUS],
        [
            holds < doubt_below,
            1 - holds > likely[face, tables],
            (last > expected[last_face, tables] + 0.5) | ~safe.any(axis=0),
        ],
        rng.random(len(kind)) < 0.25,
    )
    return np.where((last > 0) & (doubts | ~can_bid.any(axis=0)), 0, quantity), face


def _backing(at: Position) -> Array:
    """By face, the extra dice that a reader credits to those who have bid it."""
    tables = np.arange(len(at.players))
    backed = np.zeros((len(at.dice), 7, len(tables)), bool)
    face = np.where(at.quantities[:RECALL] > 0, at.faces[:RECALL], 6)
    backed[BIDDER[:, at.players], face, tables] = True
    extra: Array = (backed[1:, :6] * at.honesty[1:, None]).sum(axis=0)
    return extra
