"""The giver's turns, with what its own dice said of each choice."""

import numpy as np

from arena.analysis.collusion.compare import Occasions, Spots
from arena.analysis.collusion.matches import BID, DUDO, FORFEIT
from arena.analysis.collusion.moves import Bools, Earlier, Floats, Ints, Moves


class Bidding:
    """Looks up the bids that were made earlier in a round."""

    def __init__(self, moves: Moves) -> None:
        bids = moves.kind == BID
        self.on_face = Earlier(moves, bids, 0, moves.face)
        self.by_seat_on_face = Earlier(moves, bids, moves.seat, moves.face)


class Answers:
    """Holds the turns on which the giver faced a bid, and either doubted it or let it pass."""

    def __init__(self, moves: Moves, bidding: Bidding, ending: bool) -> None:
        self.rows = rows = turns(moves, ~moves.opens & (moves.kind != FORFEIT), ending)
        quantity, face = moves.faced_quantity[rows], moves.faced_face[rows]
        self.occasions = Occasions(moves, rows, moves.seat[rows - 1])
        self.passed: Bools = moves.kind[rows] != DUDO
        self.odds = moves.odds(rows, quantity, face)
        self.held = moves.holds(rows, quantity, face)
        self.best_raise: Floats = moves.odds_of_raises(rows).max(axis=0)
        # Even a bot that learns nothing may believe a face more for being bid more.
        claims = bidding.on_face.find(rows, 0, face)[0]
        claims -= bidding.by_seat_on_face.find(rows, moves.seat[rows], face)[0]
        self.spots = Spots(
            self.occasions,
            *(self.odds * 20, self.best_raise * 5, np.minimum(claims, 3)),
            *(moves.share(rows, face) * 6, moves.total_dice(rows) // 5),
        )


class Bids:
    """Holds the turns on which the giver bid."""

    def __init__(self, moves: Moves, ending: bool) -> None:
        self.rows = rows = turns(moves, moves.kind == BID, ending)
        quantity, face = moves.quantity[rows], moves.face[rows]
        self.odds = moves.odds(rows, quantity, face)
        self.held = moves.holds(rows, quantity, face)
        self.doubted: Bools = moves.kind[rows + 1] == DUDO
        raises = moves.odds_of_raises(rows)
        self.best_raise: Floats = raises.max(axis=0)
        self.best_face: Ints = raises.argmax(axis=0)


def turns(moves: Moves, wanted: Bools | bool, ending: bool) -> Ints:
    """Give the rows of the giver's wanted moves, either in the ending or before it."""
    rows = np.flatnonzero(moves.own & wanted)
    return rows[np.equal(moves.is_ending(rows), ending)]
