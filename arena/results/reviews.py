"""Reviews of a bot's stored games."""

from msgspec.structs import replace

from arena.analysis.review.findings import Review
from arena.results.history import History, Sample

# A page is worked out while its reader waits, and a class has hundreds of them.
GLANCE_MOVES = 150
GLANCE_WORST = 3


def review_of(history: History, sample: Sample, worst: int, moves: int | None = None) -> Review:
    from arena.analysis.review.summary import review  # NumPy is slow to import.

    return review(
        sample.bot.name,
        history.games_in(replace(sample, most=None)),  # The judge reads a match from its start.
        worst=worst,
        version=sample.bot.number,
        enough_games=sample.most,
        enough_moves=moves,
    )


def glance_at(history: History, sample: Sample) -> Review | None:
    """Review a bot's latest few games, if it made any move in them."""
    found = review_of(history, sample, GLANCE_WORST, GLANCE_MOVES)
    return found if found.moves else None
