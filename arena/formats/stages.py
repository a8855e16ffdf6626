"""A tournament in stages: how large each is, and who plays in it, given the results so far.

The first stage is a round-robin of everyone. Each later one is a round-robin of the best of them,
or a round of a bracket. The round-robins share a budget of games.
"""

from collections.abc import Container, Iterable, Iterator, Mapping, Sequence
from functools import partial
from itertools import accumulate, chain
from math import ceil, comb, log2
from typing import Literal, Self

from msgspec import Struct
from msgspec.structs import replace

from arena.formats import knockout
from arena.formats.knockout import Ties, TieScore
from arena.formats.round_robin import RoundRobin, round_up, table_step
from arena.rating.estimate import Part, Ranked
from arena.rating.tally import Outcome, by_table

# Raise it when a change here or to the estimate would draw another stage from the same games.
# `verify` then takes the older stages as they are.
METHOD = 1
# Stricter than settled, since looking after every stage gives luck several chances.
STOP_AT = 0.99
_KEPT_CHANCE = 0.99  # of winning, which a cut leaves in the field if it can
_FEWEST_STAGES = 3
_GOOD_TABLES = 4  # for each bot in the first stage
_FULL_LAPS = 0.8  # Every combination plays if that spends this much of a stage's share.
_AUTO_BRACKET = 8
GOOD_TIE_GAMES = 100


class Stage(Struct, frozen=True):
    design: RoundRobin | Ties
    entrants: list[int]  # by their numbers in the design
    is_extension: bool = False

    def __post_init__(self) -> None:
        design = self.design
        seated = chain(*design.ties) if isinstance(design, Ties) else range(design.bots)
        if sorted(seated) != list(range(len(self.entrants))):
            raise ValueError("A stage seats each of its entrants once.")

    @property
    def games(self) -> int:
        return self.design.matches * self.design.match_games

    @property
    def ties(self) -> list[list[int]]:
        ties = self.design.ties if isinstance(self.design, Ties) else []
        return [[self.entrants[at] for at in tie] for tie in ties]

    def part(self, outcomes: Iterable[Outcome]) -> Part:
        """Prepare a round-robin's games for the fit."""
        assert isinstance(self.design, RoundRobin)
        every_neighbour = self.design.laps * self.design.tables_per_bot >= len(self.entrants) - 1
        return Part(
            self.entrants, outcomes if every_neighbour else by_table(outcomes, any_order=True)
        )


class Staging(Struct, frozen=True, kw_only=True):
    """All that decides a tournament's stages, but for the results. It is stored as JSON."""

    table_size: int
    match_games: int
    sizes: tuple[int, ...]  # of the round-robins, from the first
    auto: bool = False  # The results then decide the later sizes, and may end it early.
    budget: int  # games, for the round-robins
    bracket: int = 0  # So many bots go into a bracket.
    tie_games: int = 0

    @classmethod
    def within_budget(
        cls,
        bots: int,
        seats: int,
        games: int,
        cuts: Sequence[int] | Literal["auto"],
        *,
        ends_in_bracket: bool = False,
        match_games: int | None = None,
        tie_games: int | None = None,
    ) -> Self:
        """Plan stages in which the bots play `games` on average, or more if that is too few."""
        if cuts == "auto":
            plan = partial(
                cls.within_budget,
                *(bots, seats, games),
                ends_in_bracket=ends_in_bracket,
                match_games=match_games,
                tie_games=tie_games,
            )
            plans = [plan(cuts=one) for one in _halvings(bots, seats, ends_in_bracket)]
            chosen = next((one for one in plans if one.games_per_bot <= games), plans[-1])
            return replace(chosen, auto=not ends_in_bracket)
        sizes = [bots, *cuts]
        bracket = sizes.pop() if ends_in_bracket else 0
        tie_seats = sum(knockout.contested_ties(bracket, seats)) if bracket else 0
        each_tie = (tie_games or bots * games // 2 // tie_seats) if bracket else 0
        first_share = (bots * games - tie_seats * each_tie) // len(sizes) // bots
        length = match_games or _length(bots, seats, games, first_share)
        if bracket and not tie_games:
            each_tie = max(each_tie // (seats * length), 1) * seats * length
        only_ties = cls(
            table_size=seats,
            match_games=length,
            sizes=tuple(sizes),
            budget=0,
            bracket=bracket,
            tie_games=each_tie,
        )
        least = length * (bots * table_step(bots, seats) + _matches_kept_for(sizes[1:], seats))
        return replace(only_ties, budget=max((bots * games - only_ties._seated) // seats, least))

    @classmethod
    def seeded_bracket(cls, seeding: RoundRobin, tie_games: int) -> Self:
        """Plan a bracket of everyone, after that round-robin."""
        return cls(
            table_size=seeding.table_size,
            match_games=seeding.match_games,
            sizes=(seeding.bots,),
            budget=seeding.matches * seeding.match_games,
            bracket=seeding.bots,
            tie_games=tie_games,
        )

    @property
    def most_games(self) -> int:
        """The most that it can take, though a disqualification may change the size of a tie."""
        longest = max(map(self._games_in_tie, range(2, self.table_size + 1)))
        return self.budget + len(self._contested) * longest

    @property
    def games_per_bot(self) -> int:
        """The most that the bots play, on average."""
        return ceil(self._seated / self.sizes[0])

    def first_design(self) -> RoundRobin:
        return self._design([], self.sizes[0])

    def first_stage(self) -> Stage:
        return Stage(self.first_design(), list(range(self.sizes[0])))

    def next_stage(self, played: Sequence[Stage], rows: Sequence[Ranked]) -> Stage | None:
        """Draw the stage after those round-robins from the table, unless the tournament is over."""
        order = [row.bot for row in rows]
        if len(played) < len(self.sizes) and len(order) >= self.table_size:
            if self.auto and rows[0].p_first >= STOP_AT:
                return None
            size = self._contenders(played, rows) if self.auto else self.sizes[len(played)]
            return Stage(self._design(played, len(order[:size])), order[:size])
        if not self.bracket or len(order) < 2:
            return None
        seeds = order[: self.bracket]
        return self._round(seeds, knockout.first_ties(len(seeds), self.table_size))

    def next_round(
        self, last: Stage, scores: Sequence[TieScore], ranked: Container[int]
    ) -> Stage | None:
        """Draw the bracket's next round, unless the last was the final."""
        assert isinstance(last.design, Ties)
        if last.design.is_final:
            return None
        through = [
            finishing_order(tie, score, ranked)[: last.design.through]
            for tie, score in zip(last.ties, scores, strict=True)
        ]
        going_on = {bot for tie in through for bot in tie}
        seeds = [bot for bot in last.entrants if bot in going_on]
        numbered = [[seeds.index(bot) for bot in tie] for tie in through]
        return self._round(seeds, knockout.next_ties(numbered, self.table_size))

    @property
    def _contested(self) -> list[int]:
        return knockout.contested_ties(self.bracket, self.table_size) if self.bracket else []

    @property
    def _seated(self) -> int:
        """Add up all the bots' games."""
        in_ties = sum(bots * self._games_in_tie(bots) for bots in self._contested)
        return self.budget * self.table_size + in_ties

    def _games_in_tie(self, bots: int) -> int:
        return knockout.games_in_tie(bots, self.tie_games, self.match_games)

    def _contenders(self, played: Sequence[Stage], rows: Sequence[Ranked]) -> int:
        """Count those who can still win, but keep to the planned size or the one after it.

        A deeper cut would leave too few opponents to show how a bot does against them all.
        """
        chances = [row.p_first for row in rows[: len(played[-1].entrants)]]
        enough = _KEPT_CHANCE * sum(chances)
        count = 1 + sum(total < enough for total in accumulate(chances))
        planned = self.sizes[len(played) : len(played) + 2]
        return min(max(count, planned[-1]), planned[0])

    def _design(self, played: Sequence[Stage], bots: int) -> RoundRobin:
        """Give a stage an even share of what is left, or less if the later ones need it."""
        seats, length = self.table_size, self.match_games
        left = self.budget - sum(stage.games for stage in played)
        later = self.sizes[len(played) + 1 :]
        most = left - length * _matches_kept_for(later, seats)
        return _within(bots, seats, length, min(left // (1 + len(later)), most))

    def _round(self, entrants: list[int], ties: list[list[int]]) -> Stage:
        return Stage(Ties(ties, self.table_size, self.match_games, self.tie_games), entrants)


def finishing_order(tie: Sequence[int], score: TieScore, ranked: Container[int]) -> list[int]:
    """Put a tie's bots in order. A disqualified one is struck out, and the others move up."""
    return [tie[at] for at in score.order() if tie[at] in ranked]


def reached(stages: Sequence[Stage]) -> dict[int, int]:
    """Give the last stage that each bot reached, from 1."""
    return {bot: number for number, stage in enumerate(stages, 1) for bot in stage.entrants}


def progress(stages: Sequence[Stage], scores: Sequence[TieScore] = ()) -> Mapping[int, float]:
    """Measure how far each bot got. `scores` are the last stage's, if it is over."""
    final = sum(not stage.is_extension for stage in stages)  # An extension takes nobody further.
    far: dict[int, float] = {bot: min(number, final) for bot, number in reached(stages).items()}
    last = stages[-1]
    if scores and isinstance(last.design, Ties) and last.design.is_final:
        for place, at in enumerate(scores[0].order(), 1):
            far[last.ties[0][at]] += 1 / place
    return far


def _halvings(bots: int, seats: int, to_a_bracket: bool) -> Iterator[list[int]]:
    """Give cuts that about halve the field each time, and then ever fewer, for smaller budgets."""
    last = min(bots, max(_AUTO_BRACKET, seats) if to_a_bracket else seats)
    fewest = int(to_a_bracket)
    most = max(ceil(log2(bots / last)), fewest or _FEWEST_STAGES - 1)
    for cuts in range(most, fewest - 1, -1):
        yield [round(bots * (last / bots) ** (cut / cuts)) for cut in range(1, cuts + 1)]


def _length(bots: int, seats: int, games: int, first_share: int) -> int:
    """Choose a match's length: a round-robin's, unless the first stage then has too few tables."""
    tables = round_up(_GOOD_TABLES, table_step(bots, seats))
    usual = RoundRobin.sized(bots, seats, games).match_games
    return max(min(usual, first_share // (tables * seats)), 1)


def _within(bots: int, seats: int, length: int, games: int) -> RoundRobin:
    """Find a round-robin of nearly so many games and no more, or else the smallest one."""
    every, step = comb(bots - 1, seats - 1), table_step(bots, seats)
    tables = max(games // (bots * length), step)
    laps = ceil(tables / every)
    sampled = tables // laps // step * step  # tables in each lap
    if tables // every * every >= min(_FULL_LAPS * tables, laps * sampled):
        return RoundRobin(bots, seats, length, tables // every, every, mixed=True)
    return RoundRobin(bots, seats, length, laps, sampled, mixed=True)


def _matches_kept_for(sizes: Iterable[int], seats: int) -> int:
    """Count the fewest matches that later stages need. One that turns out smaller may need more."""
    return sum(
        max(bots * table_step(bots, seats) for bots in range(seats, size + 1)[-seats:])
        for size in sizes
    )
