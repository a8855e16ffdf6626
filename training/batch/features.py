"""From a position to the moves worth weighing, and to the numbers that the network reads."""

import numpy as np

from sample_bots.champion.mind.features import EXACT
from sample_bots.champion.mind.habits import RECALL
from sample_bots.champion.mind.network import RUNGS, Array, Choice
from training.batch.habits import HABITS
from training.batch.position import BIDDER, DICE, FACES, SEATS, Position, chance, counting, wild_for

FACE_FEATURES = 61
TABLE_FEATURES = 41 + 2 * HABITS

_RUNG = np.arange(RUNGS)[:, None, None]
_AGE = np.arange(RECALL)[:, None]
_ONE_TO_FOUR = np.arange(1, 5)[:, None]
_IS_FACE = np.eye(6)[:, :, None]
_BEFORE = BIDDER == 1
_AFTER = (np.arange(SEATS + 1) - 1 == BIDDER) & ~_BEFORE
# By role, bid and the players still in: whether the bid is mine, a neighbour's or another's.
_ROLES = np.array([BIDDER == 0, _BEFORE, _AFTER, (BIDDER > 1) & ~_AFTER], np.float32)


def describe(at: Position) -> Choice:
    count = len(at.players)
    tables = np.arange(count)
    total = at.dice.sum(axis=0)
    hidden = total - at.dice[0]
    held, wild = counting(at.hand, at.palifico), wild_for(FACES, at.palifico)
    average = total * (1 + wild) / 6
    spread = np.sqrt(average)

    # The two lowest raises, then three near what the table should hold, however far off that is.
    leap = np.maximum(np.rint(average).astype(np.intp) - 4 - at.lowest, 0)
    rungs = at.lowest + _RUNG + leap * (_RUNG > 1)
    odds = chance(rungs - held, hidden, wild)
    legal = rungs <= at.highest
    can_bid = legal[0]

    quantity, face = at.quantities[0], at.faces[0]
    may_call = quantity > 0
    standing = ((face == FACES) & may_call).astype(np.float32)
    last_held, last_wild = held[face, tables], wild[face, tables]
    holds = chance(quantity - last_held, hidden, last_wild)
    exceeded = chance(quantity - last_held + 1, hidden, last_wild)
    may_calza = at.calza & may_call

    by_face = np.empty((FACE_FEATURES, 6, count), np.float32)
    by_face[:6] = _IS_FACE
    by_face[6:11] = odds * legal
    by_face[11:15] = held >= _ONE_TO_FOUR[:, None]
    by_face[15:23] = (
        standing,
        can_bid,
        np.minimum(at.hand, 5) / 2,
        held - at.dice[0] * (1 + wild) / 6,
        np.maximum((at.lowest - average) / spread, -3) * can_bid / 2,
        chance(at.lowest, total, wild) * can_bid,
        (rungs[2] - average) / spread * legal[2] / 2,
        chance(at.lowest - held - 1, hidden, wild) * can_bid,
    )
    by_face[23:43] = _bidding(at, total, tables)
    by_face[43:47] = (at.lowest - held >= _ONE_TO_FOUR[:, None]) & can_bid
    by_face[47:51] = (at.lowest > _ONE_TO_FOUR[:, None]) & can_bid
    by_face[51:55] = at.hand >= _ONE_TO_FOUR[:, None]
    # The bids before the standing one, exactly: each one's face, and how far it lies below.
    earlier = at.quantities[1 : EXACT + 1, None]
    made_here = (at.faces[1 : EXACT + 1, None] == FACES) & (earlier > 0)
    by_face[55:58] = made_here
    by_face[58:] = made_here * (quantity - earlier).clip(-6, 6) / 2

    by_table = np.empty((TABLE_FEATURES, count), np.float32)
    by_table[:4] = at.players > _ONE_TO_FOUR + 1
    by_table[4:8] = at.dice[0] > _ONE_TO_FOUR
    by_table[8:12] = at.dice[1] > _ONE_TO_FOUR
    by_table[12:16] = at.dice[at.players - 1, tables] > _ONE_TO_FOUR
    by_table[16:20] = at.rules
    by_table[20:31] = (
        at.palifico,
        may_call,
        holds,
        chance(quantity - last_held - 1, hidden, last_wild),
        chance(quantity, total, last_wild),
        np.minimum(total, 32) / 15,
        3 / total,
        np.minimum(at.hand[0], 5) / 2,
        (odds[0] * can_bid).max(axis=0),
        (at.quantities > 0).sum(axis=0) / 6,
        at.quantities[1] > 0,
    )
    by_table[31:-10] = 3 * np.concatenate([at.before, at.after])
    by_table[-10:-6] = quantity > _ONE_TO_FOUR
    by_table[-6:-2] = quantity - last_held >= _ONE_TO_FOUR
    by_table[-2:] = at.calza, at.calza & (at.dice[0] < DICE)

    return Choice(
        by_face,
        by_table,
        standing,
        by_move(rungs, quantity, quantity),
        by_move(odds, holds, holds - exceeded).astype(np.float32),
        by_move(legal, may_call, may_calza),
    )


def by_move(bids: Array, dudo: Array, calza: Array) -> Array:
    return np.concatenate([bids.reshape(RUNGS * 6, -1), dudo[None], calza[None]])


def _bidding(at: Position, total: Array, tables: Array) -> Array:
    """For each face: who has bid it in this round, how lately and how boldly."""
    quantity, face = at.quantities[:RECALL], at.faces[:RECALL]
    opened = at.quantities[1:] == 0
    chosen = opened | (face != at.faces[1:])
    latest = at.players > _AGE
    boldness = 1 - chance(quantity, total, wild_for(face, at.palifico))
    bidder = BIDDER[:, at.players]
    backing = (bidder > 0) * at.dice[bidder, tables] * at.honesty[bidder, tables] / 4

    marks = np.empty((20, RECALL, len(tables)), np.float32)
    manner = np.array([np.full(face.shape, 0.5), chosen, latest, 2 * boldness], np.float32)
    marks[:16] = (_ROLES.take(at.players, axis=-1)[:, None] * manner).reshape(16, RECALL, -1)
    marks[16:] = opened, backing * latest, backing * chosen, (at.players <= _AGE) * 0.8**_AGE
    on_face = ((face == FACES[:, None]) & (quantity > 0)).astype(np.float32)
    summed: Array = np.einsum("mbt,fbt->mft", marks, on_face)
    return summed
