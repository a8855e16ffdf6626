"""From the settings `stages` and `knockout` to a plan for them, or the reason why there is none."""

from collections.abc import Callable
from functools import partial

from arena import text
from arena.errors import UsageError
from arena.formats.round_robin import RoundRobin
from arena.formats.stages import GOOD_TIE_GAMES, Staging
from arena.settings.model import Settings


def staging_for(
    settings: Settings, bots: int, seats: int, warn: Callable[[str], None]
) -> Staging | None:
    """Plan the stages, if the settings ask for any."""
    if settings.tie_games and not settings.knockout:
        warn("tie_games has no effect without knockout.")
    if not (settings.stages or settings.knockout):
        return None
    if settings.against:
        raise UsageError(
            "Entrants who play fixed opponents never meet, so they can't have stages or a bracket",
            "leave out against, or else stages and knockout.",
        )
    if settings.stages:
        staging = _within_budget(settings, bots, seats, warn)
    else:
        seeding = RoundRobin.sized(bots, seats, settings.games, settings.match_games)
        tie_games = settings.tie_games or max(settings.games, GOOD_TIE_GAMES)
        staging = Staging.seeded_bracket(seeding, tie_games)
    if staging.bracket and staging.tie_games < GOOD_TIE_GAMES:
        games = text.counted(staging.tie_games, "game")
        warn(f"With as few as {games} in a tie, luck will decide much of the bracket.")
    return staging


def _within_budget(
    settings: Settings, bots: int, seats: int, warn: Callable[[str], None]
) -> Staging:
    if settings.stages != "auto":
        _check_cuts(settings.stages, bots, seats, settings.knockout)
    plan = partial(
        Staging.within_budget,
        bots,
        seats,
        cuts=settings.stages,
        ends_in_bracket=settings.knockout,
        match_games=settings.match_games,
        tie_games=settings.tie_games,
    )
    if settings.stages == "auto" and not settings.knockout:
        staging = plan(settings.games)
        if staging.games_per_bot > settings.games:  # A round-robin would round up too.
            warn(f"Even one stage takes {staging.games_per_bot:,} games a bot, so it plays those.")
        return staging
    enough = settings.games
    while (staging := plan(enough)).games_per_bot > enough:
        enough = staging.games_per_bot
    if enough > settings.games:
        raise UsageError(
            f"{text.counted(settings.games, 'game')} a bot can't pay for these stages",
            f"raise games to {enough:,}, or ask for less.",
        )
    return staging


def _check_cuts(cuts: tuple[int, ...], bots: int, seats: int, ends_in_bracket: bool) -> None:
    if cuts[0] >= bots:
        raise UsageError(
            f"A field of {bots} bots can't be cut to {cuts[0]}",
            f"give stages only sizes below {bots}, or use auto.",
        )
    for size in cuts[:-1] if ends_in_bracket else cuts:  # A tie may be short of a full table.
        if size < seats:
            raise UsageError(
                f"A stage of {size} bots can't fill a table of {seats}",
                f"cut to {seats} or more, or lower the table size.",
            )
