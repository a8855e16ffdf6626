"""Lets late and mended entries into a finished tournament against fixed opponents.

A late entrant takes the seat of an earlier one in a copy of each of its matches, so it meets the
same opponents on the same deals. A mended one takes the place of its bot's earlier version, which
is withdrawn: its games stay, and it can be brought back.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence
from itertools import count

from arena import text
from arena.errors import ArenaError, Remedy, UsageError
from arena.programs.samples import is_sample
from arena.results import ratings
from arena.results.choose import choose_tournament, choose_whole_field, require_finished
from arena.store import bots, competitions, entrants, matches
from arena.store.bots import Version
from arena.store.competitions import Competition, Plan
from arena.store.database import Database, Transaction
from arena.store.matches import StoredMatch
from arena.tournament.start import Ready, require_unchanged

_OPEN_SEAT = -1
_Slot = tuple[tuple[int, ...], int]  # a seating with an open seat, and a deal set


def join(
    database: Database,
    number: int | None,
    names: Sequence[str] | None,
    note: Callable[[str], None],
    warn: Callable[[str], None],
) -> Ready:
    """Bring in the named bots, or else all that are new or have changed, but for new samples."""
    with database.read() as tx:
        tournament = choose_tournament(tx, choose_whole_field(tx, number, ladder=False).number)
        require_finished(tournament)
        if not tournament.setup.against:
            raise UsageError(
                f"The bots of {tournament.label} played each other, so none can join it late",
                "only a tournament against fixed opponents takes late entrants.",
            )
        late = _late(tx, tournament, names)
        opponents = entrants.versions_in(tx, tournament, entrants.fixed(tx, tournament))

    def store() -> Competition:
        with database.write() as tx:
            require_unchanged(tx, tournament)
            if late:
                _admit(tx, tournament, late)
            stored = competitions.by_id(tx, tournament.id)
        for bot in late:
            note(f"{bot.name} joins with version {bot.number}.")
        if not late:
            note(f"Nobody is waiting to join {tournament.label}.")
        elif not tournament.held:
            warn(f"The seed of {tournament.label} is public, so these could know the dice.")
        return stored

    return Ready(tournament.setup, [bot.program for bot in (*late, *opponents.values())], store)


def _late(tx: Transaction, tournament: Competition, names: Sequence[str] | None) -> list[Version]:
    field = entrants.of(tx, tournament)
    opponents = {field[number].version.name for number in entrants.fixed(tx, tournament)}
    out = {entrant.version.name for entrant in field.values() if entrant.disqualified}
    if names is None:
        entered = {entrant.version.name for entrant in field.values()}
        wanted = [
            bot.current
            for name, bot in bots.by_name(tx).items()
            if not (bot.retired or bot.disqualified or name in opponents | out)
            and (name in entered or not is_sample(name, bot.current.program))
        ]
    else:
        named = (bots.numbered(tx, name) or bots.find(tx, name).current for name in names)
        wanted = list(dict.fromkeys(named))
    for bot in wanted:
        if bot.name in out:
            cause = f"{bot.name} is disqualified from {tournament.label}"
            raise ArenaError(cause, Remedy.REQUALIFY)
        if bot.name in opponents:
            raise UsageError(f"{bot.name} is a fixed opponent in {tournament.label}.")
        if len(twice := [str(one.number) for one in wanted if one.name == bot.name]) > 1:
            cause = f"{bot.name} is named with versions {text.listed(twice)}"
            raise UsageError(cause, "only one can join.")
    ranked = set(ratings.ranked(tx, tournament).values())
    return [bot for bot in wanted if bot not in ranked]


def _admit(tx: Transaction, tournament: Competition, late: Sequence[Version]) -> None:
    numbers = {bot: number for number, bot in entrants.versions_in(tx, tournament).items()}
    fresh = (bot for bot in late if bot not in numbers)
    new = dict(enumerate(fresh, entrants.count(tx, tournament)))
    numbers |= {bot: number for number, bot in new.items()}
    joining, names = [numbers[bot] for bot in late], {bot.name for bot in late}
    replaced = [at for at, bot in ratings.ranked(tx, tournament).items() if bot.name in names]
    fixed, dealt = entrants.fixed(tx, tournament), matches.last_deal_set(tx, tournament)
    owed = list(_owed(tx, tournament, joining, count(dealt + 1)))
    length = tournament.setup.match_games
    first_game = competitions.reserve(tx, tournament.id, len(owed), len(owed) * length)
    matches.add(
        tx,
        (
            StoredMatch(
                competition_id=tournament.id,
                number=tournament.matches + 1 + at,
                seating=seating,
                deal_set=deal_set,
                first_game=first_game + at * length,
                games=length,
            )
            for at, (seating, deal_set) in enumerate(owed)
        ),
    )
    entrants.add(tx, tournament.id, new)
    entrants.require_files(tx, tournament, [*joining, *fixed])
    entrants.set_withdrawn(tx, tournament.id, replaced, True)
    entrants.set_withdrawn(tx, tournament.id, joining, False)
    plan = Plan(
        design=None,
        entrants=joining,
        matches_before=tournament.matches,
        deal_sets_before=dealt,
        first_game=first_game,
        replaced=replaced,
    )
    competitions.add_late_entrants(tx, tournament, plan, len(new))


def _owed(
    tx: Transaction, tournament: Competition, joining: Sequence[int], fresh_deals: Iterator[int]
) -> Iterator[_Slot]:
    """Give the seating and the deals of each match that these entrants lack.

    They come in the order of the earlier entrant's, since a tally depends on that.
    """
    fixed = entrants.fixed(tx, tournament)
    played: dict[int, list[_Slot]] = defaultdict(list)
    for match in matches.every(tx, tournament, played=True):
        (entrant,) = (bot for bot in match.seating if bot not in fixed)
        seating = tuple(_OPEN_SEAT if bot == entrant else bot for bot in match.seating)
        played[entrant].append((seating, match.deal_set))
    fullest = max(played.values(), key=len)
    for entrant in joining:
        if tournament.setup.duplicate_deals:
            has = set(played[entrant])
            lacking = [slot for slot in fullest if slot not in has]
        else:
            lacking = [(seats, next(fresh_deals)) for seats, _ in fullest[len(played[entrant]) :]]
        for seating, deal_set in lacking:
            yield tuple(entrant if bot == _OPEN_SEAT else bot for bot in seating), deal_set
