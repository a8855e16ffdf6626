"""Each competition's latest figures. They take every game to work out, so they are kept."""

import msgspec
from msgspec import Struct
from sqlalchemy import delete, insert, select

from arena.formats.knockout import TieScore
from arena.rating.estimate import METHOD, Estimate
from arena.rating.tally import Tally
from arena.store.competitions import Competition
from arena.store.database import Transaction
from arena.store.schema import summaries
from arena.store.values import DamagedError


class Summary(Struct, frozen=True):
    """All that a leaderboard shows of the games, from one moment."""

    made_at: float
    played_games: int
    void_games: int  # among those
    score: str
    disqualified: list[int]
    tallies: dict[int, Tally]  # of the ranked entrants
    estimate: Estimate
    ties: dict[int, list[TieScore]] = {}  # by the number of a bracket's stage
    stage_games: list[int] = []  # that each stage has played


def get(tx: Transaction, competition: Competition) -> Summary | None:
    """Give the stored summary, unless another release worked it out in another way."""
    ours = (summaries.c.competition_id == competition.id, summaries.c.method == METHOD)
    found = None if competition.is_batch else tx.scalar(select(summaries.c.summary).where(*ours))
    try:
        return None if found is None else msgspec.json.decode(found, type=Summary)
    except (msgspec.DecodeError, ValueError, TypeError):
        raise DamagedError(f"The summary of {competition.label}") from None


def save(tx: Transaction, competition: Competition, summary: Summary) -> None:
    tx.execute(delete(summaries).where(summaries.c.competition_id == competition.id))
    row = {"method": METHOD, "summary": msgspec.json.encode(summary).decode()}
    tx.execute(insert(summaries).values(competition_id=competition.id, **row))
