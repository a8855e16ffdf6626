"""Imitates bots from the moves that they have made, to guess how a round would go on other dice.

A move is three choices: whether to call, which face to bid, and how far to raise. The imitation
knows nothing of calza, table talk or memory. Faces are numbered from 0 here, and the last axis of
every array runs over the cases, which are many.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from arena.perudo.bidding import chances, legal_ranges
from arena.perudo.moves import ForfeitEnd, Round
from arena.perudo.rules import FACES, Rules
from arena.rating.choices import Choice, Singles
from arena.rating.games import Floats, Ints

_FACES = np.arange(6)[:, None]
_JUMPS = np.arange(6)[:, None]  # above the lowest legal quantity
_COUNTDOWN = (6 - _FACES).astype(np.int8)
_CALL = -1  # in place of a face
_ENOUGH_MOVES = 2000  # for each bot
# A line of play is followed only while its chance is above this. More seats make many more lines.
_UNLIKELY_HEADS_UP, _UNLIKELY = 0.03, 0.1

_Number = TypeVar("_Number", np.intp, np.float32)
_Options = tuple[Singles, NDArray[np.bool_]]


class _Turns(NamedTuple):
    bot: Ints
    hand: Ints  # the number of dice that show each face
    total: Ints
    palifico: Ints
    quantity: Ints  # of the bid to beat, or 0
    face: Ints
    backed: Ints  # 1 for each face that another seat has bid in this round


class Imitation:
    def __init__(self, rules: Rules, seats: int, bots: int) -> None:
        self._tables = _Tables(rules, seats)
        self._call, self._face, self._jump = Choice(bots), Choice(bots), Choice(bots)
        self._unlikely = _UNLIKELY_HEADS_UP if seats == 2 else _UNLIKELY
        self._moves: list[tuple[int, ...]] = []
        self._seen = [0] * bots
        self._fitted_on = 0
        self._jumps_seen = False

    @property
    def ready(self) -> bool:
        return self._fitted_on > 0

    def learn(self, games: Iterable[tuple[Sequence[int], Sequence[Round]]]) -> None:
        """Take in games, each as the bot in each seat and the rounds."""
        for seating, rounds in games:
            if any(self._seen[bot] < _ENOUGH_MOVES for bot in seating):
                for one in rounds:
                    self._note(seating, one)
        if len(self._moves) > 1.5 * self._fitted_on:
            self._fit()

    def losers(self, seating: Ints, hands: Ints, palifico: Ints, opener: Ints) -> Floats:
        """Give each seat's chance of losing the round. `hands` is by seat, face and case."""
        dice = hands.sum(axis=1)
        total, wild = dice.sum(axis=0), (1 - palifico) * (_FACES > 0)
        on_table = hands.sum(axis=0)
        on_table += wild * on_table[0]
        following = _following(dice)
        lost = np.zeros(dice.shape)
        # Each of these is by line of play. A case begins with one, which forks where a bot wavers.
        case, reached = np.arange(len(opener)), np.ones(len(opener))
        seat = bidder = opener
        quantity = face = np.zeros_like(opener)
        backers = np.zeros(on_table.shape, np.intp)  # a bit for each seat
        while len(case):
            bot, hand = seating[seat, case], hands[seat, :, case].T.copy()
            backed = np.sign(backers & ~(1 << seat))
            turns = _Turns(bot, hand, total[case], palifico[case], quantity, face, backed)
            outlook = _Outlook(self._tables, turns)
            raising, calling = self._call.appeal(bot, *outlook.calls())
            called = reached * (1 + np.tanh((calling - raising) / 2)) / 2
            loser = np.where(on_table[face, case] >= quantity, seat, bidder)
            np.add.at(lost, (loser, case), called)
            appeal = self._face.appeal(bot, *outlook.faces())
            by_face = _forks(appeal, reached - called, self._unlikely)
            face, line = by_face.nonzero()
            quantity = outlook.lowest[face, line]
            if self._jumps_seen:
                outlook = _Outlook(self._tables, _Turns(*(part[..., line] for part in turns)))
                quantity += _best(self._jump.appeal(bot[line], *outlook.jumps(face)))
            case, reached, bidder = case[line], by_face[face, line], seat[line]
            backers = backers.take(line, axis=1)
            backers[face, np.arange(len(line))] |= 1 << bidder
            seat = following[bidder, case]
        shares: Floats = lost / lost.sum(axis=0)
        return shares

    def _note(self, seating: Sequence[int], one: Round) -> None:
        moves = [(bid.seat, bid.quantity, bid.face - 1) for bid in one.bids]
        if not isinstance(one.end, ForfeitEnd):
            moves.append((one.end.seat, 0, _CALL))
        total, before = sum(map(len, one.hands)), [0, 0]
        for at, (seat, *move) in enumerate(moves):
            if self._seen[bot := seating[seat]] < _ENOUGH_MOVES:
                self._seen[bot] += 1
                hand = map(one.hands[seat].count, FACES)
                others = {bid.face for bid in one.bids[:at] if bid.seat != seat}
                backed = (face in others for face in FACES)
                self._moves.append((bot, total, one.palifico, *before, *move, *hand, *backed))
            before = move

    def _fit(self) -> None:
        columns = np.array(self._moves, np.intp).T
        bot, total, palifico, quantity, face, new_quantity, new_face = columns[:7]
        turns = _Turns(bot, columns[7:13], total, palifico, quantity, face, columns[13:])
        outlook = _Outlook(self._tables, turns)
        called, new_face = new_face == _CALL, new_face.clip(0)
        self._call.fit(bot, *outlook.calls(), called.astype(np.intp))
        traits, allowed = outlook.faces()
        self._face.fit(bot, traits, allowed & ~called, new_face)
        traits, allowed = outlook.jumps(new_face)
        jump = np.clip(new_quantity - _pick(outlook.lowest, new_face), 0, len(_JUMPS) - 1)
        self._jump.fit(bot, traits, allowed & ~called, jump)
        self._jumps_seen = bool(jump[~called].any())
        self._fitted_on = len(self._moves)


class _Tables:
    """The rules' answers, laid out for looking up many at once."""

    def __init__(self, rules: Rules, seats: int) -> None:
        most = rules.dice * seats
        # By end of the range, face of the raise, palifico, and the bid to beat.
        self.legal = np.zeros((2, 6, 2, most + 1, 6), np.intp)
        self.legal[0] = most + 1
        for palifico, quantity, face in np.ndindex(2, most + 1, 6):
            for span in legal_ranges(rules, most, bool(palifico), quantity, face + 1):
                self.legal[:, span.face - 1, palifico, quantity, face] = span.min, span.max
        # By whether aces count, the hidden dice, and how many of them must count.
        self.chance = np.zeros((2, most + 1, most + 2 + len(_JUMPS)), np.float32)
        for wild, hidden in np.ndindex(2, most + 1):
            self.chance[wild, hidden, : hidden + 1] = chances(0, hidden, bool(wild))


class _Outlook:
    """What the seat on turn can see of its options."""

    def __init__(self, tables: _Tables, turns: _Turns) -> None:
        self._turns, self._chances = turns, tables.chance
        bid = np.ravel_multi_index(
            (turns.palifico, turns.quantity, turns.face), tables.legal.shape[2:]
        )
        self.lowest, highest = tables.legal.reshape(2, 6, -1).take(bid, axis=2)
        self._highest = np.minimum(highest, turns.total)
        self._legal = self.lowest <= self._highest
        wild = (1 - turns.palifico) * (_FACES > 0)
        self._hidden = turns.total - turns.hand.sum(axis=0)
        self._held = turns.hand + wild * turns.hand[0]
        self._expected = self._held + self._hidden * (1 + wild) / 6
        self._row = (wild * tables.chance.shape[1] + self._hidden) * tables.chance.shape[2]
        need = self.lowest - self._held
        self._raises = self._chance(self._row, need) * self._legal
        self._trusting = self._chance(self._row, need - turns.backed) * self._legal

    def calls(self) -> _Options:
        """Describe raising, which has no traits, and calling."""
        turns = self._turns
        row, need = _pick(self._row, turns.face), turns.quantity - _pick(self._held, turns.face)
        holds, best = self._chance(row, need), self._raises.max(axis=0)
        excess = turns.quantity - _pick(self._expected, turns.face)
        calling = _stack(
            *(5 * holds, 1, 5 * self._chance(row, need - 1), 5 * best, excess, excess > 0.5),
            *(need <= 0, need > self._hidden, 1 / self._hidden, turns.quantity / turns.total),
            5 * self._trusting.max(axis=0),
            2 * (self._trusting + self._raises).max(axis=0),
        )
        traits = np.stack([np.zeros_like(calling), calling], axis=1)
        return traits, np.array([self._legal.any(axis=0), turns.quantity > 0])

    def faces(self) -> _Options:
        """Describe the lowest raise on each face."""
        hand, raises, legal = self._turns.hand, self._raises, self._legal
        safe = legal & (self.lowest <= self._expected)
        cheapness = -(self.lowest * (1 + (_FACES == 0)) * 8 + (_FACES - 1) % 6)
        traits = _stack(
            *(
                5 * raises,
                5 * self._trusting,
                self._held,
                hand == 0,
                self.lowest,
                _FACES,
                _FACES == 0,
            ),
            (self._turns.face == _FACES) & (self._turns.quantity > 0),
            _best(raises) == _FACES,
            (_best(hand * legal * 256 - self.lowest) == _FACES) & (raises > 0.5),
            _best(cheapness + 4096 * safe) == _FACES,
        )
        return traits, legal

    def jumps(self, face: Ints) -> _Options:
        """Describe the lowest few quantities on one face."""
        quantity = _pick(self.lowest, face) + _JUMPS
        holds = self._chance(_pick(self._row, face), quantity - _pick(self._held, face))
        excess = quantity - _pick(self._expected, face)
        opening = self._turns.quantity == 0
        traits = _stack(
            *(5 * holds, _JUMPS == 0, _JUMPS * opening, _JUMPS, excess > 0, abs(excess) * opening)
        )
        return traits, quantity <= _pick(self._highest, face)

    def _chance(self, row: Ints, need: Ints) -> Singles:
        return self._chances.take(row + np.maximum(need, 0))


def _forks(appeal: Singles, reached: Floats, unlikely: float) -> Floats:
    """Share each line's chance among the options that are likely enough to be worth following."""
    odds = np.exp(np.maximum(appeal - appeal.max(axis=0), -20))
    odds *= (odds == 1) | (odds * reached > unlikely * odds.sum(axis=0))
    shares: Floats = odds * (reached * (reached > unlikely) / odds.sum(axis=0))
    return shares


def _following(dice: Ints) -> Ints:
    """Give the next seat with dice after each seat."""
    seats = np.arange(len(dice))
    following = np.zeros_like(dice)
    for step in range(len(dice) - 1, 0, -1):
        ahead = (seats + step) % len(dice)
        following = np.where(dice[ahead] > 0, ahead[:, None], following)
    return following


def _pick(by_face: NDArray[_Number], face: Ints) -> NDArray[_Number]:
    return by_face.take(face * len(face) + np.arange(len(face)))


def _best(by_option: NDArray[_Number]) -> Ints:
    """Do what `argmax(axis=0)` does with six options, in a fraction of its time."""
    countdown = (by_option == by_option.max(axis=0)) * _COUNTDOWN
    best: Ints = 6 - countdown.max(axis=0).astype(np.intp)
    return best


def _stack(first: NDArray[_Number], *others: ArrayLike) -> Singles:
    traits = np.empty((1 + len(others), *first.shape), np.float32)
    for at, trait in enumerate((first, *others)):
        traits[at] = trait
    return traits
