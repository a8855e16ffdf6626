"""A competition's leaderboard. The fields of its standings and its head-to-head are public."""

from collections.abc import Container
from math import ceil, floor, log10

from msgspec import Struct
from msgspec.structs import asdict, replace

from arena import text
from arena.formats.stages import reached
from arena.perudo.options import describe_rules
from arena.rating.estimate import PROVISIONAL_GAMES, SETTLED, Ranked
from arena.rating.tally import Tally
from arena.results import course, ratings
from arena.results.course import StageLine
from arena.store import bots, entrants, owners, public
from arena.store.bots import Version
from arena.store.competitions import Competition, Origin
from arena.store.database import Transaction

_LEAST_FACTOR = 1.25


class Standing(Struct, frozen=True, kw_only=True):
    """One row. A new field goes last, since these are the CSV's columns too."""

    rank: int
    name: str
    version: int
    rating: float
    mu: float
    sigma: float
    games: int
    wins: int
    faults: int
    win_rate_low: float
    win_rate_high: float
    rank_low: int
    rank_high: int
    p_first: float
    strength: float | None
    strength_low: float | None
    strength_high: float | None
    mean_place: float | None
    provisional: bool
    stage: int  # the last that it reached, which is 1 if there is only one

    @property
    def ranks(self) -> str:
        low, high = self.rank_low, self.rank_high
        return str(low) if low == high else f"{low}-{high}"


class FirstPlace(Struct, frozen=True):
    settled: bool
    contenders: list[str]
    more_games: int | None  # for each bot; None if it is settled, or no number is likely to do

    def sentence(self, with_outlook: bool = True) -> str | None:
        if self.settled or not self.contenders:
            return None
        close = f"First place is too close to call between {text.listed(self.contenders)}."
        if not with_outlook:
            return close
        if self.more_games:
            return f"{close} About {self.more_games:,} more games each might settle it."
        return f"{close} The best of them may be equally strong."


class SetAside(Struct, frozen=True):
    name: str
    reason: str


class Standings(Struct, frozen=True, kw_only=True):
    """All of `arena ratings --format json`."""

    tournament: int | None  # None for the ladder
    complete: bool
    played_games: int
    planned_games: int
    sandboxed: bool
    seed_hash: str | None
    seed: str | None
    disqualified: list[str]
    rating_system: str
    against: list[str]
    first_place: FirstPlace
    bots: list[Standing]
    score: str
    cancelled: bool
    void_games: int
    set_aside: list[SetAside]
    knockout: bool
    stages: list[StageLine]
    decided_by: str | None
    winner: str | None  # of the bracket, once it is over
    held: bool
    origin: Origin

    @property
    def partial(self) -> bool:
        return self.played_games < self.planned_games

    @property
    def tie_rule(self) -> str:
        if self.score == "wins":
            return "A bot gets a point for each win. If points are level, the better seed is ahead."
        return (
            "A bot gets a point for each opponent that it outlasts. If points are level, the bot "
            "with more wins is ahead, and then the better seed."
        )

    def verdict(self) -> str | None:
        """Say how sure first place is. A bracket's winner may not be the strongest."""
        if not (self.knockout and self.complete):
            return self.first_place.sentence(with_outlook=not self.stages)
        known_as = ((row, (row.name, f"{row.name}@{row.version}")) for row in self.bots)
        row = next((row for row, names in known_as if self.winner in names), None)
        if row is None:
            return "Disqualifications have left the bracket with no winner."
        chance = f" Its chance of being the strongest is {text.chance(row.p_first)}."
        return f"{self.winner} won the bracket." + chance * (row.strength is not None)


class HeadToHead(Struct, frozen=True):
    bots: list[str]
    ahead: list[list[int]]  # the games in which the row's bot finished ahead of the column's
    cycles: list[list[str]]

    def share(self, row: int, column: int) -> float | None:
        """Give the part of two bots' games together, if any, in which the row's was ahead."""
        won, lost = self.ahead[row][column], self.ahead[column][row]
        return won / (won + lost) if won + lost else None


class Leaderboard(Struct, frozen=True):
    competition: Competition
    standings: Standings
    head_to_head: HeadToHead

    @property
    def rules_and_seats(self) -> str:
        setup = self.competition.setup
        return describe_rules(setup.rules) + f", {setup.table_size} seats" * bool(setup.table_size)

    @property
    def labelled(self) -> list[tuple[str, Standing]]:
        """Give each row with what a bracket calls it, which no two rows share."""
        return list(zip(self.head_to_head.bots, self.standings.bots, strict=True))

    def rows_of(self, owner: str | None) -> list[tuple[str, Standing]]:
        if owner is None:
            return []
        return [(label, row) for label, row in self.labelled if owners.name_stem(row.name) == owner]


def leaderboard(
    tx: Transaction,
    competition: Competition,
    may_lag: bool = False,
    among: Container[tuple[str, int]] | None = None,
) -> Leaderboard:
    """Rank all who compete, or only those whose names and versions are `among` these."""
    from arena.rating.ranking import rank  # NumPy is slow to import.

    ranked = ratings.ranked(tx, competition)
    summary = ratings.summary_of(tx, competition, list(ranked), may_lag)
    progress = course.progress(competition, summary)
    if among is not None:
        ranked = {at: bot for at, bot in ranked.items() if (bot.name, bot.number) in among}
    ranking = rank(summary.estimate, list(ranked), progress)
    stage = reached([plan.stage for plan in competition.stages])
    rows = [
        _row(row, ranked[row.bot], summary.tallies.get(row.bot, Tally()), stage.get(row.bot, 1))
        for row in ranking.rows
    ]
    entered = entrants.of(tx, competition, ranked if competition.is_ladder else None)
    is_current = competition.is_ladder and competition.current
    aside = [one for one in entered.values() if is_current and one.set_aside]
    # A tournament's count is its progress, and a ladder's only says what its figures rest on.
    played = summary.played_games - summary.void_games * competition.is_ladder
    names = {number: one.version.name for number, one in entered.items()} | bots.labels(ranked)
    labelled = [
        replace(row, name=names[its.bot]) for row, its in zip(rows, ranking.rows, strict=True)
    ]
    stages, staging = course.stage_lines(competition, summary, names), competition.setup.staging
    final = stages[-1].ties if stages and competition.complete else []
    standings = Standings(
        tournament=competition.number,
        complete=competition.complete,
        played_games=played,
        planned_games=played if competition.is_ladder else competition.games,
        sandboxed=competition.sandboxed,
        seed_hash=competition.seed_hash or None,
        seed=None if competition.held and public.is_restricted(tx) else competition.public_seed,
        disqualified=_disqualified(tx, competition),
        rating_system=competition.setup.rating,
        against=[entered[number].version.name for number in entrants.fixed(tx, competition)],
        # More games against the same few finalists may never settle it, so no number is given.
        first_place=_first_place(labelled, None if staging else ranking.games_factor),
        bots=rows,
        score=summary.score,
        cancelled=competition.cancelled,
        void_games=summary.void_games,
        set_aside=[SetAside(one.version.name, str(one.set_aside)) for one in aside],
        knockout=bool(staging and staging.bracket),
        stages=stages,
        decided_by=course.decided_by(competition, summary),
        winner=next((side.name for tie in final for side in tie.bots if side.through), None),
        held=competition.held,
        origin=competition.origin,
    )
    cycles = [[names[bot] for bot in cycle] for cycle in ranking.cycles]
    in_order = [names[row.bot] for row in ranking.rows]
    return Leaderboard(competition, standings, HeadToHead(in_order, ranking.ahead, cycles))


def _disqualified(tx: Transaction, competition: Competition) -> list[str]:
    if competition.is_ladder and competition.current:
        return [name for name, bot in bots.by_name(tx).items() if bot.disqualified]
    names = (one.version.name for one in entrants.of(tx, competition).values() if one.disqualified)
    return sorted(set(names)) if competition.is_ladder else list(dict.fromkeys(names))


def _row(ranked: Ranked, bot: Version, tally: Tally, stage: int) -> Standing:
    figures = {name: value for name, value in asdict(ranked).items() if name != "bot"}
    return Standing(
        name=bot.name,
        version=bot.number,
        rating=tally.rating,
        provisional=tally.games < PROVISIONAL_GAMES,
        stage=stage,
        **asdict(tally),
        **figures,
    )


def _first_place(rows: list[Standing], games_factor: float | None) -> FirstPlace:
    if not rows or rows[0].p_first >= SETTLED:
        return FirstPlace(True, [row.name for row in rows[:1]], None)
    running = [row for row in rows if row.p_first]
    likeliest = sorted(running, key=lambda row: -row.p_first)[:2]
    close = [r.name for r in running if r in likeliest or r.rank == 1 or r.p_first > 1 - SETTLED]
    fewest = min((row.games for row in likeliest), default=0)
    more = games_factor and _round_up((max(games_factor, _LEAST_FACTOR) - 1) * fewest)
    return FirstPlace(False, close, int(more) if more else None)


def _round_up(games: float) -> int:
    """Round up to two figures, since it is a rough guess."""
    if games < 1:
        return ceil(games)
    step: int = 10 ** max(floor(log10(games)) - 1, 0)
    return ceil(games / step) * step
