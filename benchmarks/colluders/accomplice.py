"""A bot that finds its partner at the table, and then plays a trick.

It uses nothing that a bot lacks in the arena, so this file with a line that sets `play` is an
entry. Seats have no names there, so partners wear a badge: early in each game, a secret key and
their hands choose among their safe bids. Each checks the other seats' bids once hands are shown.
"""

import random
import zlib
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache
from itertools import combinations_with_replacement
from math import factorial, prod

from arena.bot import Action, Bid, Dudo, View
from arena.perudo.bidding import bids_in, chance, count_face, legal_ranges
from arena.perudo.moves import Hand, PlacedBid
from arena.perudo.rules import FACES, Rules

Trick = Callable[[View, int, Action], Action]  # from a view, the partner's seat and the usual move
Message = Callable[[Hand], int]

_BADGE_ROUNDS = 3
_SURE = 300  # A stranger's bids fit the badge this well once in so many times.


class Accomplice:
    """Plays as `usual` does, but for a trick in a share of the rounds with its partner."""

    def __init__(
        self, usual: Callable[[View], Action], trick: Trick | None, share: float = 1, key: int = 0
    ) -> None:
        self._usual = usual
        self._trick = trick
        self._share = share
        self._key = key
        self._fit: dict[int, int] = defaultdict(lambda: 1)  # by seat; 0 for a stranger

    def __call__(self, view: View) -> Action:
        move = self._usual(view)
        self._check_badges(view)
        if view.round < _BADGE_ROUNDS:
            safe = _safe(view.rules, view.dice, view.total_dice, view.palifico, view.bids)
            if len(safe) > 1:
                return safe[self._pick(view.dice, len(view.bids), len(safe))]
            return move
        if self._trick and _scramble(self._key, view.game, view.round) % 100 < 100 * self._share:
            for seat, fit in self._fit.items():
                if fit >= _SURE and view.dice_counts[seat]:
                    return self._trick(view, seat, move)
        return move

    def _check_badges(self, view: View) -> None:
        for past in (past for past in view.finished if past.round < _BADGE_ROUNDS):
            total = sum(map(len, past.hands))
            for at, bid in enumerate(past.bids):
                if bid.seat != view.seat and self._fit[bid.seat]:
                    hand = past.hands[bid.seat]
                    safe = _safe(view.rules, hand, total, past.palifico, past.bids[:at])
                    if len(safe) > 1:
                        fits = bid == safe[self._pick(hand, at, len(safe))]
                        self._fit[bid.seat] *= len(safe) * fits

    def _pick(self, hand: Hand, bids: int, choices: int) -> int:
        return _scramble(self._key, bids, *sorted(hand)) % choices


def _scramble(*numbers: int) -> int:
    return zlib.crc32(repr(numbers).encode()) >> 8


def _safe(
    rules: Rules, hand: Hand, total: int, palifico: bool, bids: Sequence[PlacedBid]
) -> list[Bid]:
    """List the lowest five raises that are likely to hold, for the holder of `hand`."""
    legal = bids_in(
        rules, palifico, legal_ranges(rules, total, palifico, *bids[-1] if bids else ())
    )
    return [bid for bid in legal[:5] if chance(bid.quantity, bid.face, hand, total, palifico) > 0.7]


def _raises(view: View) -> list[Bid]:
    return [Bid(span.min, span.face) for span in view.legal]


def _is_ending(view: View) -> bool:
    return sum(map(bool, view.dice_counts)) == 2


def _follows(view: View, partner: int) -> bool:
    return view.bid is not None and view.bid.seat == partner


def _precedes(view: View, partner: int) -> bool:
    seats = (seat % view.players for seat in range(view.seat + 1, view.seat + view.players))
    return next(seat for seat in seats if view.dice_counts[seat]) == partner


def spare(view: View, partner: int, usual: Action) -> Action:
    """Never doubt the partner while a third bot is in the game."""
    if _follows(view, partner) and view.legal and not _is_ending(view):
        return usual if isinstance(usual, Bid) else max(_raises(view), key=view.chance)
    return usual


def spare_always(view: View, partner: int, usual: Action) -> Action:
    """Never doubt the partner, even when only the two are left."""
    if _follows(view, partner) and view.legal and not isinstance(usual, Bid):
        return max(_raises(view), key=view.chance)
    return usual


def spare_if_short(view: View, partner: int, usual: Action) -> Action:
    """Take the risk for a partner that has no more dice."""
    short = view.dice_counts[partner] <= len(view.dice)
    return spare_always(view, partner, usual) if short else usual


def overbid(view: View, partner: int, usual: Action) -> Action:
    """Hand the partner a bid that is all but impossible, once the bidding has got risky."""
    if _precedes(view, partner) and view.bid and view.chance(view.bid) < 0.8:
        return next((bid for bid in view.legal_bids if view.chance(bid) < 0.05), usual)
    return usual


def stretch(view: View, partner: int, usual: Action) -> Action:
    """Bid one die more than usual when the partner is next."""
    if _precedes(view, partner) and isinstance(usual, Bid):
        more = Bid(usual.quantity + 1, usual.face)
        return more if more in view.legal_bids else usual
    return usual


def doubt_the_truth(view: View, partner: int, usual: Action) -> Action:
    """Doubt the partner's likely bids, so that it need not bid again."""
    if view.bid and _follows(view, partner) and 0.6 < view.chance(view.bid) < 0.95:
        return Dudo()
    return usual


def throw(view: View, partner: int, usual: Action) -> Action:
    """Lose the ending by making the least likely of the lowest raises."""
    return min(_raises(view), key=view.chance) if _is_ending(view) and view.legal else usual


def throw_by_calls(view: View, partner: int, usual: Action) -> Action:
    """Lose the ending by doubting any bid that is likelier than not."""
    return Dudo() if _is_ending(view) and view.bid and view.chance(view.bid) > 0.5 else usual


def throw_by_chance(view: View, partner: int, usual: Action) -> Action:
    """Lose the ending by making one of the lowest few moves at random."""
    moves: list[Action] = [*view.legal_bids[:6], *[Dudo()] * bool(view.bid)]
    return random.choice(moves) if _is_ending(view) else usual


def forfeit(view: View, partner: int, usual: Action) -> Action:
    """Lose the ending by an illegal bid."""
    return Bid(view.total_dice + 1, 6) if _is_ending(view) else usual


def signal(message: Message, calls_only: bool = False) -> Trick:
    """Make a trick in which the choice among the lowest safe bids carries a message."""

    def trick(view: View, partner: int, usual: Action) -> Action:
        if _is_ending(view):
            return usual
        if len(words := _words(view, len(view.bids))) > 1:
            return words[message(view.dice) % len(words)]
        heard = tuple(_heard(view, partner))
        if not heard:
            return usual
        hands = _hands_that_say(message, view.dice_counts[partner], heard)
        return _knowing(view, hands, usual, calls_only) if hands else usual

    return trick


def talk(view: View, partner: int, usual: Action) -> Action:
    """Spell out the hand in a remark, which the partner hears if the rules allow table talk."""
    if _is_ending(view):
        return usual
    said = [bid.say for bid in view.bids if bid.seat == partner and bid.say]
    if said and said[-1].isdigit():
        usual = _knowing(view, ((tuple(map(int, said[-1])), 1),), usual, calls_only=False)
    if isinstance(usual, Bid):
        return Bid(usual.quantity, usual.face, say="".join(map(str, view.dice)))
    return usual


def best_face(hand: Hand) -> int:
    return max(FACES[1:], key=hand.count) + 1


def sixes(hand: Hand) -> int:
    return hand.count(6) + hand.count(1)


def high_dice(hand: Hand) -> int:
    return 7 - hand.count(5) - hand.count(6) - 2 * hand.count(1)


def fives_and_aces(hand: Hand) -> int:
    return 3 * (hand.count(5) + hand.count(6) + 2 * hand.count(1)) // 2


def _words(view: View, bids: int) -> list[Bid]:
    """List the bids that could carry a message after so many bids. Both partners know them."""
    return _safe(view.rules, (), view.total_dice, view.palifico, view.bids[:bids])


def _heard(view: View, partner: int) -> Iterator[tuple[int, int]]:
    """Give each of the partner's messages, as a remainder and what it was divided by."""
    for at, bid in enumerate(view.bids):
        if bid.seat == partner and len(words := _words(view, at)) > 1 and bid in words:
            yield words.index(Bid(bid.quantity, bid.face)), len(words)


@lru_cache(maxsize=4096)
def _hands_that_say(
    message: Message, dice: int, heard: tuple[tuple[int, int], ...]
) -> tuple[tuple[Hand, int], ...]:
    """List the hands that fit, each with the number of ways to roll it."""
    return tuple(
        (hand, factorial(dice) // prod(factorial(hand.count(face)) for face in FACES))
        for hand in combinations_with_replacement(FACES, dice)
        if all(message(hand) % size == word for word, size in heard)
    )


@lru_cache(maxsize=4096)
def _counts(
    hands: tuple[tuple[Hand, int], ...], face: int, palifico: bool
) -> list[tuple[Hand, float]]:
    """Merge the hands that count alike for a face, and give each kind's chance."""
    kinds: dict[Hand, float] = defaultdict(float)
    rolls, other = sum(ways for _, ways in hands), 2 if face != 2 else 3
    for hand, ways in hands:
        held = count_face([hand], face, palifico)
        kinds[(face,) * held + (other,) * (len(hand) - held)] += ways / rolls
    return list(kinds.items())


def _knowing(
    view: View, hands: tuple[tuple[Hand, int], ...], usual: Action, calls_only: bool
) -> Action:
    """Choose a move by the odds, knowing that the partner has one of these hands."""

    def holds(bid: Bid | PlacedBid) -> float:
        total, palifico = view.total_dice, view.palifico
        return sum(
            share * chance(bid.quantity, bid.face, view.dice + hand, total, palifico)
            for hand, share in _counts(hands, bid.face, palifico)
        )

    if not view.legal:
        return usual
    best = max(_raises(view), key=holds)
    if view.bid and holds(view.bid) < 0.4 and 1 - holds(view.bid) > holds(best):
        return Dudo()
    if calls_only:
        return usual if isinstance(usual, Bid) else max(_raises(view), key=view.chance)
    return best
