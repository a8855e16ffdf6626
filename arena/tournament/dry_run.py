"""Guesses how long a tournament will take, from a short trial that stores nothing."""

from collections.abc import Callable
from statistics import fmean
from time import monotonic

from msgspec import Struct

from arena import seeds
from arena.execution.dispatch import job_for
from arena.execution.local import usable_cores
from arena.formats.base import PlannedMatch
from arena.programs.submission import Submission
from arena.referee.match import play_match
from arena.referee.runner import BotRunner
from arena.running import archives_in
from arena.sandbox.log import Log
from arena.store.database import Database
from arena.tournament.draft import Draft, design_for

_TRIAL_SECONDS = 5
_ENOUGH_MATCHES = 8
_ENOUGH_GAMES = 400  # for each bot, in the schedule that the trial's tables come from


class DryRun(Struct, frozen=True, kw_only=True):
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


def dry_run(
    database: Database | None, draft: Draft, workers: int | None, sandboxed: bool
) -> DryRun:
    design, against = draft.design, draft.setup.against
    entrants, length = len(draft.field) - against, design.match_games
    few = min(design.games_per_bot, _ENOUGH_GAMES)
    small = design_for(entrants, against, design.table_size, few, length)
    seconds: list[float] = []
    seen: set[int] = set()
    games = 0
    with BotRunner(draft.setup.limits, sandboxed) as runner:
        deadline = monotonic() + _TRIAL_SECONDS
        for planned in small.draw(True, seeds.schedule_random(draft.seed)):
            if seconds and monotonic() > deadline:
                break
            if len(seconds) >= _ENOUGH_MATCHES and seen.issuperset(planned.seating):
                if len(seen) == len(draft.field):
                    break
                continue
            seen.update(planned.seating)
            play = _timer(database, draft, planned.seating, runner)
            # One game warms things up, and is all that slow bots have time for.
            one = play(1)
            whole = one * length < _TRIAL_SECONDS
            seconds.append(play(length) if whole else one * length)
            games += length if whole else 1
    at_once = min(workers or usable_cores(), usable_cores(), design.matches)
    staging = draft.setup.staging
    matches = staging.most_games // length if staging else design.matches
    return DryRun(
        bots=entrants,
        table_size=design.table_size,
        matches=matches,
        match_games=length,
        games=matches * length,
        games_per_bot=(staging or design).games_per_bot,
        workers=at_once,
        seconds=round(fmean(seconds) * matches / at_once, 1),
        trial_games=games,
        trial_bots=sum(bot < entrants for bot in seen),
    )


def _timer(
    database: Database | None, draft: Draft, seating: tuple[int, ...], runner: BotRunner
) -> Callable[[int], float]:
    seated = [draft.field[at] for at in seating]
    for bot in seated:
        if isinstance(bot, Submission):
            runner.install(bot.program, bot.archive)
        elif database:
            runner.install(bot.program, archives_in(database)(bot.program.digest))
        if runner.limits.packages:  # A worker imports them once, so that must not be timed.
            runner.connect(bot.program, Log()).close()

    def play(games: int) -> float:
        match, named = PlannedMatch(0, seating, 0, games), [(b.name, b.program) for b in seated]
        job = job_for(match, seeds.new_seed(), draft.setup.rules, named)  # never the real deals
        started = monotonic()
        play_match(job, runner)
        return monotonic() - started

    return play
