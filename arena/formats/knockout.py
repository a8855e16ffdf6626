"""A seeded bracket: who meets whom, what a tie plays, and who goes through.

A tie is one table's contest, and its top half goes through. A tie with no more bots than go
through is a bye, and plays nothing. Within a round, bots are numbered in the order of their seeds.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain
from random import Random
from typing import ClassVar

from msgspec import Struct

from arena.formats.base import Drawing, PlannedMatch
from arena.formats.round_robin import RoundRobin, round_up
from arena.rating.estimate import Score
from arena.rating.tally import Outcome

_CLEAR = 2  # standard errors


class Ties(Struct, frozen=True, tag="ties"):
    """One round of a bracket. Neighbouring ties feed one tie of the next round."""

    ties: list[list[int]]
    table_size: int
    match_games: int
    tie_games: int  # the least
    sampled: ClassVar[bool] = False

    @property
    def is_final(self) -> bool:
        return len(self.ties) == 1

    @property
    def through(self) -> int:
        """How many go through from each tie. From the final, that is its winner."""
        return 1 if self.is_final else self.table_size // 2

    @property
    def feeders(self) -> int:
        """How many ties feed each tie of the next round."""
        return _feeders(self.table_size)

    @property
    def matches(self) -> int:
        return sum(map(self._matches_of, self.ties))

    def matches_by_tie(self) -> Iterator[range]:
        """Give the numbers of each tie's matches."""
        first = 1
        for tie in self.ties:
            yield range(first, first := first + self._matches_of(tie))

    def draw(
        self, duplicate_deals: bool, random: Random, progress: Drawing = lambda _: None
    ) -> Iterator[PlannedMatch]:
        deal_sets = 0
        for tie, numbers in zip(self.ties, self.matches_by_tie(), strict=True):
            if numbers:
                design = RoundRobin(
                    len(tie), len(tie), self.match_games, len(numbers) // len(tie), 1
                )
                for match in design.draw(duplicate_deals, random):
                    seating = tuple(tie[bot] for bot in match.seating)
                    number, deal_set = numbers[match.number - 1], deal_sets + match.deal_set
                    yield PlannedMatch(number, seating, deal_set, match.games)
                deal_sets += design.laps if duplicate_deals else design.matches
                progress(numbers[-1] / self.matches)

    def _matches_of(self, tie: Sequence[int]) -> int:
        if len(tie) <= self.through:
            return 0
        return games_in_tie(len(tie), self.tie_games, self.match_games) // self.match_games


class TieScore(Struct, frozen=True):
    """How a tie stands. Each list is in the order of the tie's bots."""

    games: int
    points: list[int]
    wins: list[int]
    clear: list[list[bool]]  # whether one's lead over another is more than luck is likely to give

    def order(self) -> list[int]:
        """Rank the bots, by their positions in the tie: on points, then wins, then their seeds."""
        bots = range(len(self.points))
        return sorted(bots, key=lambda at: (-self.points[at], -self.wins[at]))


def games_in_tie(bots: int, least: int, match_games: int) -> int:
    """Round a tie's games up, so that every bot gets every seat's dice."""
    return round_up(least, bots * match_games)


def first_ties(bots: int, seats: int) -> list[list[int]]:
    """Spread the seeds so that the best meet last, and get the byes and the short tables."""
    count = 1
    while count * seats < bots:
        count *= _feeders(seats)
    even = bots // count * count
    ties = _snake(list(range(even)), count)
    for tie, seed in zip(reversed(ties), range(even, bots), strict=False):
        tie.append(seed)
    order = [list(range(count))]
    while len(order) < count:
        order = [part for heads in order for part in _snake(heads, _feeders(seats))]
    return [ties[head] for (head,) in order]


def next_ties(going_through: Sequence[Sequence[int]], seats: int) -> list[list[int]]:
    """Join those who go through from neighbouring ties."""
    feeders = _feeders(seats)
    starts = range(0, len(going_through), feeders)
    return [sorted(chain(*going_through[start : start + feeders])) for start in starts]


def contested_ties(bots: int, seats: int) -> list[int]:
    """Give the size of each tie of a whole bracket that is no bye."""
    ties, sizes = first_ties(bots, seats), []
    while len(ties) > 1:
        sizes += [len(tie) for tie in ties if len(tie) > seats // 2]
        ties = next_ties([tie[: seats // 2] for tie in ties], seats)
    return [*sizes, len(ties[0])]


def score_tie(bots: Sequence[int], outcomes: Iterable[Outcome], score: Score) -> TieScore:
    """Add up a tie. A bot gets a point for each opponent that it outlasts, or else for a win."""
    by_deal: defaultdict[tuple[int, int], Counter[int]] = defaultdict(Counter)
    wins: Counter[int] = Counter()
    for game in outcomes:
        for bot, place in zip(game.seating, game.places, strict=True):
            points = len(bots) - place if score == "places" else place == 1
            by_deal[game.deal_set, game.game][bot] += points
            wins[bot] += place == 1

    def leads_clearly(one: int, other: int) -> bool:
        leads = [deal[one] - deal[other] for deal in by_deal.values()]
        return bool(sum(leads) > _CLEAR * sum(lead**2 for lead in leads) ** 0.5)

    return TieScore(
        games=wins.total(),
        points=[sum(deal[bot] for deal in by_deal.values()) for bot in bots],
        wins=[wins[bot] for bot in bots],
        clear=[[leads_clearly(one, other) for other in bots] for one in bots],
    )


def _feeders(seats: int) -> int:
    return seats // (seats // 2)


def _snake(seeds: list[int], parts: int) -> list[list[int]]:
    """Deal the seeds out back and forth, so that the parts are about equally strong."""
    turns = [*range(parts), *reversed(range(parts))]
    return [
        [seed for at, seed in enumerate(seeds) if turns[at % len(turns)] == part]
        for part in range(parts)
    ]
