"""What a file of games says, with no database behind it."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from msgspec import Struct
from msgspec.structs import replace

from arena.analysis.review.findings import Review
from arena.analysis.style import Stats, study
from arena.perudo.moves import ForfeitEnd
from arena.perudo.options import describe_rules
from arena.rating.estimate import Ranked
from arena.rating.tally import Outcome
from arena.records import GameRecord
from arena.results.profile import GameLine, in_turn, wins_and_losses
from arena.results.reviews import GLANCE_MOVES, GLANCE_WORST
from arena.store.competitions import Origin


class SavedBot(Struct, frozen=True):
    name: str
    ranked: Ranked
    style: Stats
    review: Review  # of its latest few games


class SavedGames:
    """Holds games whose ids differ, and names their bots so that a name means one version."""

    def __init__(self, title: str, records: Sequence[GameRecord]) -> None:
        self.origin = Origin(title, None, None)
        seated = {pair for one in records for pair in zip(one.bots, one.versions, strict=True)}
        versions = Counter(name for name, _ in seated)
        labels = {(name, at): name + f"@{at}" * (versions[name] > 1) for name, at in seated}
        self.games = [
            replace(
                record,
                bots=tuple(labels[pair] for pair in zip(record.bots, record.versions, strict=True)),
            )
            for record in records
        ]
        self.rules = [
            describe_rules(rules) for rules in dict.fromkeys(one.rules for one in records)
        ]
        self._by_bot: dict[str, list[GameRecord]] = defaultdict(list)  # the latest first
        for game in reversed(self.games):
            for name in set(game.bots):
                self._by_bot[name].append(game)

    def bots(self) -> list[SavedBot]:
        """Rank the bots by the leaderboard's model, fitted to every game."""
        from arena.analysis.review.summary import review  # NumPy is slow to import.
        from arena.rating.fit import fit
        from arena.rating.ranking import rank

        names = sorted(self._by_bot)
        numbers = {name: at for at, name in enumerate(names)}
        deals: dict[str, int] = {}
        outcomes = (
            Outcome(
                seating=tuple(numbers[name] for name in game.bots),
                places=game.places,
                forfeits=tuple(_forfeits(game)),
                deal_set=deals.setdefault(game.deal, len(deals)),
            )
            for game in self.games
        )
        found = []
        for row in rank(fit(outcomes, range(len(names))), range(len(names))).rows:
            name = names[row.bot]
            games = self._by_bot[name]
            glance = review(name, games, worst=GLANCE_WORST, enough_moves=GLANCE_MOVES)
            found.append(SavedBot(name, row, study(name, games), glance))
        return found

    def highlights(
        self, names: Sequence[str], most: int, taken: Iterable[int]
    ) -> dict[str, list[GameLine]]:
        """Pick games by bot, as `profile.highlights` does."""
        picks = {}
        for name in names:
            lines = [self._line(game, name) for game in self._by_bot[name]]
            picks[name] = wins_and_losses(lines, lambda line: line.place == 1)
        chosen = in_turn(([one.id for one in its] for its in picks.values()), most, taken)
        return {name: [one for one in lines if one.id in chosen] for name, lines in picks.items()}

    def _line(self, game: GameRecord, name: str) -> GameLine:
        seats = (seat for seat, seated in enumerate(game.bots) if seated == name)
        seat = min(seats, key=game.places.__getitem__)
        return GameLine(
            id=game.id,
            tournament=game.tournament,
            version=game.versions[seat],
            place=game.places[seat],
            fault=_forfeits(game).get(seat),
            opponents=[*game.bots[:seat], *game.bots[seat + 1 :]],
            void=False,
            origin=self.origin,
        )


def _forfeits(game: GameRecord) -> dict[int, str]:
    ends = (one.end for one in game.rounds)
    return {end.seat: end.fault for end in ends if isinstance(end, ForfeitEnd)}
