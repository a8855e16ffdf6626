"""What the hands shown so far in a match say about how each player bids and calls."""

import numpy as np

from sample_bots.champion.mind.habits import ACQUAINTANCE, BANDS, GUESS_WEIGHT, GUESSES, RECALL
from sample_bots.champion.mind.network import Array
from training.batch.position import BIDDER, chance, counting, wild_for

_BANDS = np.array([0, *BANDS, np.inf])[:, None, None]
_GUESS = np.array(list(GUESSES.values()))[:, None, None]
TALLIES = len(_GUESS)
HABITS = TALLIES + 1


def tally(hands: Array, players: Array, palifico: Array, quantities: Array, faces: Array) -> Array:
    """One round's sums and counts, by habit and seat. Seats count back from the caller."""
    tables = np.arange(len(players))
    held, dice = counting(hands, palifico), hands.sum(axis=1)
    total = dice.sum(axis=0)
    quantity, face = quantities[:RECALL], faces[:RECALL]
    made, wild = quantity > 0, wild_for(face, palifico)

    bidder = BIDDER[:, players]
    backing, own = held[bidder, face, tables], dice[bidder, tables]
    surplus = backing - own * (1 + wild) / 6
    raised = quantities[1:] > 0
    opened = made & ~raised
    switched = raised & (face != faces[1:])
    free = made & ~palifico
    bidding = [  # in the order of `GUESSES`
        (surplus, made),
        (surplus, opened),
        (surplus, switched),
        (surplus, raised & ~switched),
        (backing == 0, made),
        (backing >= held.max(axis=1)[bidder, tables], (opened | switched) & (face > 0)),
        (switched, raised & free),
        (chance(quantity - backing, total - own, wild), raised),
        (chance(quantity, total, wild), opened),
        (quantity > quantities[1:] + 1, raised & (faces[1:] > 0)),
        (face == 0, free),
    ]
    values, seen = (np.array(part, np.float32) for part in zip(*bidding, strict=True))

    hearer = (bidder - 1) % players
    odds = chance(quantity - held[hearer, face, tables], total - dice[hearer, tables], wild)
    heard = made & (odds >= _BANDS[:-1]) & (odds < _BANDS[1:])
    called = heard & (np.arange(RECALL) == 0)[:, None]

    by_bidder = _by_seat(np.array([values * seen, seen]), bidder, len(hands))
    by_hearer = _by_seat(np.array([called, heard], np.float32), hearer, len(hands))
    return np.concatenate([by_bidder, by_hearer], axis=1)


def habits(tallies: Array) -> Array:
    """By habit and seat, how far it lies from the first guess; and last, how much has been seen."""
    sums, counts = tallies
    leaning = (sums - counts * _GUESS) / (counts + GUESS_WEIGHT)
    return np.concatenate([leaning, counts[:1] / (counts[:1] + ACQUAINTANCE)], dtype=np.float32)


def honesty(by_habit: Array) -> Array:
    surplus: Array = by_habit[0] + _GUESS[0]
    return surplus


def _by_seat(by_bid: Array, seat: Array, seats: int) -> Array:
    whose = (seat == np.arange(seats)[:, None, None]).astype(np.float32)
    summed: Array = np.einsum("khbt,sbt->khst", by_bid, whose)
    return summed
