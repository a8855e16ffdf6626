"""The course of a tournament in stages, as readers see it. The fields of these are public."""

from collections.abc import Container, Mapping, Sequence
from math import ceil, log

from msgspec import Struct

from arena.errors import NotFoundError
from arena.formats import stages
from arena.formats.knockout import Ties, TieScore
from arena.store import entrants, games, matches
from arena.store.competitions import Competition, StagePlan
from arena.store.database import Transaction
from arena.store.summaries import Summary

LISTED_GAMES = 1000
_ROUNDS = ("Final", "Semi-finals", "Quarter-finals")


class TieSide(Struct, frozen=True, kw_only=True):
    name: str
    seed: int
    points: int
    wins: int
    through: bool  # It went through, or won the final. False until the tie is decided.
    disqualified: bool  # now, or when the next round was drawn


class TieLine(Struct, frozen=True, kw_only=True):
    bots: list[TieSide]  # best first
    bye: bool
    decided: bool
    level: bool  # Points did not part the last to go through from the first to go out.
    close: bool  # The gap between those two is one that luck could have made.
    played_games: int
    planned_games: int
    first_game: int | None  # Its games' ids run on from this one.

    @property
    def last_game(self) -> int | None:
        return self.first_game and self.first_game + self.planned_games - 1

    @property
    def remark(self) -> str | None:
        if self.level:
            return "level on points"
        return "too close to be sure" if self.close else None


class StageLine(Struct, frozen=True, kw_only=True):
    number: int
    name: str
    bots: list[str]  # as the table stood when it was drawn
    played_games: int
    planned_games: int
    ties: list[TieLine]  # Each run of `feeders` of them leads to one tie of the next stage.
    feeders: int  # 0 in a round-robin


class TieGame(Struct, frozen=True):
    id: int
    order: list[str]  # in which the bots finished


def stage_lines(
    tournament: Competition, summary: Summary, names: Mapping[int, str]
) -> list[StageLine]:
    """Describe the stages that have been drawn."""
    lines = []
    seeds: dict[int, int] = {}
    for number, plan in enumerate(tournament.stages, 1):
        stage, ties, feeders = plan.stage, [], 0
        if isinstance(stage.design, Ties):
            seeds = seeds or {bot: at for at, bot in enumerate(stage.entrants, 1)}
            feeders = stage.design.feeders
            # Who went through is history, which a later disqualification does not rewrite.
            later = tournament.stages[number:]
            out = later[0].disqualified if later else summary.disqualified
            sides = _Sides(names, seeds, names.keys() - out, {*out, *summary.disqualified})
            ties = _tie_lines(plan, summary.ties[number], sides)
        line = StageLine(
            number=number,
            name=_name(plan, len(names)),
            bots=[names[bot] for bot in stage.entrants],
            played_games=summary.stage_games[number - 1],
            planned_games=stage.games,
            ties=ties,
            feeders=feeders,
        )
        lines.append(line)
    return lines


def progress(tournament: Competition, summary: Summary) -> Mapping[int, float]:
    """Measure how far each entrant got, which comes before strength in the order."""
    drawn = [plan.stage for plan in tournament.stages]
    scores = summary.ties.get(len(drawn), []) if tournament.complete else []
    return stages.progress(drawn, scores) if drawn else {}


def decided_by(tournament: Competition, summary: Summary) -> str | None:
    """Say what decides the order of the table."""
    staging = tournament.setup.staging
    if not staging:
        return None
    words = [
        "Bots rank by the stage that they reached, then by their places in the final, and "
        "otherwise by strength over all their games."
        if staging.bracket
        else "Bots rank by the stage that they reached, and then by strength. The finalists' "
        "order rests on their games in every stage, not on the last alone."
    ]
    drawn = sum(not plan.stage.is_extension for plan in tournament.stages)
    if tournament.complete and drawn < len(staging.sizes) + bool(staging.bracket):
        too_few = staging.sizes[0] - len(summary.disqualified) < staging.table_size
        why = "too few bots were left" if too_few or not staging.auto else "first place was clear"
        words.append(f"It ended after stage {drawn}, because {why}.")
    if summary.disqualified or any(plan.disqualified for plan in tournament.stages):
        words.append(
            "A disqualification undoes no cut or round: the bot is struck out, and those behind "
            "it move up."
        )
    return " ".join(words)


def tie_games(tx: Transaction, tournament: Competition, stage: int, tie: int) -> list[TieGame]:
    """List a tie's games, or its first thousand. Stages and their ties count from 1."""
    plans = tournament.stages[stage - 1 : stage]
    design = plans[0].stage.design if plans else None
    if not isinstance(design, Ties) or tie > len(design.ties):
        raise NotFoundError(f"Stage {stage} of {tournament.label} has no tie {tie}.")
    numbers = list(design.matches_by_tie())[tie - 1][: ceil(LISTED_GAMES / design.match_games)]
    found = matches.numbered(tx, tournament, (plans[0].matches_before + at for at in numbers))
    bots = entrants.of(tx, tournament, plans[0].stage.ties[tie - 1])
    return [
        TieGame(
            match.first_game + one.game,
            [
                bots[bot].version.name
                for _, bot in sorted(zip(one.places, one.seating, strict=True))
            ],
        )
        for match, outcomes in games.outcomes(tx, found)
        for one in outcomes
    ][:LISTED_GAMES]


class _Sides(Struct, frozen=True):
    names: Mapping[int, str]
    seeds: Mapping[int, int]
    eligible: Container[int]  # to go through
    disqualified: Container[int]


def _tie_lines(plan: StagePlan, scores: Sequence[TieScore], sides: _Sides) -> list[TieLine]:
    design = plan.stage.design
    assert isinstance(design, Ties)
    lines = []
    for tie, score, numbers in zip(plan.stage.ties, scores, design.matches_by_tie(), strict=True):
        planned = len(numbers) * design.match_games
        decided = score.games == planned
        order = [tie.index(bot) for bot in stages.finishing_order(tie, score, sides.eligible)]
        through = order[: design.through] if decided else []
        edge = order[design.through - 1 : design.through + 1] if decided else []
        first_game = plan.first_game + (numbers.start - 1) * design.match_games
        bots = [
            TieSide(
                name=sides.names[tie[at]],
                seed=sides.seeds[tie[at]],
                points=score.points[at],
                wins=score.wins[at],
                through=at in through,
                disqualified=tie[at] in sides.disqualified,
            )
            for at in (*order, *(at for at in score.order() if at not in order))
        ]
        line = TieLine(
            bots=bots,
            bye=not planned,
            decided=decided,
            level=len(edge) == 2 and score.points[edge[0]] == score.points[edge[1]],
            close=len(edge) == 2 and not score.clear[edge[0]][edge[1]],
            played_games=score.games,
            planned_games=planned,
            first_game=first_game if planned else None,
        )
        lines.append(line)
    return lines


def _name(plan: StagePlan, field: int) -> str:
    design = plan.stage.design
    if not isinstance(design, Ties):
        name = "Everyone" if design.bots == field else f"Top {design.bots}"
        return "Extension" if plan.stage.is_extension else name
    rounds_left = round(log(len(design.ties), design.feeders))
    if rounds_left < len(_ROUNDS):
        return _ROUNDS[rounds_left]
    return f"Last {len(plan.stage.entrants)}"
