"""From the settings `stages` and `knockout` to a plan for them, or the reason why there is none."""

from collections.abc import Callable
from itertools import count

from arena import text
from arena.errors import UsageError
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
    cuts = None if settings.stages == "auto" else settings.stages
    if cuts:
        _check_cuts(cuts, bots, seats, settings.knockout)

    def sized(games: int) -> Staging:
        return Staging.sized(
            bots,
            seats,
            games,
            cuts,
            ends_in_bracket=settings.knockout,
            match_games=settings.match_games,
            tie_games=settings.tie_games,
        )

    staging = sized(settings.games)
    if settings.stages and staging.games_per_bot > settings.games:
        more = count(staging.games_per_bot)
        enough = next(games for games in more if sized(games).games_per_bot <= games)
        raise UsageError(
            f"{text.counted(settings.games, 'game')} a bot can't pay for these stages",
            f"raise games to {enough:,}, or ask for less.",
        )
    if staging.bracket and staging.tie_games < GOOD_TIE_GAMES:
        games = text.counted(staging.tie_games, "game")
        warn(f"With only {games} in a tie, luck will decide much of the bracket.")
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
