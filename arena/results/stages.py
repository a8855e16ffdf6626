"""Reads a tournament's games stage by stage, for its figures and for drawing its next stage."""

from collections.abc import Iterable, Iterator, Sequence, Set
from itertools import chain, takewhile

from arena import seeds
from arena.formats.knockout import Ties, TieScore, score_tie
from arena.formats.stages import Stage, progress
from arena.rating.estimate import Estimate, Part, Ranked
from arena.rating.tally import Outcome
from arena.store import games, matches
from arena.store.competitions import Competition
from arena.store.database import Transaction
from arena.store.matches import StoredMatch


class StagedGames:
    """The games of a tournament's stages, or of only the first `count`."""

    def __init__(self, tx: Transaction, tournament: Competition, count: int | None = None) -> None:
        self._tx = tx
        self._tournament = tournament
        self.stages = [plan.stage for plan in tournament.stages[:count]]

    def played_games(self) -> list[int]:
        numbers = range(1, len(self.stages) + 1)
        return [sum(match.games for match in self._played(number)) for number in numbers]

    def estimate(self, competing: Sequence[int], out: Set[int]) -> Estimate:
        from arena.rating.fit import fit  # NumPy is slow to import.

        every = chain.from_iterable(map(self._played, range(1, len(self.stages) + 1)))
        score = self._tournament.setup.score
        return fit(self._outcomes(every, out), competing, score=score, parts=self._parts(out))

    def scores(self, number: int) -> list[TieScore]:
        """Score a stage's ties, if it has any. A disqualification changes no score."""
        return [
            score_tie(tie, self._outcomes(played, frozenset()), self._tournament.setup.score)
            for tie, played in self._ties(number)
        ]

    def table(self, out: Set[int]) -> list[Ranked]:
        """Rank all but those entrants. Lots put any who are level in order, and not their names."""
        from arena.rating.ranking import rank  # NumPy is slow to import.

        competing = [bot for bot in self.stages[0].entrants if bot not in out]
        ranking = rank(self.estimate(competing, out), competing, progress(self.stages))
        lots = seeds.lots(self._tournament.seed, competing)
        return sorted(ranking.rows, key=lambda row: (row.rank, lots[row.bot]))

    def next_stage(self, out: Set[int]) -> Stage | None:
        """Draw the stage that follows these, once they are played, with those bots disqualified."""
        staging, last = self._tournament.setup.staging, self.stages[-1]
        assert staging
        if last.ties:
            return staging.next_round(last, self.scores(len(self.stages)), set(last.entrants) - out)
        return staging.next_stage(self.stages, self.table(out))

    def _parts(self, out: Set[int]) -> Iterator[Part]:
        for number, stage in enumerate(self.stages, 1):
            if not isinstance(stage.design, Ties):
                yield stage.part(self._outcomes(self._played(number), out))
            for tie, played in self._ties(number):
                yield Part(tie, self._outcomes(played, out), is_tie=True)

    def _ties(self, number: int) -> Iterator[tuple[list[int], list[StoredMatch]]]:
        plan = self._tournament.stages[number - 1]
        if isinstance(design := plan.stage.design, Ties):
            played = {match.number - plan.matches_before: match for match in self._played(number)}
            for tie, its in zip(plan.stage.ties, design.matches_by_tie(), strict=True):
                yield tie, [played[match] for match in its if match in played]

    def _played(self, number: int) -> Iterator[StoredMatch]:
        tournament = self._tournament
        after = tournament.stages[number - 1].matches_before
        later = matches.every(self._tx, tournament, after, played=True)
        return takewhile(lambda match: tournament.stage_of(match.number) == number, later)

    def _outcomes(self, played: Iterable[StoredMatch], out: Set[int]) -> Iterator[Outcome]:
        counted = (match for match in played if out.isdisjoint(match.seating))
        return (one for _, found in games.outcomes(self._tx, counted) for one in found)
