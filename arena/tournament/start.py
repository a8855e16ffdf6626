"""Starts a tournament, or picks one up again. All checks come before any change."""

from collections.abc import Callable, Iterable, Iterator
from itertools import cycle, islice

from msgspec import Struct
from msgspec.structs import replace

from arena import text
from arena.entries import examine
from arena.errors import ArenaError
from arena.formats.round_robin import PlannedMatch, Shape
from arena.programs.program import Program
from arena.programs.submission import RefusedError, Submission
from arena.referee.faults import Limits
from arena.settings.model import Settings
from arena.store import bots, matches, tournaments
from arena.store.bots import Bot, Version
from arena.store.database import Database
from arena.store.tournaments import Setup, Tournament
from arena.tournament import certainty, seeds, sizing
from arena.tournament.field import Field, choose_field

Warn = Callable[[str], None]
# Raises unless the machines that will play can run these programs within these limits.
Preflight = Callable[[Iterable[Program], Limits], None]


class Draft(Struct, frozen=True):
    """A tournament that has passed its checks, and of which nothing is stored yet."""

    name: str | None
    setup: Setup
    size: sizing.Size
    seed: str
    field: list[Version | Submission]  # by their numbers in the schedule
    submissions: list[Submission]

    def matches(self) -> Iterator[PlannedMatch]:
        random = seeds.schedule_random(self.seed)
        return sizing.schedule(self.size, self.setup.duplicate_deals, random)


def draft(
    known: dict[str, Bot], settings: Settings, sandboxed: bool, check: bool, warn: Warn
) -> Draft:
    field = choose_field(settings, known)
    for name in field.left_out:
        warn(f"{name} is retired, so it is left out; `arena submit` it to bring it back.")
    seats = sizing.table_size(settings, len(field.entrants))
    # Too few fixed opponents fill the table with copies of themselves.
    against = list(islice(cycle(field.against), max(len(field.against), seats - 1)))
    size = sizing.size_of(
        len(field.entrants), len(against), seats, settings.games, settings.match_games
    )
    submissions = _sound_submissions(field, settings, sandboxed, check)
    by_name: dict[str, Version | Submission] = {bot.name: bot for bot in field.stored}
    by_name |= {new.name: new for new in submissions}
    setup = Setup(
        *(settings.game_rules, settings.limits, seats, size.match_games),
        duplicate_deals=not settings.independent_deals,
        rating=settings.rating,
        against=len(against),
        sampled=isinstance(size, Shape) and not size.every_combination,
    )
    seated = [by_name[name] for name in (*field.entrants, *against)]
    return Draft(settings.name, setup, size, settings.seed or seeds.new_seed(), seated, submissions)


def start(database: Database, drafted: Draft, sandboxed: bool, warn: Warn) -> Tournament:
    seed = drafted.seed
    with database.read() as tx:
        if used_in := tournaments.last_with_seed(tx, seed):
            warn(f"Tournament {used_in} had this seed, so a bot could know the dice; leave it out.")
        elif len(seed) < seeds.SAFE_LENGTH:
            warn("A bot could guess so short a seed and know the dice; use it only for testing.")
    planned = drafted.matches()
    with database.write() as tx:
        added = {new.name: bots.add(tx, new)[0] for new in drafted.submissions}
        versions = [bot if isinstance(bot, Version) else added[bot.name] for bot in drafted.field]
        number = tournaments.create(
            tx, drafted.name, drafted.setup, (seed, seeds.seed_hash(seed)), sandboxed, versions
        )
        matches.add(tx, number, planned)
        return tournaments.get(tx, number)


def unfinished(database: Database, number: int | None, preflight: Preflight) -> Tournament:
    """That tournament, or the latest one with games to play."""
    with database.read() as tx:
        found = tournaments.every(tx) if number is None else [tournaments.get(tx, number)]
        tournament = next((one for one in reversed(found) if not one.complete), None)
        if tournament is None:
            which = "No tournament is unfinished" if number is None else "It is finished"
            raise ArenaError(f"{which}, so there is nothing to resume", "see `arena ratings`.")
        entrants = tournaments.entrants_of(tx, tournament.id)
    preflight([entrant.version.program for entrant in entrants], tournament.setup.limits)
    return tournament


def extend(database: Database, number: int | None, games: int, preflight: Preflight) -> Tournament:
    """Give each bot of that tournament, or the latest, at least so many games on fresh deals.

    The seed is public by now, but the bots' versions were fixed while it was secret.
    """
    with database.read() as tx:
        tournament = tournaments.get(tx, number)
        entrants = tournaments.entrants_of(tx, tournament.id)
        if tournaments.is_batch(tx, tournament.id):
            raise ArenaError(
                f"{tournament.id} is a batch of the ladder", "raise the ladder's --games."
            )
        dealt = matches.last_deal_set(tx, tournament.id)
    setup = tournament.setup
    if not tournament.complete:
        raise ArenaError(f"Tournament {tournament.id} is unfinished", "--resume it first.")
    ranked = certainty.ranked_among(tournament, entrants)
    playing = [*ranked, *certainty.fixed_among(tournament, entrants)]
    if len(playing) < setup.table_size or not ranked:
        raise ArenaError("Too few bots are left to fill a table", "`arena disqualify --undo` one.")
    size = sizing.size_of(len(ranked), setup.against, setup.table_size, games, setup.match_games)
    preflight([entrants[at].version.program for at in playing], setup.limits)
    before = tournament.matches
    random = seeds.schedule_random(tournament.seed, dealt)
    planned = (
        replace(
            match,
            number=before + match.number,
            seating=tuple(playing[at] for at in match.seating),
            deal_set=dealt + match.deal_set,
        )
        for match in sizing.schedule(size, setup.duplicate_deals, random)
    )
    with database.write() as tx:
        if tournaments.get(tx, tournament.id).matches != before:
            raise ArenaError(f"Another process has just extended tournament {tournament.id}.")
        matches.add(tx, tournament.id, planned)
        return tournaments.get(tx, tournament.id)


def _sound_submissions(
    field: Field, settings: Settings, sandboxed: bool, check: bool
) -> list[Submission]:
    examined = list(examine(field.to_submit, settings, sandboxed, check))
    if refusals := [found for found in examined if isinstance(found, RefusedError)]:
        raise RefusedError(
            f"{settings.file} lists {text.counted(len(refusals), 'broken bot')}, so nothing was "
            "stored; mend or remove what follows, or add --no-check to let a failing bot forfeit.",
            detail="\n".join(f"{refusal}\n{refusal.detail}".strip() for refusal in refusals),
        )
    return [found for found in examined if isinstance(found, Submission)]
