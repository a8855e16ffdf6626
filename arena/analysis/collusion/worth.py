"""Sets a bot's win rate at the tables that it shares with another beside its win rate elsewhere."""

from collections import Counter
from collections.abc import Mapping, Sequence
from math import sqrt

from arena.analysis.collusion.findings import Worth
from arena.analysis.collusion.matches import PackedMatch
from arena.rating.win_rates import Z


def worth_to(name: str, bot: int, partner: int, matches: Sequence[PackedMatch]) -> Worth:
    """Compare a bot's matches with and without its partner, at tables of the same sizes."""
    shared = [match for match in matches if partner in match.seating]
    sizes = _games_by_size(shared)
    apart = [one for one in matches if partner not in one.seating and len(one.seating) in sizes]
    sizes_apart = _games_by_size(apart)
    rate, variance = _win_rate(bot, shared, dict.fromkeys(sizes, 1))
    other_rate = margin = None
    if sizes_apart.keys() == sizes.keys():
        weights = {size: sizes[size] / sizes_apart[size] for size in sizes}
        other_rate, other_variance = _win_rate(bot, apart, weights)
        margin = Z * sqrt(variance + other_variance)
    return Worth(
        bot=name,
        win_rate=rate,
        other_games=sizes_apart.total(),
        other_win_rate=other_rate,
        margin=margin,
    )


def _games_by_size(matches: Sequence[PackedMatch]) -> Counter[int]:
    return Counter(len(match.seating) for match in matches for _ in match.games)


def _win_rate(
    bot: int, matches: Sequence[PackedMatch], weights: Mapping[int, float]
) -> tuple[float, float]:
    """Give a win rate, with games weighted by their table's size, and its variance over matches."""
    games = [weights[len(match.seating)] * len(match.games) for match in matches]
    wins = [weights[len(match.seating)] * match.winners.count(bot) for match in matches]
    rate = sum(wins) / sum(games)
    squares = sum((won - rate * played) ** 2 for won, played in zip(wins, games, strict=True))
    # One more match's worth of coin tosses, since a few matches can agree by luck.
    return rate, (squares + max(games) / 4) / sum(games) ** 2
