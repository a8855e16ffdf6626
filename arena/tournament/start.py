"""Starts, resumes, extends, cancels or publishes a tournament. Checks come before any change."""

from collections.abc import Callable

from msgspec import Struct
from msgspec.structs import replace

from arena import seeds
from arena.errors import ArenaError, Remedy
from arena.formats.round_robin import RoundRobin
from arena.formats.stages import Stage
from arena.programs.program import Program
from arena.results import ratings
from arena.results.choose import choose_tournament, require_finished
from arena.results.stages import StagedGames
from arena.sandbox import packages
from arena.store import bots, competitions, entrants, matches
from arena.store.bots import Version
from arena.store.competitions import Competition, Setup
from arena.store.database import Database, Transaction
from arena.tournament.draft import Draft, design_for


class Ready(Struct, frozen=True):
    """A tournament that lacks only workers who can run its programs. `store` then commits it."""

    setup: Setup
    programs: list[Program]
    store: Callable[[], Competition]


def new(database: Database, draft: Draft, sandboxed: bool, warn: Callable[[str], None]) -> Ready:
    setup = replace(draft.setup, package_versions=packages.versions(draft.setup.limits.packages))

    def store() -> Competition:
        with database.write() as tx:
            if used := [one for one in competitions.tournaments(tx) if one.seed == draft.seed]:
                cause = f"Tournament {used[-1].number} had this seed, so a bot could know the dice"
                warn(f"{cause}; leave it out.")
            elif len(draft.seed) < seeds.SAFE_LENGTH:
                warn(
                    "A bot could guess so short a seed and know the dice; use it only for testing."
                )
            added = {new.name: bots.add(tx, new)[0] for new in draft.submissions}
            field = [bot if isinstance(bot, Version) else added[bot.name] for bot in draft.field]
            created = competitions.add_tournament(
                tx, draft.name, setup, draft.seed, sandboxed, draft.held
            )
            entrants.add(tx, created.id, dict(enumerate(field)))
            entrants.require_files(tx, created, range(len(field)))
            if setup.staging:
                return competitions.add_stage(tx, created, setup.staging.first_stage(), 0, ())
            return competitions.add_plan(tx, created, draft.design, list(range(len(field))), 0)

    return Ready(setup, [bot.program for bot in draft.field], store)


def resume(database: Database, number: int | None) -> Ready:
    """Pick up that tournament, or the latest one with games to play."""
    with database.read() as tx:
        if number is None:
            left = [t for t in competitions.tournaments(tx) if not (t.complete or t.cancelled)]
            if not left:
                cause = "No tournament is unfinished, so there is nothing to resume"
                raise ArenaError(cause, Remedy.SHOW_RATINGS)
            number = left[-1].number
        tournament = choose_tournament(tx, number)
        _require_unfinished(tournament, "resume")
        programs = [bot.program for bot in entrants.versions_in(tx, tournament).values()]
    return Ready(tournament.setup, programs, lambda: tournament)


def extend(database: Database, number: int | None, games: int) -> Ready:
    """Give each bot of that tournament, or the latest, at least so many games on fresh deals.

    The seed is public by now, but the bots' versions were fixed while it was secret. After stages
    only the finalists play, with the next best in place of any that were disqualified.
    """
    with database.read() as tx:
        tournament = choose_tournament(tx, number)
        field, ranked = entrants.of(tx, tournament), ratings.ranked(tx, tournament)
        able = [number for number, bot in ranked.items() if not bot.erased]
        playing = [*able, *entrants.fixed(tx, tournament)]
        dealt = matches.last_deal_set(tx, tournament)
    setup = tournament.setup
    require_finished(tournament)
    if len(playing) < setup.table_size or not able:
        raise ArenaError("Too few bots are left to fill a table", Remedy.REQUALIFY)
    if setup.staging and setup.staging.bracket:
        cause = f"{tournament.title} ended in a bracket, whose result stands"
        raise ArenaError(cause, "for more games, start a new tournament.")
    if setup.staging:
        with database.read() as tx:
            rows = StagedGames(tx, tournament).table(field.keys() - ranked.keys())
        final = [plan.stage for plan in tournament.stages if not plan.stage.is_extension][-1]
        playing = [row.bot for row in rows if row.bot in able][: len(final.entrants)]
    count = len(playing) - setup.against
    design = design_for(count, setup.against, setup.table_size, games, setup.match_games)

    def store() -> Competition:
        with database.write() as tx:
            require_unchanged(tx, tournament)
            entrants.require_files(tx, tournament, playing)
            if setup.staging and isinstance(design, RoundRobin):
                stage, out = Stage(design, playing, is_extension=True), field.keys() - ranked.keys()
                return competitions.add_stage(tx, tournament, stage, dealt, out)
            return competitions.add_plan(tx, tournament, design, playing, dealt)

    return Ready(setup, [field[number].version.program for number in playing], store)


def cancel(database: Database, number: int) -> Competition:
    """Give up a tournament's unplayed matches, and return it. A process that runs it soon stops.

    If they are an extension's, the tournament is finished again, with all the games that it has.
    If they are late entrants', those withdraw, and the versions that they replaced come back.
    """
    with database.write() as tx:
        tournament = choose_tournament(tx, number)
        _require_unfinished(tournament, "cancel")
        if tournament.plan and tournament.is_being_joined:
            entrants.set_withdrawn(tx, tournament.id, tournament.plan.entrants, True)
            entrants.set_withdrawn(tx, tournament.id, tournament.plan.replaced, False)
        if tournament.is_being_extended:
            competitions.end_early(tx, tournament, matches.last_number(tx, tournament))
            if tournament.stages and not StagedGames(tx, tournament).played_games()[-1]:
                competitions.forget_last_stage(tx, tournament)
        else:
            competitions.cancel(tx, tournament.id)
        tournament = competitions.by_id(tx, tournament.id)
    ratings.catch_up(database, tournament.id)
    return tournament


def publish(database: Database, number: int) -> Competition:
    """End a tournament's hold, and give it as it was before."""
    with database.write() as tx:
        tournament = choose_tournament(tx, number)
        competitions.publish(tx, tournament.id)
    return tournament


def require_unchanged(tx: Transaction, tournament: Competition) -> None:
    if competitions.by_id(tx, tournament.id).matches != tournament.matches:
        raise ArenaError(f"Another process has just extended {tournament.label}.")


def _require_unfinished(tournament: Competition, deed: str) -> None:
    if tournament.complete or tournament.cancelled:
        state = "was cancelled" if tournament.cancelled else "is finished"
        cause = f"{tournament.title} {state}, so there is nothing to {deed}"
        raise ArenaError(cause, Remedy.SHOW_RATINGS)
