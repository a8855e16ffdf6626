"""Guesses how long a tournament will take, from a short trial that stores nothing."""

import secrets
from collections.abc import Callable
from statistics import fmean
from time import monotonic

from msgspec import Struct

from arena.execution.local import usable_cores
from arena.execution.workers import Archives
from arena.programs.submission import Submission
from arena.referee.match import Match, play_match
from arena.referee.runner import BotRunner
from arena.tournament.start import Draft

_TRIAL_SECONDS = 5
_ENOUGH_MATCHES = 8


class Estimate(Struct, frozen=True):
    """All of `arena tournament --dry-run --format json`. Its fields are public."""

    bots: int
    table_size: int
    matches: int
    match_games: int
    games: int
    games_per_bot: int
    workers: int
    seconds: float
    trial_games: int
    trial_bots: int


def estimate(draft: Draft, archives: Archives, workers: int | None, sandboxed: bool) -> Estimate:
    size, entrants = draft.size, len(draft.field) - draft.setup.against
    seconds: list[float] = []
    seen: set[int] = set()
    games = 0
    with BotRunner(draft.setup.limits, sandboxed) as runner:
        deadline = monotonic() + _TRIAL_SECONDS
        for planned in draft.matches():
            if seconds and monotonic() > deadline:
                break
            if len(seconds) >= _ENOUGH_MATCHES and seen.issuperset(planned.seating):
                if len(seen) == len(draft.field):
                    break
                continue
            seen.update(planned.seating)
            play = _timer(draft, planned.seating, archives, runner)
            # One game warms things up, and is all that slow bots have time for.
            one = play(1)
            whole = one * size.match_games < _TRIAL_SECONDS
            seconds.append(play(size.match_games) if whole else one * size.match_games)
            games += size.match_games if whole else 1
    at_once = min(workers or usable_cores(), usable_cores(), size.matches)
    return Estimate(
        *(entrants, size.table_size, size.matches, size.match_games, size.games),
        games_per_bot=size.games_per_bot,
        workers=at_once,
        seconds=round(fmean(seconds) * size.matches / at_once, 1),
        trial_games=games,
        trial_bots=sum(bot < entrants for bot in seen),
    )


def _timer(
    draft: Draft, seating: tuple[int, ...], archives: Archives, runner: BotRunner
) -> Callable[[int], float]:
    seated = [draft.field[at] for at in seating]
    for bot in seated:
        new = isinstance(bot, Submission) and bot.archive
        runner.install(bot.program, new or archives(bot.program.digest))
    names, programs = tuple(bot.name for bot in seated), tuple(bot.program for bot in seated)

    def play(games: int) -> float:
        keys = tuple(secrets.token_bytes() for _ in range(games))  # never the real deals
        started = monotonic()
        play_match(Match(0, draft.setup.rules, names, programs, keys), runner)
        return monotonic() - started

    return play
