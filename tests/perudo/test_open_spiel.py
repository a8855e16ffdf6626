"""One heads-up round, played side by side with an engine that shares no code with ours."""

from random import Random

import pyspiel
import pytest

from arena.perudo.bidding import bids_in
from arena.perudo.deal import KeyedDeal
from arena.perudo.game import Game
from arena.perudo.moves import Dudo
from arena.perudo.rules import Rules


def their_face(face):
    """From 0. Their highest face is the wild one."""
    return (face - 2) % 6


@pytest.mark.parametrize("dice", [1, 2, 3, 5])
def test_legal_moves_and_winners_agree(dice):
    rules = Rules(dice=dice, aces="high", raise_by="any", palifico="never")
    random = Random(dice)
    for number in range(300):
        ours = Game(rules, 2, KeyedDeal(b"%d" % number))
        theirs = pyspiel.load_game("liars_dice", {"numdice": dice}).new_initial_state()
        opener = ours.seat
        for die in ours.hands[opener] + ours.hands[1 - opener]:
            theirs.apply_action(their_face(die))
        finished = None
        while not finished:
            bids = bids_in(rules, False, ours.legal)
            moves = {(bid.quantity - 1) * 6 + their_face(bid.face): bid for bid in bids}
            moves |= {12 * dice: Dudo()} if ours.calls else {}
            assert list(moves) == theirs.legal_actions()
            action = random.choice([*list(moves)[:7], max(moves)])
            theirs.apply_action(action)
            finished = ours.play(moves[action])
        assert theirs.returns()[0] == (-1 if finished.end.loser == opener else 1)
