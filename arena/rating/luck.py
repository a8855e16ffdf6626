"""How much the dice favoured one of two bots on a deal, as a number whose mean is exactly zero.

Each round is imitated on its real dice and on some fresh rolls. The real roll's luck is how much
better than the fresh ones it looks. Given all that came before the round, the real roll is as
likely to be any one of these rolls as any other. So if all are treated alike and their lucks add
up to zero, its luck has a mean of zero, whatever the bots do and however poor the imitation is.
"""

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from arena.perudo.moves import Round
from arena.perudo.rules import Rules
from arena.rating import winning
from arena.rating.games import Floats
from arena.rating.imitation import Imitation
from arena.rating.sequential import MOST_LUCK

_FRESH_ROLLS = 31
_DEALS_AT_ONCE = 20


class Side(NamedTuple):
    """One of the two games on a deal."""

    seating: Sequence[int]  # bots, numbered from 0
    rounds: Sequence[Round]


class PlayedDeal(NamedTuple):
    seat: int  # which has one bot in the first game, and the other bot in the second
    games: Sequence[Side]


class Luck:
    def __init__(self, rules: Rules, seats: int, bots: int, key: bytes) -> None:
        """`key` seeds the fresh rolls, and must have nothing to do with the real ones."""
        self._rules = rules
        self._imitation = Imitation(rules, seats, bots)
        self._roll = (_FRESH_ROLLS, seats, rules.dice)
        self._random = np.random.RandomState(list(key))

    def measure(self, deals: Sequence[PlayedDeal]) -> Floats:
        """Give each deal's luck for the first bot, and only then learn from these deals."""
        luck = np.zeros(len(deals))
        if self._imitation.ready:
            for start in range(0, len(deals), _DEALS_AT_ONCE):
                some = slice(start, start + _DEALS_AT_ONCE)
                luck[some] = _add_up(self._prospects(deals[some]))
        self._imitation.learn(game for deal in deals for game in deal.games)
        return luck

    def _prospects(self, deals: Sequence[PlayedDeal]) -> Floats:
        """Guess the first bot's lead after each round, by round, deal and roll, the real first."""
        _, seats, most = self._roll
        facts, seatings, padded, chances = [], [], [], []
        for at, (seat, games) in enumerate(deals):
            for sign, (seating, rounds) in zip((1, -1), games, strict=True):
                for one in (one for one in rounds if one.hands[seat]):
                    opener = (one.bids[0] if one.bids else one.end).seat
                    facts.append((one.round, at, sign, one.palifico, opener))
                    seatings.append(seating)
                    padded.append([hand + (0,) * (most - len(hand)) for hand in one.hands])
                    dice = tuple(map(len, one.hands))
                    chances.append(_chances_after_loss(dice, seat, self._rules))
        number, deal, sign, palifico, opener = np.array(facts).T
        real = np.array(padded, np.int8)[:, None]
        # The two games share each fresh roll, just as they share the real one.
        shape = (number.max() + 1, len(deals))
        fresh = self._random.randint(1, 7, (*shape, *self._roll), np.int8)[number, deal]
        rolls = np.concatenate([real, fresh * (real > 0)], axis=1).reshape(-1, seats, most).T.copy()
        hands = np.stack([(rolls == face).sum(axis=0) for face in range(1, 7)], axis=1)
        each = 1 + _FRESH_ROLLS
        losers = self._imitation.losers(
            np.array(seatings).T.repeat(each, axis=1),
            hands,
            palifico.repeat(each),
            opener.repeat(each),
        )
        after = sign * np.array(chances).T
        prospects = np.zeros((*shape, each))
        lead = (losers.reshape(seats, -1, each) * after[..., None]).sum(axis=0)
        np.add.at(prospects, (number, deal), lead)
        return prospects


@lru_cache(maxsize=16384)
def _chances_after_loss(dice: tuple[int, ...], seat: int, rules: Rules) -> list[float]:
    """Give the chance that `seat` wins the game, by which seat loses a die."""
    return [
        winning.after(dice, loser, -1, rules)[seat] if count else 0
        for loser, count in enumerate(dice)
    ]


def _add_up(prospects: Floats) -> Floats:
    """Add up the luck of each deal's real rolls, within `MOST_LUCK`.

    To clip the sum would bias it. Instead a round's lucks are all scaled down, until none of its
    rolls could pass the limit.
    """
    total = np.zeros(prospects.shape[1])
    for by_roll in prospects:
        luck = by_roll - by_roll.mean(axis=1, keepdims=True)
        room = MOST_LUCK - np.sign(luck) * total[:, None]
        total += luck[:, 0] * (room / np.maximum(abs(luck), 1e-12)).min(axis=1).clip(0, 1)
    return total
