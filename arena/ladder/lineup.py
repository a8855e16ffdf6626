"""Which bots a running ladder may seat: the active ones, less any that can't be run just now."""

from collections.abc import Callable, Iterable
from time import monotonic

from arena import text
from arena.errors import ArenaError
from arena.execution.workers import Workers
from arena.formats.base import PlannedMatch
from arena.formats.ladder import Ladder
from arena.languages.python import RUNTIME as PYTHON
from arena.programs.imports import imports_of
from arena.programs.program import Program, unpack
from arena.results import ratings
from arena.running import archives_in
from arena.sandbox import packages
from arena.store import competitions, entrants, owners, reports
from arena.store.bots import Version
from arena.store.competitions import Competition
from arena.store.database import Database
from arena.store.values import DamagedError

_RETRY_SECONDS = 30


class Lineup:
    def __init__(
        self, database: Database, ladder: Competition, warn: Callable[[str], None]
    ) -> None:
        self.versions: dict[int, Version] = {}  # all that it has met, by entrant number
        self._database = database
        self._ladder = ladder
        self._warn = warn
        self._active: dict[int, Version] = {}
        self._games: dict[int, int] = {}
        self._reasons: dict[int, str | None] = {}  # why each is set aside, as stored
        self._retry_at: dict[int, float] = {}
        self._sound: set[int] = set()
        self._runtimes: dict[str, ArenaError | None] = {}
        self._read_at = monotonic()
        found = packages.find(ladder.setup.limits.packages).values()
        offered = {"numpy", *packages.top_modules(found)}
        self._withdrawn = set(ladder.setup.offered_modules) - offered

    def read(self) -> None:
        """Catch up with uploads, retirements and disqualifications."""
        self._read_at = monotonic()
        with self._database.read() as tx:
            ladder = competitions.by_id(tx, self._ladder.id)
            self._active = ratings.ranked(tx, ladder)
            self._games = ratings.games_counted(tx, ladder, self._active.keys())
            entered = entrants.of(tx, ladder, self._active)
        self._reasons = {number: entrant.set_aside for number, entrant in entered.items()}
        self.versions |= self._active
        if self._active.keys() - entered.keys():
            with self._database.write() as tx:  # Afresh, so that no disqualification slips between.
                active = ratings.ranked(tx, ladder)
                new = active.keys() - entrants.of(tx, ladder, active).keys()
                entrants.add(tx, ladder.id, {number: active[number] for number in new})
            self.read()

    def check(self, workers: Workers) -> None:
        """Set aside each bot that the workers can't run, and take back each that they now can."""
        self._runtimes = {name: None for name, error in self._runtimes.items() if not error}
        for number in self._due(self._active.keys() - self._sound):
            self._judge(number, self._obstacle(self._active[number], workers))

    def set_aside_for(self, match: PlannedMatch, reason: str) -> None:
        """Set aside the bots of a match that kept being lost: the new ones, if it has any."""
        new = [number for number in match.seating if not self._games.get(number)]
        for number in new or match.seating:
            self._judge(number, ArenaError("The machine kept failing to play its match", reason))

    def doubt(self) -> None:
        """Have the next check look at every bot again."""
        self._sound.clear()
        self._runtimes.clear()

    def last_costs(self) -> dict[int, float]:
        return self._database.read_patiently(
            lambda tx: reports.last_seconds(tx, self._ladder.id, self._active)
        )

    def wants_a_check(self) -> bool:
        return bool(self._due(number for number, reason in self._reasons.items() if reason))

    def tell(self, form: Ladder) -> None:
        """Give the format the bots that may play."""
        playable = self._due(self._active)
        form.update(
            {bot: owners.name_stem(self._active[bot].name) for bot in playable}, self._games
        )

    def _judge(self, number: int, error: ArenaError | None) -> None:
        if error:
            self._retry_at[number] = monotonic() + _RETRY_SECONDS
            self._sound.discard(number)
        else:
            self._sound.add(number)
        reason = error.without_hint if error else None  # A hint may hold this machine's paths.
        if reason != self._reasons.get(number):
            name = self.versions[number].name
            self._warn(f"{name} is set aside. {error}" if error else f"{name} is back.")
            with self._database.write() as tx:
                entrants.set_aside(tx, self._ladder.id, number, reason)
            self._reasons[number] = reason

    def _due(self, numbers: Iterable[int]) -> list[int]:
        """Leave out the bots that failed a check too recently for another."""
        return [number for number in numbers if self._retry_at.get(number, 0) <= self._read_at]

    def _obstacle(self, bot: Version, workers: Workers) -> ArenaError | None:
        runtime = bot.program.entry
        if runtime not in self._runtimes:
            try:
                workers.require([bot.program])
                self._runtimes[runtime] = None
            except ArenaError as error:
                self._runtimes[runtime] = error
        try:
            archive = archives_in(self._database)(bot.program.digest)
        except DamagedError as error:
            return error
        return self._runtimes[runtime] or self._lacking(bot.program, archive)

    def _lacking(self, program: Program, archive: bytes) -> ArenaError | None:
        """Give the error for a bot that needs a package which has been taken off the list."""
        if self._withdrawn and program.entry == PYTHON.entry:
            needed = imports_of(unpack(archive), program.main).required & self._withdrawn
            if needed:
                cause = f"It imports {text.listed(sorted(needed))}, which bots no longer get"
                return ArenaError(cause, "put that back in packages.")
        return None
