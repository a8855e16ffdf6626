"""Each bot's running score."""

from collections.abc import Container, Iterable, Iterator, Mapping

from msgspec import Struct

from arena.rating.systems import KNOWN, PRIOR, SYSTEMS


class Outcome(Struct, frozen=True, gc=False):
    """What the ratings need of one game. Bots are numbered as in the schedule."""

    seating: tuple[int, ...]
    places: tuple[int, ...]
    forfeits: tuple[int, ...] = ()  # seats
    deal_set: int = 0
    game: int = 0  # with `deal_set`, it names the deal


def by_table(outcomes: Iterable[Outcome], any_order: bool = False) -> Iterator[Outcome]:
    """Mark all the games of one table, in all its rotations or in `any_order`, as one deal.

    Neighbours matter so much that where tables are only a sample, the luck of the draw outweighs
    that of the dice.
    """
    tables: dict[tuple[int, ...], int] = {}
    for outcome in outcomes:
        seating = outcome.seating
        first = seating.index(min(seating))
        key = tuple(sorted(seating)) if any_order else seating[first:] + seating[:first]
        table = tables.setdefault(key, len(tables))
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
    tallies: Mapping[int, Tally],
    outcomes: Iterable[Outcome],
    system: str = "trueskill",
    fixed: Container[int] = (),
) -> dict[int, Tally]:
    """Give the new tally of each bot that sat in these games. A bot not in `tallies` is new.

    The order of the games matters; how they are split between calls doesn't. The `fixed` bots keep
    one known skill, so that no game of theirs affects another's rating.
    """
    rate = SYSTEMS[system]
    after: dict[int, Tally] = {}
    for outcome in outcomes:
        before = {bot: after.get(bot) or tallies.get(bot, Tally()) for bot in outcome.seating}
        skills = [KNOWN if bot in fixed else (one.mu, one.sigma) for bot, one in before.items()]
        rated = rate(skills, outcome.places)
        for seat, (bot, tally) in enumerate(before.items()):
            after[bot] = Tally(
                mu=rated[seat][0],
                sigma=rated[seat][1],
                games=tally.games + 1,
                wins=tally.wins + (outcome.places[seat] == 1),
                faults=tally.faults + (seat in outcome.forfeits),
            )
    return after
