"""From games to an `Estimate`. The same games always give the same figures.

The strengths come from `model` or `pooling`, and the win rates' intervals from `win_rates`. The
rest is counting: places, forfeits, and who finished ahead of whom.
"""

from collections.abc import Collection, Iterable, Sequence

import numpy as np
from msgspec.structs import asdict
from numpy.typing import NDArray

from arena.rating import win_rates
from arena.rating.estimate import Estimate, Part, Score
from arena.rating.games import Floats, Games, Ints
from arena.rating.model import fit_model
from arena.rating.pooling import pool
from arena.rating.tally import Outcome

_CLEAR = 2  # standard errors
_INEXACT = ("log_strengths", "covariance", "mean_places", "win_rate_lows", "win_rate_highs")
_ROUNDING = 1e-7  # Machines differ by far less, and no shown figure is this fine.


def fit(
    outcomes: Iterable[Outcome],
    ranked: Sequence[int],
    fixed: Collection[int] = (),
    past: Collection[int] = (),
    score: Score = "places",
    parts: Iterable[Part] | None = None,
) -> Estimate:
    """Estimate the strengths of the `ranked` bots, reading `outcomes` once.

    The `fixed` opponents all have one known strength. The `past` bots are fitted but not ranked.
    Any other bot's seat is left out of the model, but its games still count toward the others' win
    rates and mean places. A tournament in stages gives the same games again, as `parts`.
    """
    games = Games(outcomes, ranked=ranked, fixed=fixed, past=past)
    model = fit_model(games, score) if parts is None else pool(parts, ranked, score)
    played, wins, places = _totals(games)
    lows, highs = win_rates.intervals(games, played=played, wins=wins)
    ahead, beats = _head_to_head(games)
    bots = range(len(ranked))
    return Estimate(
        bots=list(ranked),
        against_fixed=bool(fixed),
        log_strengths=[
            float(model.log_strengths[at]) if model.counted[at] else None for at in bots
        ],
        covariance=model.covariance[np.tril_indices(len(bots))].astype("<f8").tobytes(),
        always_forfeits=[
            0 < games.forfeits[at] == int(played[at]) - games.walkovers[at] for at in bots
        ],
        mean_places=[float(places[at] / played[at]) if played[at] else None for at in bots],
        win_rate_lows=lows,
        win_rate_highs=highs,
        ahead=ahead.tolist(),
        beats=[[ranked[at] for at in np.flatnonzero(row).tolist()] for row in beats],
    )


def agree(one: Estimate, other: Estimate) -> bool:
    """Tell whether two estimates are equal, up to another machine's rounding.

    A covariance that is not a whole number of doubles raises ValueError.
    """
    theirs = asdict(other)
    return all(
        _close(_floats(value), _floats(theirs[name])) if name in _INEXACT else value == theirs[name]
        for name, value in asdict(one).items()
    )


def _floats(stored: bytes | list[float | None]) -> Floats:
    return np.frombuffer(stored, "<f8") if isinstance(stored, bytes) else np.array(stored, float)


def _close(one: Floats, other: Floats) -> bool:
    return len(one) == len(other) and np.allclose(
        one, other, rtol=0, atol=_ROUNDING, equal_nan=True
    )


def _totals(games: Games) -> tuple[Floats, Floats, Floats]:
    """Add up each bot's games, its wins and its places."""
    played, wins, places = np.zeros((3, games.indices))
    for deals in games:
        by_place = np.array([np.bincount(row, minlength=games.indices) for row in deals.finishers])
        played += by_place.sum(axis=0)
        wins += by_place[0]
        places += np.arange(1, len(by_place) + 1) @ by_place
    return played, wins, places


def _head_to_head(games: Games) -> tuple[Ints, NDArray[np.bool_]]:
    """Count how often each ranked bot was ahead of each other, and tell if it clearly leads."""
    size = games.ranked
    ahead = np.zeros((size, size), np.intp)
    variance = np.zeros((size, size))  # of the lead, were the two equal
    for deals in games:
        better, worse = np.triu_indices(len(deals.finishers), 1)
        winner, loser = deals.finishers[better], deals.finishers[worse]
        both = (winner < size) & (loser < size)
        winner, loser, deal = winner[both], loser[both], deals.deal[deals.appearances[better][both]]
        np.add.at(ahead.ravel(), winner * size + loser, 1)
        pair = np.minimum(winner, loser) * size + np.maximum(winner, loser)
        meetings, meeting = np.unique(deal * size**2 + pair, return_inverse=True)
        lead = np.bincount(meeting, np.sign(loser - winner))
        np.add.at(variance.ravel(), meetings % size**2, lead**2)
    return ahead, ahead - ahead.T > _CLEAR * np.sqrt(variance + variance.T)
