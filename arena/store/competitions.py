"""Competitions: the tournaments, and a ladder for each season."""

from collections.abc import Iterable
from typing import Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace
from sqlalchemy import Row, Select, func, insert, select, update

from arena import __version__, seeds
from arena.errors import Remedy, UsageError
from arena.formats.fixed_opponents import FixedOpponents
from arena.formats.knockout import Ties
from arena.formats.round_robin import RoundRobin
from arena.formats.stages import METHOD, Stage, Staging
from arena.perudo.rules import Rules
from arena.rating.estimate import Score
from arena.referee.faults import Limits
from arena.store import owners, public
from arena.store.database import Transaction
from arena.store.schema import competitions, matches
from arena.store.values import DamagedError, now, split

Design = RoundRobin | FixedOpponents | Ties

_OTHER = competitions.alias()
_SEASON = (
    select(func.count())
    .where(competitions.c.number.is_(None), _OTHER.c.number.is_(None))
    .where(_OTHER.c.id <= competitions.c.id)
    .scalar_subquery()
    .label("season")
)


class Setup(Struct, frozen=True, kw_only=True):
    """How a competition is played. It is stored as JSON, so a new field needs a default."""

    rules: Rules
    limits: Limits
    table_size: int  # 0 on a ladder that was given none
    match_games: int = 0  # 0 on a ladder, where it may change
    duplicate_deals: bool = False
    rating: str = "trueskill"
    score: Score = "places"
    against: int = 0  # So many entrants are fixed opponents and have no rank.
    joined: int = 0  # So many came in late. Only they are numbered after the fixed opponents.
    sampled: bool = False  # Some combinations of bots play more than others.
    package_versions: dict[str, str] = {}  # of `limits.packages`; on a ladder, the latest
    offered_modules: tuple[str, ...] = ()  # all that packages have ever given a ladder's bots
    staging: Staging | None = None


class Plan(Struct, frozen=True, kw_only=True):
    """All that decides, with the seed, a tournament's matches, or a stage's or an extension's."""

    design: Design | None  # Late entrants need none, since their matches are stored at once.
    entrants: list[int]  # by their numbers in the design
    matches_before: int
    deal_sets_before: int
    first_game: int
    replaced: list[int] = []  # the versions that made way for late entrants


class StagePlan(Struct, frozen=True, kw_only=True):
    """A stage, with what it takes to draw it again as a check."""

    stage: Stage
    matches_before: int
    first_game: int
    disqualified: list[int]  # when it was drawn
    method: int = METHOD

    @property
    def matches(self) -> range:
        first = self.matches_before + 1
        return range(first, first + self.stage.design.matches)


class Origin(Struct, frozen=True):
    """The competition that a figure or a game is from. Its fields are public."""

    title: str
    tournament: int | None
    season: int | None  # if it is a ladder


class Competition(Struct, frozen=True):
    id: int
    number: int | None  # A ladder has none.
    name: str | None
    setup: Setup
    seed: str
    seed_hash: str
    sandboxed: bool
    started_at: str
    matches: int
    games: int
    played_games: int
    rated_matches: int
    cancelled: bool
    dropped_games: int
    plan: Plan | None  # the latest
    stages: list[StagePlan]
    held: bool  # The public sees nothing of it.
    season: int  # A ladder's place among the ladders, from 1. A tournament's is 0.
    current: bool  # It is the ladder that takes in new versions.
    # It stands for one batch of an older ladder, which is read as a tournament of its own.
    is_batch: bool = False

    def __post_init__(self) -> None:
        field = self.setup.staging.sizes[0] if self.setup.staging and self.matches else 0
        if {bot for one in self.stages for bot in one.stage.entrants} != set(range(field)):
            raise ValueError("The stages are not those of its field.")

    @property
    def is_ladder(self) -> bool:
        return self.number is None

    @property
    def label(self) -> str:
        if self.is_ladder:
            return "the ladder" if self.current else f"season {self.season}"
        return f"tournament {self.number}"

    @property
    def title(self) -> str:
        return self.label.capitalize() + (f" ({self.name})" if self.name else "")

    @property
    def origin(self) -> Origin:
        return Origin(self.title, self.number, self.season if self.is_ladder else None)

    @property
    def complete(self) -> bool:
        return not self.is_ladder and self.played_games == self.games

    @property
    def is_being_extended(self) -> bool:
        if self.stages:
            return self.stages[-1].stage.is_extension
        return bool(self.plan and self.plan.matches_before)

    @property
    def is_being_joined(self) -> bool:
        return bool(self.plan and not self.plan.design and not self.complete)

    def stage_of(self, match: int) -> int:
        """Give the number of the stage that a match belongs to, from 1."""
        return sum(one.matches_before < match for one in self.stages) or 1

    def awaits(self, match: int) -> bool:
        """Say whether a match with this number is still to be played, if it hasn't been."""
        over = self.is_ladder or self.complete or self.cancelled
        return not over and match > (self.plan.matches_before if self.plan else 0)

    def gave_up(self, earlier: "Competition") -> bool:
        """Say whether the matches that it awaited in an earlier state have been cancelled since."""
        return self.cancelled or self.dropped_games > earlier.dropped_games

    @property
    def public_seed(self) -> str | None:
        """The seed gives away every deal, so nothing shows it while games remain."""
        return self.seed if self.complete else None


def by_id(tx: Transaction, competition_id: int) -> Competition:
    return _read(tx, select(competitions).where(competitions.c.id == competition_id))[0]


def with_ids(tx: Transaction, ids: Iterable[int]) -> list[Competition]:
    return _read(tx, select(competitions).where(competitions.c.id.in_(ids)))


def tournament(tx: Transaction, number: int) -> Competition:
    if found := _read(tx, select(competitions).where(competitions.c.number == number)):
        return found[0]
    rows = tx.execute(select(matches).where(matches.c.batch == number)).all()
    if not rows:
        raise UsageError(f"There is no tournament {number}", Remedy.LIST_TOURNAMENTS)
    ladder, first = by_id(tx, rows[0].competition_id), rows[0]
    return replace(
        ladder,
        number=number,
        name="Ladder",
        setup=replace(ladder.setup, table_size=len(split(first.seating))),
        seed=first.seed,
        seed_hash=seeds.seed_hash(first.seed),
        matches=len(rows),
        games=sum(row.games for row in rows),
        played_games=sum(row.games for row in rows if row.played),
        rated_matches=0,
        is_batch=True,
    )


def tournaments(tx: Transaction) -> list[Competition]:
    """List the tournaments, oldest first."""
    query = select(competitions).where(competitions.c.number.is_not(None))
    return _read(tx, query.order_by(competitions.c.number))


def ladders(tx: Transaction) -> list[Competition]:
    """List the ladders, oldest first."""
    query = select(competitions).where(competitions.c.number.is_(None))
    return _read(tx, query.order_by(competitions.c.id))


def is_contest(tx: Transaction) -> bool:
    """Say whether there is a ladder or an owner. If so, a new tournament is a final."""
    return bool(current_ladder(tx) or owners.every(tx))


def current_ladder(tx: Transaction) -> Competition | None:
    return next(iter(_read(tx, select(competitions).where(competitions.c.current))), None)


def add_tournament(
    tx: Transaction, name: str | None, setup: Setup, seed: str, sandboxed: bool, held: bool
) -> Competition:
    """Add a tournament with no entrants and no matches."""
    numbers = (competitions.c.number, matches.c.batch)
    number = max(tx.scalar(select(func.max(column))) or 0 for column in numbers) + 1
    secret = {"seed": seed, "seed_hash": seeds.seed_hash(seed), "held": held}
    return by_id(tx, _add(tx, setup, number=number, name=name, sandboxed=sandboxed, **secret))


def choose_ladder(tx: Transaction, setup: Setup, season: str | None) -> Competition:
    """Make the ladder with this setup and name the current one, adding it if there is none.

    Games under other rules never mix. Another `score` only ranks the same games in another way,
    and other packages only change which bots can enter.
    """
    named = (one for one in ladders(tx) if one.name == season)
    same = next((one for one in named if _essence(one.setup) == _essence(setup)), None)
    if same:
        offered = {*same.setup.offered_modules, *setup.offered_modules}
        setup = replace(setup, offered_modules=tuple(sorted(offered)))
    chosen = (
        same.id if same else _add(tx, setup, name=season, seed="", seed_hash="", sandboxed=True)
    )
    tx.execute(update(competitions).values(current=competitions.c.id == chosen))
    _update(tx, chosen, setup=_json(setup))
    return by_id(tx, chosen)


def add_plan(
    tx: Transaction, competition: Competition, design: Design, entrants: list[int], deal_sets: int
) -> Competition:
    """Add a design's matches after the present ones, which use so many `deal_sets`."""
    first_game = reserve(tx, competition.id, design.matches, design.matches * design.match_games)
    _set_plan(tx, competition, design, entrants, deal_sets, first_game)
    return by_id(tx, competition.id)


def add_late_entrants(tx: Transaction, competition: Competition, plan: Plan, new: int) -> None:
    """Note that the plan's entrants are joining, of which so many are `new` to the tournament."""
    setup = replace(competition.setup, joined=competition.setup.joined + new)
    _update(tx, competition.id, plan=_json(plan), setup=_json(setup))


def add_stage(
    tx: Transaction,
    competition: Competition,
    stage: Stage,
    deal_sets: int,
    disqualified: Iterable[int],
) -> Competition:
    """Add a stage's matches after the present ones.

    The first stage counts in the most games that all of them may take. So the tournament is
    unfinished between stages, and no game's id depends on what else is played meanwhile.
    """
    assert competition.setup.staging
    if competition.stages and not stage.is_extension:
        reserve(tx, competition.id, stage.design.matches, 0)
        first_game = competition.stages[-1].first_game + competition.stages[-1].stage.games
    else:
        games = stage.games if stage.is_extension else competition.setup.staging.most_games
        first_game = reserve(tx, competition.id, stage.design.matches, games)
    added = StagePlan(
        stage=stage,
        matches_before=competition.matches,
        first_game=first_game,
        disqualified=sorted(disqualified),
    )
    _set_plan(tx, competition, stage.design, stage.entrants, deal_sets, first_game)
    _update(tx, competition.id, stages=_json([*competition.stages, added]))
    return by_id(tx, competition.id)


def reserve(tx: Transaction, competition_id: int, more_matches: int, more_games: int) -> int:
    """Count further matches in, and give the first of their games' ids."""
    counts = competitions.c
    first_game = int(tx.scalar(select(func.sum(counts.games + counts.dropped_games))) or 0) + 1
    _update(
        tx, competition_id, matches=counts.matches + more_matches, games=counts.games + more_games
    )
    return first_game


def count_played(tx: Transaction, competition_id: int, games: int, sandboxed: bool) -> None:
    unconfined = {} if sandboxed else {"sandboxed": False}
    _update(tx, competition_id, played_games=competitions.c.played_games + games, **unconfined)


def set_rated_matches(tx: Transaction, competition_id: int, through: int) -> None:
    _update(tx, competition_id, rated_matches=through)


def cancel(tx: Transaction, competition_id: int) -> None:
    _update(tx, competition_id, cancelled=True)


def publish(tx: Transaction, competition_id: int) -> None:
    _update(tx, competition_id, held=False)


def end_early(tx: Transaction, competition: Competition, last_match: int) -> None:
    """End a tournament with the games that it has. `last_match` is the last that has a row."""
    dropped = competition.dropped_games + competition.games - competition.played_games
    counts = {"matches": last_match, "games": competition.played_games, "dropped_games": dropped}
    _update(tx, competition.id, plan=None, **counts)


def forget_last_stage(tx: Transaction, competition: Competition) -> None:
    _update(tx, competition.id, stages=_json(competition.stages[:-1]))


def _set_plan(
    tx: Transaction,
    competition: Competition,
    design: Design,
    entrants: list[int],
    deal_sets: int,
    first_game: int,
) -> None:
    plan = Plan(
        design=design,
        entrants=entrants,
        matches_before=competition.matches,
        deal_sets_before=deal_sets,
        first_game=first_game,
    )
    setup = replace(competition.setup, sampled=competition.setup.sampled or design.sampled)
    _update(tx, competition.id, plan=_json(plan), setup=_json(setup))


def _essence(setup: Setup) -> Setup:
    """Leave out what may change without making a ladder another one."""
    limits = replace(setup.limits, packages=())
    return replace(setup, limits=limits, score="places", package_versions={}, offered_modules=())


def _add(tx: Transaction, setup: Setup, **values: object) -> int:
    new_id: int = (tx.scalar(select(func.max(competitions.c.id))) or 0) + 1
    counts = dict.fromkeys(("matches", "games", "played_games", "rated_matches"), 0)
    facts = {"setup": _json(setup), "arena_version": __version__, "started_at": now()}
    tx.execute(insert(competitions).values(id=new_id, **facts, **counts, **values))
    return new_id


def _update(tx: Transaction, competition_id: int, **values: object) -> None:
    tx.execute(update(competitions).where(competitions.c.id == competition_id).values(**values))


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()


def _read(tx: Transaction, query: Select[*tuple[Any, ...]]) -> list[Competition]:
    query = query.add_columns(_SEASON)
    return list(map(_from_row, tx.execute(query.where(public.visible(tx, competitions.c.id)))))


def _from_row(row: Row[*tuple[Any, ...]]) -> Competition:
    try:
        columns = {str(name): value for name, value in row._asdict().items()}
        for name in ("setup", "plan", "stages"):
            columns[name] = msgspec.json.decode(columns[name] or "null")
        return msgspec.convert(columns, Competition)
    except (msgspec.DecodeError, ValueError, TypeError):
        raise DamagedError(f"Tournament {row.number}" if row.number else "The ladder") from None
