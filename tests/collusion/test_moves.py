"""The arrays say of each move what its record does."""

import numpy as np
import pytest

from arena import lab
from arena.analysis.collusion.matches import BID
from arena.analysis.collusion.moves import Earlier, Moves
from arena.perudo.bidding import chance, count_face, legal_ranges
from benchmarks.collusion import sample_of
from tests.collusion.fields import played, samples


@pytest.mark.parametrize("preset", ["perudo", "calza", "simple"])
def test_every_bid_at_tables_of_mixed_sizes(preset):
    rules, bots = lab.rules(preset, dice=3), samples("odds", "random", "bluffer", "honest")
    games = [one for seats in (2, 4, 3) for one in played(bots, seats, 6, rules)]
    moves = Moves(0, sample_of(games, 4).matches[0], rules)
    rows = np.flatnonzero(moves.kind == BID)
    quantity, face, seat = moves.quantity[rows], moves.face[rows], moves.seat[rows]
    found = (
        *(moves.own[rows], moves.round(rows), moves.is_ending(rows)),
        *(moves.odds(rows, quantity, face), moves.holds(rows, quantity, face)),
        moves.odds_of_raises(rows).max(axis=0),
        moves.bot(rows, moves.next_seat(rows)),
        Earlier(moves, moves.kind == BID, moves.seat, moves.face).find(rows, seat, face)[0],
    )
    expected = [
        facts
        for match, its in games
        if 0 in match.seating
        for game in its
        for finished in game.rounds
        for facts in facts_of_bids(finished, match.seating, rules)
    ]
    assert len(expected) > 300
    assert list(zip(*(column.tolist() for column in found), strict=True)) == expected


def facts_of_bids(finished, seating, rules):
    hands, bids, palifico = finished.hands, finished.bids, finished.palifico
    total = sum(map(len, hands))
    for at, (bid, after) in enumerate(zip(bids, [*bids[1:], finished.end], strict=True)):
        seen = (hands[bid.seat], total, palifico)
        legal = legal_ranges(rules, total, palifico, *(bids[at - 1] if at else ()))
        yield (
            *(seating[bid.seat] == 0, finished.round, sum(map(bool, hands)) == 2),
            *(chance(*bid, *seen), count_face(hands, bid.face, palifico) >= bid.quantity),
            max(chance(span.min, span.face, *seen) for span in legal),
            seating[after.seat],
            sum((one.seat, one.face) == (bid.seat, bid.face) for one in bids[:at]),
        )


def test_a_habit_knows_only_the_earlier_rounds_of_its_own_match():
    rules = lab.rules()
    games = played(samples("odds", "honest"), 2, 4)
    moves = Moves(0, sample_of(games, 2).matches[0], rules)
    rows = np.arange(len(moves.kind))
    habit = moves.habit(rows, np.ones(len(rows)), 0, rows, moves.seat)
    new_match = np.flatnonzero(np.diff(moves.match(rows), prepend=-1))
    assert len(new_match) == 2
    assert np.array_equal(habit == 0, np.isin(moves.opening(rows), new_match))
