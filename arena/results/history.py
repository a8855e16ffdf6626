"""Looks up what was played: games, lists of games, and one bot's habits, faults and output."""

from collections.abc import Iterator
from functools import cached_property
from itertools import islice

from msgspec import Struct

from arena import seeds
from arena.analysis.style import Stats, study
from arena.errors import ArenaError, Remedy
from arena.records import GameRecord, unpack_play, without_remarks
from arena.results.causes import Repeats, distinct
from arena.store import bots, competitions, entrants, games, matches, owners, public, reports
from arena.store.bots import Version
from arena.store.competitions import Competition, Origin
from arena.store.database import Transaction
from arena.store.entrants import Entrant
from arena.store.games import StoredGame
from arena.store.matches import StoredMatch
from arena.store.reports import Totals
from arena.store.values import DamagedError

RECENT_GAMES = 400


class Appearance(Struct, frozen=True):
    """One bot's seat in one game."""

    game: StoredGame
    entrant: int
    void: bool  # A disqualified bot sat in it.

    @property
    def won(self) -> bool:
        return self.game.winner == self.entrant


class Located(Struct, frozen=True):
    """One version of a bot in one competition."""

    competition: Competition
    entrant: int
    version: Version


class Sample(Struct, frozen=True):
    """Which of a version's games are to be studied."""

    bot: Version
    competition: Competition | None  # None for wherever it played
    most: int | None = RECENT_GAMES  # the latest


class BotLog(Struct, frozen=True):
    totals: Totals
    faults: list[Repeats]
    output: list[tuple[int, str]]  # by match


class History:
    """Reads games within one transaction, and remembers whose they are."""

    def __init__(self, tx: Transaction) -> None:
        self._tx = tx
        self._competitions: dict[int, Competition] = {}
        self._entrants: dict[int, dict[int, Entrant]] = {}

    def match_up_to(self, game_id: int, most: int | None = None) -> list[GameRecord]:
        """Give that game, after the earlier ones of its match: all, or `most` games in all."""
        stored = games.of(self._tx, games.match_with(self._tx, game_id))
        up_to = [game for game in stored if game.id <= game_id]
        return [self.record(game) for game in up_to[-(most or 0) :]]

    def game(self, game_id: int) -> GameRecord:
        stored = games.of(self._tx, games.match_with(self._tx, game_id))
        return self.record(next(game for game in stored if game.id == game_id))

    def origin_of(self, game_id: int) -> Origin:
        return self._competition(games.match_with(self._tx, game_id).competition_id).origin

    def records(
        self,
        competition: Competition,
        *,
        bot: str | None = None,
        match: int | None = None,
        with_faults: bool = False,
        won: bool | None = None,
    ) -> Iterator[GameRecord]:
        """Give a competition's games in order. With a `bot`, the fault or the win is its own."""
        tx = self._tx
        its = set(self._entries(bot, competition).values()) if bot else set()
        numbers = [matches.played_by(tx, competition, its)] if bot else []
        numbers += [matches.with_faults(tx, competition)] if with_faults else []
        if numbers:
            found = matches.numbered(tx, competition, set.intersection(*numbers))
        else:
            found = matches.every(tx, competition, played=True, public_number=match)
        for one in (one for one in found if match in (None, one.public_number)):
            faults = reports.faults_in(tx, one) if with_faults else []
            faulty = {fault.game for fault in faults if not bot or fault.entrant in its}
            for game in games.of(tx, one):
                if (game.id in faulty or not with_faults) and won in (None, game.winner in its):
                    yield self.record(game)

    def appearances(
        self,
        name: str,
        *,
        version: int | None = None,
        competition: Competition | None = None,
        before: int | None = None,
        after: int | None = None,
        with_faults: bool = False,
    ) -> Iterator[Appearance]:
        """Give a bot's games in any competition: newest first, or with `after`, oldest first."""
        tx = self._tx
        for match, entrant in matches.latest_of(
            tx,
            name,
            version=version,
            competition=competition,
            before=before,
            after=after,
            faulty=with_faults,
        ):
            void = any(one.disqualified for one in self.seated(match))
            faults = reports.faults_in(tx, match) if with_faults else []
            faulty = {fault.game for fault in faults if fault.entrant == entrant}
            for game in games.beyond(tx, match, before, after):
                if game.id in faulty or not with_faults:
                    yield Appearance(game, entrant, void)

    def locate(
        self, name: str, competition: Competition | None, version: int | None = None
    ) -> Located:
        """Find a bot in that competition, or else where it played last."""
        tx, name = self._tx, bots.find(self._tx, name).current.name
        played = matches.latest_of(tx, name, version=version, competition=competition)
        places = [(match.competition_id, entrant) for match, entrant in islice(played, 1)]
        entries = entrants.entries_of(tx, name)
        places += [  # where it has yet to play
            (entry.competition_id, entry.entrant)
            for entry in reversed(entries)
            if version in (None, entry.version)
            and (
                not competition
                or (entry.competition_id == competition.id and not competition.is_batch)
            )
        ]
        who = name if version is None else f"Version {version} of {name}"
        if not places and competition:
            raise ArenaError(f"{who} did not play in {competition.label}", Remedy.LIST_TOURNAMENTS)
        if not places:
            raise ArenaError(f"{who} has played no tournament yet", Remedy.START_TOURNAMENT)
        competition_id, entrant = places[0]
        there = [entry for entry in entries if entry.competition_id == competition_id]
        if version is None and any(entry.withdrawn for entry in there):
            entrant = next((entry.entrant for entry in there if not entry.withdrawn), entrant)
        competition = competition or self._competition(competition_id)
        return Located(
            competition, entrant, entrants.of(tx, competition, [entrant])[entrant].version
        )

    def log(self, where: Located, match: int | None, limit: int | None) -> BotLog:
        """Give each distinct fault and the output of `limit` matches, or with none, everything."""
        tx, competition, entrant = self._tx, where.competition, where.entrant
        faults = reports.faults_of(tx, competition, entrant, match)
        return BotLog(
            totals=reports.totals_of(tx, competition, entrant),
            faults=distinct(faults) if limit else [Repeats(one, 1, [one.game]) for one in faults],
            output=list(reports.output_of(tx, competition, entrant, limit, match)),
        )

    def sample(self, name: str, asked: Competition | None, version: int | None = None) -> Sample:
        """Choose a bot's games in that competition, or else where it played last.

        A ladder gives its latest games, and unless it was asked for, those from elsewhere too.
        """
        where = self.locate(name, asked, version)
        bot, competition = where.version, where.competition
        if competition.is_batch or (competition.is_ladder and not asked):
            return Sample(bot, None)
        return Sample(bot, competition, RECENT_GAMES if competition.is_ladder else None)

    def games_in(self, sample: Sample) -> Iterator[GameRecord]:
        """Give a sample's games, newest first."""
        return (self.record(one.game) for one in self._counted(sample))

    def habits(self, sample: Sample) -> Stats:
        own: dict[int, int] = {}  # by competition, the newest first
        met: set[tuple[int, int]] = set()
        studied: set[tuple[int, int]] = set()  # matches

        def games() -> Iterator[GameRecord]:
            for one in self._counted(sample):
                match = one.game.match
                own.setdefault(match.competition_id, one.entrant)
                others = set(match.seating) - {one.entrant}
                met.update((match.competition_id, other) for other in others)
                studied.add((match.competition_id, match.number))
                yield self.record(one.game)

        found = study(sample.bot.name, games())
        for newest, entrant in islice(own.items(), 1):
            others = [other for where, other in met if where == newest]
            # Timing all that the others ever played would read most of a ladder.
            timed = [match for where, match in studied if where == newest] if sample.most else None
            found.bot.move_seconds = reports.seconds_a_move(self._tx, newest, [entrant], timed)
            found.field.move_seconds = reports.seconds_a_move(self._tx, newest, others, timed)
        return found

    def seated(self, match: StoredMatch) -> list[Entrant]:
        known = self._entrants.setdefault(match.competition_id, {})
        if new := set(match.seating) - known.keys():
            known |= entrants.of(self._tx, self._competition(match.competition_id), new)
        if not known.keys() >= set(match.seating):
            raise DamagedError(f"Match {match.public_number}")
        return [known[entrant] for entrant in match.seating]

    def competition_of(self, match: StoredMatch) -> Competition:
        return self._competition(match.competition_id)

    def record(self, game: StoredGame) -> GameRecord:
        match, competition = game.match, self._competition(game.match.competition_id)
        seated = [entrant.version for entrant in self.seated(match)]
        try:
            bot_seeds, rounds = unpack_play(game.play)
        except ValueError:
            raise DamagedError(f"Game {game.id}") from None
        if silent := [seat for seat, bot in enumerate(seated) if self._is_muted(bot.name)]:
            rounds = without_remarks(rounds, silent)
        return GameRecord(
            id=game.id,
            tournament=match.batch or competition.number or 0,
            match=match.public_number,
            game=game.number,
            match_games=match.games,
            deal=seeds.deal_name(match.public_deal_set, game.number),
            move_seconds=competition.setup.limits.move_seconds,
            bank_seconds=competition.setup.limits.bank_seconds,
            rules=competition.setup.rules,
            bots=tuple(bot.name for bot in seated),
            versions=tuple(bot.number for bot in seated),
            seeds=bot_seeds,
            rounds=rounds,
            places=game.places,
            stage=competition.stage_of(match.number),
        )

    @cached_property
    def _muted(self) -> set[str]:
        return public.muted(self._tx) if public.is_restricted(self._tx) else set()

    def _is_muted(self, name: str) -> bool:
        return name in self._muted or owners.name_stem(name) in self._muted

    def _competition(self, competition_id: int) -> Competition:
        if competition_id not in self._competitions:
            self._competitions[competition_id] = competitions.by_id(self._tx, competition_id)
        return self._competitions[competition_id]

    def _entries(self, name: str, competition: Competition) -> dict[int, int]:
        """Give a bot's numbers in a competition, by version. Raises if a tournament lacks it."""
        name = bots.find(self._tx, name).current.name
        if not competition.is_ladder:
            self.locate(name, competition)
        entries = reversed(entrants.entries_of(self._tx, name))
        return {one.version: one.entrant for one in entries if one.competition_id == competition.id}

    def _counted(self, sample: Sample) -> Iterator[Appearance]:
        """Give the games that no other bot has made void. A cheat's own are still of interest."""

        def counts(one: Appearance) -> bool:
            seated = zip(one.game.match.seating, self.seated(one.game.match), strict=True)
            return not any(other.disqualified for at, other in seated if at != one.entrant)

        bot = sample.bot
        played = self.appearances(bot.name, version=bot.number, competition=sample.competition)
        return islice(filter(counts, played), sample.most)
