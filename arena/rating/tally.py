"""Each bot's running score."""

from collections.abc import Container, Iterable, Iterator, Set

from msgspec import Struct

from arena.rating.systems import KNOWN, PRIOR, SYSTEMS


class Outcome(Struct, frozen=True, gc=False):
    """What the ratings need of one game. Bots are numbered as in the schedule."""

    seating: tuple[int, ...]
    places: tuple[int, ...]
    forfeits: tuple[int, ...] = ()  # seats
    deal_set: int = 0
    game: int = 0  # with `deal_set`, it names the deal


def by_table(outcomes: Iterable[Outcome]) -> Iterator[Outcome]:
    """The games with each table, in all its rotations, as one deal.

    Neighbours matter so much that where tables are only a sample, the luck of the draw outweighs
    that of the dice.
    """
    tables: dict[tuple[int, ...], int] = {}
    for outcome in outcomes:
        seating = outcome.seating
        first = seating.index(min(seating))
        table = tables.setdefault(seating[first:] + seating[:first], len(tables))
        yield Outcome(seating, outcome.places, outcome.forfeits, table)


class Tally(Struct, frozen=True, gc=False):
    mu: float = PRIOR[0]
    sigma: float = PRIOR[1]
    games: int = 0
    wins: int = 0
    faults: int = 0

    @property
    def rating(self) -> float:
        """A skill that the bot almost surely has."""
        return self.mu - 3 * self.sigma


def add_games(
    tallies: Iterable[Tally],
    outcomes: Iterable[Outcome],
    disqualified: Set[int] = frozenset(),
    system: str = "trueskill",
    fixed: Container[int] = (),
) -> list[Tally]:
    """The tallies after these games. The order of the games matters; how they are split doesn't.

    The `fixed` bots keep one known skill, so that no game of theirs affects another's rating.
    """
    rate = SYSTEMS[system]
    tallies = list(tallies)
    for outcome in outcomes:
        if not disqualified.isdisjoint(outcome.seating):
            continue
        before = [tallies[bot] for bot in outcome.seating]
        skills = rate(
            [
                KNOWN if bot in fixed else (tallies[bot].mu, tallies[bot].sigma)
                for bot in outcome.seating
            ],
            outcome.places,
        )
        for seat, (bot, tally) in enumerate(zip(outcome.seating, before, strict=True)):
            tallies[bot] = Tally(
                *skills[seat],
                games=tally.games + 1,
                wins=tally.wins + (outcome.places[seat] == 1),
                faults=tally.faults + (seat in outcome.forfeits),
            )
    return tallies
