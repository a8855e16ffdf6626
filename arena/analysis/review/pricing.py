"""Turns each move's risk of losing a die into a chance of winning the game."""

from collections.abc import Iterator
from functools import lru_cache
from statistics import fmean

from msgspec import Struct

from arena.analysis.review.judge import Judged, Prospect, judged_moves
from arena.analysis.review.memory import InMatch
from arena.bot import View
from arena.perudo.moves import Calza
from arena.perudo.rules import Rules
from arena.rating import winning

# A mistake passes both: the judge can't tell closer risks apart, and a lost game has no mistakes.
_CLEAR_RISK, _CLEAR_COST = 0.15, 0.01


class Stakes(Struct, frozen=True):
    """A seat's chance of winning the game, by how this round ends."""

    lost: float  # It loses a die.
    spared: float  # Another player does.
    regained: float  # Its calza is right.

    def chance_after(self, prospect: Prospect) -> float:
        good = self.regained if isinstance(prospect.move, Calza) else self.spared
        return prospect.risk * self.lost + (1 - prospect.risk) * good


class Priced(Struct, frozen=True):
    view: View
    played: Prospect
    better: Prospect  # It is `played` if nothing was better.
    cost: float
    is_mistake: bool


def priced_moves(game: InMatch, seat: int) -> Iterator[Priced]:
    return map(_priced, judged_moves(game, seat))


def _priced(judged: Judged) -> Priced:
    view, played = judged.view, judged.played
    stakes = _stakes(view.dice_counts, view.seat, view.rules)
    best = max([played, *judged.options], key=stakes.chance_after)
    cost = stakes.chance_after(best) - stakes.chance_after(played)
    is_mistake = cost >= max(_CLEAR_COST, _CLEAR_RISK * (stakes.spared - stakes.lost))
    return Priced(view, played, best, cost, is_mistake)


@lru_cache(maxsize=4096)
def _stakes(dice: tuple[int, ...], seat: int, rules: Rules) -> Stakes:
    others = [other for other, count in enumerate(dice) if count and other != seat]
    return Stakes(
        lost=winning.after(dice, seat, -1, rules)[seat],
        spared=fmean(winning.after(dice, other, -1, rules)[seat] for other in others),
        regained=winning.after(dice, seat, +1, rules)[seat],
    )
