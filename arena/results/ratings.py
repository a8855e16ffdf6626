"""Keeps a competition's figures up to date.

There are two. A tally is an entrant's TrueSkill rating and counts, which take the games one by one
in the order of their matches. The stored tallies go up to the first match that is still to be
played, and a reader adds the few games beyond it.

A summary holds the ranked entrants' tallies and the estimate that orders them, which is fitted to
all the games at once. It is stored, and a reader works it out afresh if it is out of date. The site
can't wait for that, so it takes a large ladder's as it is while the ladder is about to replace it.

A game in which a disqualified entrant sat is void, and neither figure counts it.
"""

import contextlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence, Set
from itertools import takewhile
from time import time

from msgspec.structs import replace

from arena.rating.tally import Outcome, Tally, add_games, by_table
from arena.results.stages import StagedGames
from arena.store import bots, competitions, entrants, games, matches, summaries
from arena.store.bots import Version
from arena.store.competitions import Competition
from arena.store.database import Database, Transaction
from arena.store.entrants import Point
from arena.store.matches import StoredMatch
from arena.store.summaries import Summary
from arena.store.values import DamagedError

_MATCHES_A_STEP = 200
_LARGE_GAMES, _RECENT_SECONDS = 5000, 60
# So many of a ladder's past versions are fitted, so that its cost does not grow with its age.
_PAST_VERSIONS = 500


def ranked(tx: Transaction, competition: Competition) -> dict[int, Version]:
    """Give the versions that compete for a rank, by their numbers as entrants."""
    if competition.is_ladder and competition.current:
        active = (bot for bot in bots.by_name(tx).values() if not (bot.retired or bot.disqualified))
        return {bot.current.id: bot.current for bot in active}
    fixed = entrants.fixed(tx, competition)
    found = [
        (number, entrant.version)
        for number, entrant in entrants.of(tx, competition).items()
        if number not in fixed and not (entrant.disqualified or entrant.withdrawn)
    ]
    if competition.is_ladder:  # In the order that it had while it was current.
        found.sort(key=lambda pair: pair[1].name)
    return dict(found)


def advance(database: Database, competition_id: int) -> bool:
    """Move the stored tallies on a step, and say whether there was a step to take."""
    with database.read() as tx:
        competition = competitions.by_id(tx, competition_id)
        ahead = matches.page(tx, competition, competition.rated_matches, limit=_MATCHES_A_STEP)
        ready = list(
            takewhile(lambda match: match.played or not competition.awaits(match.number), ahead)
        )
        if not ready:
            return False
        out = entrants.disqualified(tx, competition_id)
        tallies: dict[int, Tally] = {}
        points = []
        for match, after in tallies_after_each(tx, competition, ready):
            tallies |= after
            if at := match.played_at:
                points += [(bot, Point.of(at, its)) for bot, its in after.items()]
    # Rating is slow, so it holds no lock, and is dropped if another process changed its start.
    with database.write() as tx:
        unchanged = (
            competitions.by_id(tx, competition_id).rated_matches == competition.rated_matches
        )
        if unchanged and entrants.disqualified(tx, competition_id) == out:
            entrants.save_tallies(tx, competition_id, tallies, ready[-1].number)
            entrants.add_points(tx, competition_id, points)
    return True


def refresh(database: Database, competition_id: int) -> None:
    """Store a new summary, unless the stored one is up to date."""
    with database.read() as tx:
        competition = competitions.by_id(tx, competition_id)
        competing, stored = list(ranked(tx, competition)), summaries.get(tx, competition)
        if stored and is_up_to_date(tx, competition, stored, competing):
            return
        summary = summarise(tx, competition, competing)
    with database.write() as tx:
        summaries.save(tx, competition, summary)


def catch_up(database: Database, competition_id: int) -> None:
    while advance(database, competition_id):
        pass
    refresh(database, competition_id)


def catch_up_after_migration(database: Database, note: Callable[[str], None]) -> None:
    """Store the figures that a migration dropped, so that no reader has to work them out."""
    with contextlib.suppress(DamagedError):  # Whoever reads what is damaged will be told.
        with database.read() as tx:
            found = [*competitions.ladders(tx), *competitions.tournaments(tx)]
        for competition in found:
            if competition.played_games > _LARGE_GAMES and not competition.rated_matches:
                count = f"{competition.played_games:,} games"
                note(f"The database is upgraded. Rating the {count} of {competition.label} again.")
            catch_up(database, competition.id)


def summary_of(
    tx: Transaction, competition: Competition, competing: Sequence[int], may_lag: bool
) -> Summary:
    stored = summaries.get(tx, competition)
    if stored and may_lag and competition.is_ladder and competition.played_games > _LARGE_GAMES:
        being_rated = competition.matches - competition.rated_matches > _MATCHES_A_STEP
        if being_rated or time() - stored.made_at < _RECENT_SECONDS:
            return stored
    if stored and is_up_to_date(tx, competition, stored, competing):
        return stored
    return summarise(tx, competition, competing)


def is_up_to_date(
    tx: Transaction, competition: Competition, summary: Summary, competing: Iterable[int]
) -> bool:
    """Say whether it has every game. A bot may have left since, or joined and not yet played."""
    return (
        (summary.played_games, summary.score) == (competition.played_games, competition.setup.score)
        and len(summary.stage_games) == len(competition.stages)
        and set(summary.disqualified) == entrants.disqualified(tx, competition.id)
        and not matches.played_by(tx, competition, set(competing) - summary.tallies.keys())
    )


def summarise(tx: Transaction, competition: Competition, competing: Sequence[int]) -> Summary:
    from arena.rating.fit import fit  # NumPy is slow to import.

    out = entrants.disqualified(tx, competition.id)
    tallies = {bot: one.tally for bot, one in entrants.of(tx, competition, competing).items()}
    unrated = matches.every(tx, competition, competition.rated_matches, played=True)
    for _, after in tallies_after_each(tx, competition, unrated):
        tallies |= after
    staged = StagedGames(tx, competition)
    if competition.stages:
        estimate = staged.estimate(competing, out)
    else:
        outcomes, past = _evidence(tx, competition, competing, out)
        fixed = entrants.fixed(tx, competition)
        estimate = fit(outcomes, competing, fixed, past, competition.setup.score)
    rounds = (number for number, stage in enumerate(staged.stages, 1) if stage.ties)
    void = matches.numbered(tx, competition, matches.played_by(tx, competition, out))
    return Summary(
        made_at=time(),
        played_games=competition.played_games,
        void_games=sum(match.games for match in void),
        score=competition.setup.score,
        disqualified=sorted(out),
        tallies={bot: tallies.get(bot, Tally()) for bot in competing},
        estimate=estimate,
        ties={number: staged.scores(number) for number in rounds},
        stage_games=staged.played_games(),
    )


def games_counted(tx: Transaction, competition: Competition, bots: Set[int]) -> dict[int, int]:
    """Count these entrants' games, even while their stored tallies are far behind."""
    if competition.rated_matches == competition.matches:
        return {bot: one.tally.games for bot, one in entrants.of(tx, competition, bots).items()}
    played = matches.numbered(tx, competition, matches.played_by(tx, competition, bots))
    counts: Counter[int] = Counter()
    for match in _counted(played, entrants.disqualified(tx, competition.id)):
        counts.update(dict.fromkeys(match.seating, match.games))
    return counts


def tallies_after_each(
    tx: Transaction, competition: Competition, played: Iterable[StoredMatch], blank: bool = False
) -> Iterator[tuple[StoredMatch, dict[int, Tally]]]:
    """Give each match that counts, with its players' new tallies.

    They go on from the stored ones or, with `blank`, from nothing.
    """
    out, fixed = entrants.disqualified(tx, competition.id), entrants.fixed(tx, competition)
    tallies: dict[int, Tally] = {}
    for match, outcomes in games.outcomes(tx, _counted(played, out)):
        if new := set(match.seating) - tallies.keys():
            found = entrants.of(tx, competition, new)
            if len(found) < len(new):
                raise DamagedError(f"Match {match.public_number}")
            tallies |= {bot: Tally() if blank else one.tally for bot, one in found.items()}
        after = add_games(tallies, outcomes, competition.setup.rating, fixed)
        tallies |= after
        yield match, after


def _evidence(
    tx: Transaction, competition: Competition, competing: Sequence[int], out: Set[int]
) -> tuple[Iterable[Outcome], list[int]]:
    """Give the games to fit, with those that share their luck marked as one deal, and the
    unranked entrants to fit too."""

    def outcomes_of(played: Iterable[StoredMatch]) -> Iterator[Outcome]:
        return (one for _, found in games.outcomes(tx, _counted(played, out)) for one in found)

    if not competition.is_ladder:
        outcomes = outcomes_of(matches.every(tx, competition, played=True))
        return by_table(outcomes) if competition.setup.sampled else outcomes, []
    theirs, active = matches.played_by(tx, competition, competing), set(competing)
    seatings = (one.seating for one in _counted(matches.numbered(tx, competition, theirs), out))
    met = Counter(bot for seating in seatings for bot in seating if bot not in active)
    past = [bot for bot, _ in met.most_common(_PAST_VERSIONS)]
    played = matches.numbered(tx, competition, theirs | matches.played_by(tx, competition, past))
    # Tables are drawn by lot, so all that one played counts as a single deal.
    return (replace(one, game=0) for one in outcomes_of(played)), past


def _counted(played: Iterable[StoredMatch], out: Set[int]) -> Iterator[StoredMatch]:
    return (match for match in played if match.played and out.isdisjoint(match.seating))
