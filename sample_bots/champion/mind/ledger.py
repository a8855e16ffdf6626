"""Decides when to leave the book for bold play, and limits what that can cost.

Sound play can't be beaten by much, but wins little even from a weak player. Bold play wins far more
from one, and loses to a player who knows it. So the champion turns bold only against an opponent
that it has seen stray from the book, and only while it can pay for a lost round out of a small
allowance and its bold winnings. Winnings are counted from what the book is sure of, so no opponent
can expect to hold it further below that than the allowance.
"""

from arena.bot import Round, Rules

from .book import Book, Duel, code_of, duel_in
from .stakes import Stakes

_ALLOWANCE_A_GAME, _MOST_ALLOWANCE = 0.035, 1.0
_MOST_CREDIT = 2.0  # all that an opponent can win back, however long it has acted weak


class Ledger:
    """The account with one opponent, in games: each round counts for its share of one."""

    def __init__(self, book: Book, rules: Rules, games: int, seat: int, players: int = 2) -> None:
        """`games` is the length of the match, and `seat` is the champion's."""
        self._book, self._rules, self._seat = book, rules, seat
        self._stakes = Stakes(book.sure, rules.palifico == "always")
        # At a larger table it has watched the opponent all game, and meets it heads-up too seldom
        # to build up credit.
        self._has_strayed = players > 2
        self.credit = min(_ALLOWANCE_A_GAME * games * (players - 1), _MOST_ALLOWANCE)

    def allows_bold(self, duel: Duel, opens: bool) -> bool:
        """`opens` is whether the champion does."""
        return self._has_strayed and self._credit_after(duel, opens, won=False) >= 0

    def note(self, past: Round) -> None:
        """Enter a round between the two, if the book has a page for it."""
        if past.end.type != "dudo":
            return
        opener = past.bids[0].seat
        duel = duel_in(self._rules, map(len, past.hands), opener, past.palifico)
        if not duel or duel.opener + duel.other == 2:  # The last round is never played boldly.
            return
        if self.allows_bold(duel, opens := opener == self._seat):
            self.credit = self._credit_after(duel, opens, won=past.end.loser != self._seat)
        elif not self._has_strayed:
            self._has_strayed = self._strays(duel, past)

    def _credit_after(self, duel: Duel, opens: bool, won: bool) -> float:
        gain = (won - self._book.sure(duel, opens)) * self._stakes.of(duel, opens)
        return min(self.credit + gain, _MOST_CREDIT)

    def _strays(self, duel: Duel, past: Round) -> bool:
        """Whether the opponent made a move that the book never makes with the hand it showed."""
        codes = [*map(code_of, past.bids), 0]
        seats = [*(bid.seat for bid in past.bids), past.end.seat]
        for made, (seat, code) in enumerate(zip(seats, codes, strict=True)):
            if seat != self._seat:
                sound = self._book.weights(duel, codes[:made], past.hands[seat])
                if sound and code not in sound:
                    return True
        return False
