"""The attackers know the champions exactly, the search finds the best play, and the book holds."""

from collections import defaultdict
from itertools import product

import numpy as np
import pytest

from arena.bot import Bid, Dudo, Rules, State
from sample_bots.champion.mind.book import Duel, opener_of
from sample_bots.champion.mind.habits import Habits
from sample_bots.champion.mind.player import Champion
from sample_bots.retired.champion1.mind.player import Champion as Champion1
from tests.training.side_by_side import side_by_side
from training.attack.exploitability import PERUDO, best_wins, game_wins
from training.attack.targets import at_first, book
from training.players import CHAMPION, CHAMPION1

BOTS = {"champion": (Champion, CHAMPION), "champion1": (Champion1, CHAMPION1)}


def stranger(name):
    """Gives the moves of a bot that has seen no round before, each with its chance."""
    kind, folder = BOTS[name]
    bot = kind.load(folder / "data")

    def moves(view):
        hands = [view.dice if at == view.seat else [2] * n for at, n in enumerate(view.dice_counts)]
        bids = [Bid(bid.quantity, bid.face) for bid in view.bids]
        weights = bot.moves(State.at(hands, bids, opener=opener_of(view)).view())
        return {move: weight / sum(weights.values()) for move, weight in weights.items()}

    return moves


@pytest.mark.parametrize("name", BOTS)
def test_an_attackers_copy_of_a_champion_plays_as_the_bot_does(name):
    bot, compared = stranger(name), 0
    for position, views, _ in side_by_side([Rules()], 100, sizes=[2] * 5):
        unknown, honesty = 0 * position.before, 0 * position.honesty + Habits().honesty()
        strangers = position._replace(honesty=honesty, before=unknown, after=unknown)
        quantities, policy = at_first(name)(strangers)
        for table, view in enumerate(views):
            if view.total_dice > 2:
                copied = {
                    Bid(int(quantity), move % 6 + 1) if quantity else Dudo(): policy[move, table]
                    for move, quantity in enumerate(quantities[:, table])
                    if policy[move, table]
                }
                assert copied == pytest.approx(bot(view), abs=1e-3)
                compared += 1
    assert compared > 400


def best_by_the_engine(bot, mine, bids, chances, i_open):
    """Tries every line of a palifico round. `chances` weighs the hands that the bot may hold."""
    values = defaultdict(float)

    def state(its):
        return State.at([mine, its] if i_open else [its, mine], bids)

    if len(bids) % 2 != i_open:
        view = state(next(iter(chances))).view()
        for bid in view.legal_bids:
            values[bid] = best_by_the_engine(bot, mine, [*bids, bid], chances, i_open)
        for its, chance in chances.items() if bids else ():
            values[Dudo()] += chance * (state(its).play(Dudo()).end.loser != view.seat)
        return max(values.values())
    after, won = defaultdict(dict), 0
    for its, chance in chances.items():
        view = state(its).view()
        for move, share in bot(view).items():
            if move == Dudo():
                won += chance * share * (state(its).play(move).end.loser == view.seat)
            else:
                after[move][its] = chance * share
    return won + sum(best_by_the_engine(bot, mine, [*bids, m], after[m], i_open) for m in after)


def test_the_search_agrees_with_trying_every_line_in_the_engine():
    bot = stranger("champion1")

    def value(own, its, i_open):
        chances = dict.fromkeys(product(range(1, 7), repeat=its), 6.0**-its)
        hands = product(range(1, 7), repeat=own)
        return np.mean([best_by_the_engine(bot, mine, [], chances, i_open) for mine in hands])

    found = best_wins(at_first("champion1"), Duel(1, 2, True), 0)
    assert found == pytest.approx((value(1, 2, True), value(2, 1, False)), abs=1e-4)


@pytest.mark.parametrize("duel", [Duel(2, 1, False), Duel(2, 2, False), Duel(1, 5, True)])
def test_the_best_opponent_gains_little_on_the_book(duel):
    assert 0 <= sum(best_wins(at_first("champion"), duel, 0)) - 1 < 2 * 0.015


@pytest.mark.parametrize("duel", [Duel(2, 1, False), Duel(2, 2, False), Duel(1, 5, True)])
def test_the_book_is_sure_of_what_the_best_opponent_leaves_it(duel):
    left = [1 - won for won in best_wins(at_first("champion"), duel, 0)]
    assert left == pytest.approx([book().sure(duel, False), book().sure(duel, True)])


def test_it_gains_much_on_the_retired_champion():
    assert sum(best_wins(at_first("champion1"), Duel(2, 1, False), 0)) - 1 > 2 * 0.1


def test_rounds_add_up_to_a_game():
    assert game_wins(dict.fromkeys(PERUDO, (0.7, 0.3))) == pytest.approx(0.5)
    # The best of nine rounds, at 60% each.
    assert game_wins(dict.fromkeys(PERUDO, (0.6, 0.6))) == pytest.approx(0.73343, abs=1e-5)
