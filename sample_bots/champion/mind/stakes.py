"""What a round between two players is worth to one of them, as a share of the game."""

from collections.abc import Callable

from .book import Duel


class Stakes:
    def __init__(self, round_won: Callable[[Duel, bool], float], palifico: bool) -> None:
        """`round_won` gives its chance in a round, by the round and whether it opens."""
        self._round_won, self._palifico = round_won, palifico
        self._chances: dict[tuple[int, int, bool], float] = {}

    def of(self, duel: Duel, opens: bool) -> float:
        """Its chance in the game if it wins this round, less that if it loses."""
        own, its = (duel.opener, duel.other) if opens else (duel.other, duel.opener)
        # A round's loser opens the next.
        return self.chance(own, its - 1, False) - self.chance(own - 1, its, True)

    def chance(self, own: int, its: int, opens: bool) -> float:
        """That it wins the game, from a round with these dice."""
        if not (own and its):
            return float(own > 0)
        if (own, its, opens) not in self._chances:
            opener, other = (own, its) if opens else (its, own)
            duel = Duel(opener, other, opener == 1 and self._palifico)
            gain = self._round_won(duel, opens) * self.of(duel, opens)
            self._chances[own, its, opens] = self.chance(own - 1, its, True) + gain
        return self._chances[own, its, opens]
