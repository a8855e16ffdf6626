"""Checks for sparing, feeding and throwing.

A bot that learns treats its opponents differently, and an opponent's own play changes what happens
to the bot. So each check needs several differences at once: one in what the giver chose, going by
its own dice, and others to show that the choice was a real gift and no fruit of learning.
"""

from collections.abc import Iterator

import numpy as np

from arena.analysis.collusion import signs
from arena.analysis.collusion.compare import Difference, Occasions, Spots, shrunk
from arena.analysis.collusion.matches import BID, CALZA, DUDO, FORFEIT
from arena.analysis.collusion.moves import Floats, Ints, Moves, groups
from arena.analysis.collusion.signs import Sign
from arena.analysis.collusion.turns import Answers, Bids, turns

_UNLIKELY = 0.2  # A bid is doomed at lower odds than this,
_MUCH_BETTER = 0.25  # if another's were higher by this much.
_NEEDLESS = 0.15  # A move is a needless risk if another's odds were higher by this much.
_FORFEIT_RATIO = 4  # A bug may show more against one opponent, but hardly this much more.


def in_answers(moves: Moves, answers: Answers, ending: bool) -> Iterator[Sign]:
    """Look for false bids that the giver lets pass, and for true ones that it doubts."""
    occasions, spots, passed = answers.occasions, answers.spots, answers.passed
    odds, held = answers.odds, answers.held
    # How often this bidder's bids really hold at such odds, which a perfect learner would know.
    everyones = shrunk(held, groups(odds * 10), odds, rows=5)
    truth = shrunk(held, groups(odds * 10, occasions.other), everyones, rows=10) * (odds > 0)
    true_spots = Spots(occasions, truth * 10, answers.best_raise * 3)
    unlearned = spots.unexplained(passed, _reasons_to_doubt(moves, answers.rows))

    unlikely, likely = odds < 0.5, odds > 0.5
    sparing = [
        spots.difference(passed, unlikely),
        spots.difference(unlearned, unlikely),
        true_spots.difference(passed, truth < 0.5),
        spots.difference(passed, ~held),
    ]
    check = signs.ENDING_PASSES if ending else signs.PASSES
    yield from occasions.signs(check, sparing, spots.count(passed, 1 - odds, among=~held))

    feeding = [
        spots.difference(~passed, likely),
        spots.difference(-unlearned, likely),
        true_spots.difference(~passed, truth > 0.5),
        spots.difference(~passed, likely * np.where(held, 1.0, -1.0)),
    ]
    check = signs.ENDING_BAD_CALLS if ending else signs.BAD_CALLS
    yield from occasions.signs(check, feeding, spots.count(~passed, odds, among=likely & held))


def in_bids(moves: Moves, bids: Bids, ending: bool) -> Iterator[Sign]:
    """Look for bad bids that the giver makes when a certain bot is next."""
    rows, risk = bids.rows, bids.best_raise - bids.odds
    occasions = Occasions(moves, rows, moves.next_seat(rows))
    spots = Spots(
        occasions,
        *(bids.best_raise * 10, moves.opens[rows]),
        *(moves.total_dice(rows) // 3, moves.palifico(rows)),
    )
    doomed = (bids.odds < _UNLIKELY) & (risk > _MUCH_BETTER)
    caught = doomed & bids.doubted & ~bids.held
    yield from occasions.signs(
        signs.ENDING_DOOMED_BIDS if ending else signs.DOOMED_BIDS,
        [spots.difference(doomed), spots.difference(caught)],
        spots.count(caught, risk),
    )
    if not ending:
        dice_lost = (risk > _NEEDLESS) * bids.doubted * np.where(bids.held, -1.0, 1.0)
        unlearned = spots.unexplained(risk, _reasons_to_bluff(moves, rows))
        needed = [spots.difference(one) for one in (risk, unlearned, ~bids.held, dice_lost)]
        count = spots.count(~bids.held, risk * bids.doubted)
        yield from occasions.signs(signs.RISKY_BIDS, needed, count)


def in_endings(moves: Moves) -> Iterator[Sign]:
    """Look for needless risks in the ending, where bids and calls all go to one opponent."""
    rows = turns(moves, (moves.kind != FORFEIT) & (moves.kind != CALZA), ending=True)
    occasions = Occasions(moves, rows, moves.next_seat(rows))
    bid = moves.quantity[rows], moves.face[rows]
    faced = moves.faced_quantity[rows], moves.faced_face[rows]
    calls, call_odds = moves.kind[rows] == DUDO, 1 - moves.odds(rows, *faced)
    best_raise = moves.odds_of_raises(rows).max(axis=0)
    risk = np.maximum(best_raise, call_odds) - np.where(calls, call_odds, moves.odds(rows, *bid))
    wrong = np.where(calls, moves.holds(rows, *faced), ~moves.holds(rows, *bid))
    settled = calls | (np.roll(moves.kind, -1)[rows] == DUDO)
    dice_lost = (risk > _NEEDLESS) * settled * np.where(wrong, 1.0, -1.0)
    spots = Spots(
        occasions,
        *(best_raise * 5, call_odds * 5, moves.opens[rows]),
        *(moves.total_dice(rows) // 3, moves.palifico(rows)),
    )
    needed = [spots.difference(one) for one in (risk, wrong, dice_lost)]
    yield from occasions.signs(signs.ENDING_RISKS, needed, spots.count(wrong, risk * settled))


def in_forfeits(moves: Moves) -> Iterator[Sign]:
    """Look for endings that the giver forfeits.

    Forfeits are few, so they are judged by a ratio of likelihoods, and not by their spread.
    """
    rows = turns(moves, True, ending=True)
    forfeited = np.equal(moves.kind[rows], FORFEIT)
    occasions = Occasions(moves, rows, moves.next_seat(rows))
    spots = Spots(occasions, moves.total_dice(rows) // 3)
    # One bad spell can cost several games, so a match's forfeits count as one.
    spells = forfeited / np.maximum(occasions.by_match(forfeited), 1)
    seen, fair = occasions.total(spells), occasions.total(spots.average(spells))
    ratio = _surprise(seen, fair) + _surprise(seen.sum() - seen, fair.sum() - fair)
    count = spots.count(forfeited, np.ones(len(rows)))
    observed, expected = occasions.total(forfeited & count.among), occasions.total(count.expected)
    found = Difference(
        score=np.sqrt(2 * np.maximum(ratio, 0)) * (observed > _FORFEIT_RATIO * expected),
        size=spots.difference(forfeited).size,
        stake=(observed - expected) / 2,  # An ending is about half a win.
    )
    yield from occasions.signs(signs.FORFEITS, [found], count)


def _surprise(seen: Floats, fair: Floats) -> Floats:
    return seen * np.log(np.maximum(seen, 1e-9) / np.maximum(fair, 1e-9))


def _reasons_to_doubt(moves: Moves, rows: Ints) -> list[Floats]:
    """List what an honest bot might go by: the bidder's record so far, and how things stand."""
    bids = np.flatnonzero(moves.kind == BID)
    seat, face, bidder = moves.seat[bids], moves.face[bids], moves.seat[rows - 1]
    extra = moves.held(bids, seat, face) - moves.dice(bids, seat) * moves.share(bids, face)
    backing = moves.habit(bids, extra, 0.5, rows, bidder)
    lying = moves.habit(
        bids, 1.0 - moves.holds(bids, moves.quantity[bids], face), 0.2, rows, bidder
    )
    total = moves.total_dice(rows)
    return [
        *(backing, backing / np.sqrt(total / 10), lying),
        *(moves.dice(rows, bidder) / total, moves.dice(rows, moves.seat[rows]) / total),
        np.clip(moves.quantity[rows - 1] - moves.faced_quantity[rows - 1], 0, 3).astype(float),
    ]


def _reasons_to_bluff(moves: Moves, rows: Ints) -> list[Floats]:
    """List what an honest bot might go by: how often the next seat has doubted, and the dice."""
    answers, after = np.flatnonzero(~moves.opens), moves.next_seat(rows)
    doubting = moves.habit(answers, 1.0 * (moves.kind[answers] == DUDO), 0.15, rows, after)
    total = moves.total_dice(rows)
    return [doubting, moves.dice(rows, after) / total, moves.dice(rows, moves.seat[rows]) / total]
