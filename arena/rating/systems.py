"""How one game's places move the skills of those who played it."""

from collections.abc import Callable, Sequence

import trueskill

Skill = tuple[float, float]  # mu and sigma
PRIOR: Skill = (25.0, 25.0 / 3)
KNOWN: Skill = (25.0, 0.01)
# Past this many deviations the normal tail underflows, and the library raises.
_FAR = 30.0
_WIDE = 1000.0
# The library's default takes more passes, to change a rating in its eighth decimal place.
_CONVERGED = 0.001


class _TrueSkill(trueskill.TrueSkill):  # type: ignore[misc]
    """Continues the library's corrections by their limits, for results of any surprise."""

    def v_win(self, diff: float, draw_margin: float) -> float:
        lead = diff - draw_margin
        return -lead - 1 / lead if lead < -_FAR else float(super().v_win(min(lead, _FAR), 0))

    def w_win(self, diff: float, draw_margin: float) -> float:
        lead = diff - draw_margin
        return 1 - 1 / lead**2 if lead < -_FAR else float(super().w_win(min(lead, _FAR), 0))


# A version of a bot never changes, so skill doesn't drift; and Perudo has no ties.
_TRUESKILL = _TrueSkill(*PRIOR, tau=0, draw_probability=0)


def _by_trueskill(skills: Sequence[Skill], places: Sequence[int]) -> list[Skill]:
    teams = [(trueskill.Rating(mu, sigma),) for mu, sigma in skills]
    rated = _TRUESKILL.rate(teams, ranks=places, min_delta=_CONVERGED)
    return [(rating.mu, rating.sigma) for (rating,) in rated]


def _by_openskill(skills: Sequence[Skill], places: Sequence[int]) -> list[Skill]:
    from openskill.models import PlackettLuce  # Few runs need it, and it is slow to import.

    model = PlackettLuce(*PRIOR, tau=0)
    # The model takes the exponential of each mean. Only gaps count, and a vast one no more than
    # a wide one.
    middle = sum(mu for mu, _ in skills) / len(skills)
    before = [model.rating(min(max(mu - middle, -_WIDE), _WIDE), sigma) for mu, sigma in skills]
    shifts = [mu - rating.mu for (mu, _), rating in zip(skills, before, strict=True)]
    rated = model.rate([[rating] for rating in before], ranks=[float(place) for place in places])
    return [(new.mu + shift, new.sigma) for (new,), shift in zip(rated, shifts, strict=True)]


SYSTEMS: dict[str, Callable[[Sequence[Skill], Sequence[int]], list[Skill]]] = {
    "trueskill": _by_trueskill,
    "openskill": _by_openskill,
}
