"""Decides when to leave the book for bold play, and limits what that can cost.

Sound play can't be beaten by much, but wins little even from a weak player. Bold play wins far more
from one, and loses to a player who knows it. So the champion turns bold only against an opponent
that it has seen stray from the book, and only while it can pay for a lost round out of a small
allowance and its bold winnings. So no opponent can expect to gain more on it than the allowance.
"""

from arena.bot import Round, Rules

from .book import Book, Duel, code_of, duel_in, hand_number

_ALLOWANCE_A_GAME, _MOST_ALLOWANCE = 0.05, 1.0
_MOST_CREDIT = 2.0  # all that an opponent can win back, however long it has acted weak
_STRAYS = 2  # rounds


class Ledger:
    """The account with one opponent, in games: each round counts for its share of one."""

    def __init__(self, book: Book, rules: Rules, games: int, seat: int, players: int = 2) -> None:
        """`games` is the length of the match, and `seat` is the champion's."""
        self._book, self._rules, self._seat = book, rules, seat
        self._wins: dict[tuple[int, int], float] = {}
        # At a larger table it has watched the opponent all game, and meets it heads-up too seldom
        # to build up credit.
        self._strays = 0 if players == 2 else _STRAYS
        self.credit = min(_ALLOWANCE_A_GAME * games * (players - 1), _MOST_ALLOWANCE)

    def allows_bold(self, duel: Duel) -> bool:
        # No round costs more than its stake, so the credit never falls below zero.
        return self._strays >= _STRAYS and self.credit >= self._stake(duel)

    def note(self, past: Round) -> None:
        """Enter a round between the two, if the book has a page for it."""
        if past.end.type != "dudo":
            return
        opener, hands = past.bids[0].seat, past.hands
        duel = duel_in(self._rules, map(len, hands), opener, past.palifico)
        if not duel or duel.opener + duel.other == 2:  # The last round is never played boldly.
            return
        if self.allows_bold(duel):
            (other,) = (hand for at, hand in enumerate(hands) if hand and at != opener)
            par = self._book.page(duel).par[hand_number(hands[opener]), hand_number(other)] / 100
            to_the_opener = self._stake(duel) * ((past.end.loser != opener) - float(par))
            won = to_the_opener if opener == self._seat else -to_the_opener
            self.credit = min(self.credit + won, _MOST_CREDIT)
        elif self._strays < _STRAYS:
            self._strays += self._strayed(duel, past)

    def _strayed(self, duel: Duel, past: Round) -> bool:
        """Whether the opponent made a move that the book never makes with the hand it showed."""
        codes = [*map(code_of, past.bids), 0]
        seats = [*(bid.seat for bid in past.bids), past.end.seat]
        for made, (seat, code) in enumerate(zip(seats, codes, strict=True)):
            if seat != self._seat:
                sound = self._book.weights(duel, codes[:made], past.hands[seat])
                if sound and code not in sound:
                    return True
        return False

    def _stake(self, duel: Duel) -> float:
        if_won = 1 - self._chance(duel.other - 1, duel.opener)
        return if_won - self._chance(duel.opener - 1, duel.other)

    def _chance(self, opener: int, other: int) -> float:
        """That the opener wins the game, if both play soundly. A round's loser opens the next."""
        if opener and (opener, other) not in self._wins:
            duel = Duel(opener, other, opener == 1 and self._rules.palifico == "always")
            gain = self._book.value(duel) * self._stake(duel)
            self._wins[opener, other] = self._chance(opener - 1, other) + gain
        return self._wins.get((opener, other), 0.0)
