"""How one game's places move the skills of those who played it."""

from collections.abc import Sequence

import trueskill

Skill = tuple[float, float]  # mu and sigma
PRIOR: Skill = (25.0, 25.0 / 3)
# Past this many deviations the normal tail underflows, and the library raises.
_FAR = 30.0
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


def rate(skills: Sequence[Skill], places: Sequence[int]) -> list[Skill]:
    teams = [(trueskill.Rating(mu, sigma),) for mu, sigma in skills]
    rated = _TRUESKILL.rate(teams, ranks=places, min_delta=_CONVERGED)
    return [(rating.mu, rating.sigma) for (rating,) in rated]
