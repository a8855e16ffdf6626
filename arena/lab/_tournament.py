"""Plays `lab.tournament`."""

import os
import tempfile
from collections.abc import Iterable, Sequence
from typing import Any

from msgspec.structs import asdict, replace

from arena import entries, text
from arena.lab._bench import RULES_AND_LIMITS, Bench, words
from arena.lab._compete import Word
from arena.recorded.packed import PackedGames
from arena.records import GameRecord
from arena.referee.runner import BotRunner
from arena.results.history import History
from arena.results.leaderboard import Standings, leaderboard
from arena.settings.model import Settings
from arena.store import bots
from arena.store.database import Database
from arena.tournament import run, start
from arena.tournament.draft import draft, table_size
from arena.workbench.contender import Contender

KEYS = (
    *RULES_AND_LIMITS,
    *("table_size", "games", "match_games", "independent_deals", "stages", "knockout", "tie_games"),
    *("rating", "score", "seed", "hold", "name", "workers"),
)


class Tournament(Standings, frozen=True, kw_only=True):
    records: Sequence[GameRecord]

    @property
    def ratings(self) -> list[dict[str, Any]]:
        """A flat dict for each bot, the best first, as `pandas.DataFrame` takes."""
        return [asdict(row) for row in self.bots]

    def __repr__(self) -> str:
        order = text.listed([row.name for row in self.bots], 8)
        return f"<tournament of {text.counted(self.played_games, 'game')}, best first: {order}>"


def play(
    bench: Bench,
    settings: Settings,
    entrants: Iterable[Word],
    against: Iterable[Word] | None,
    check: bool,
) -> Tournament:
    machines, playing = bench.machines(settings), list(dict.fromkeys(words(entrants)))
    fixed = words((settings.against or ()) if against is None else against)
    settings = replace(settings, against=tuple(fixed) or None)
    settings = replace(settings, table_size=table_size(settings, len(playing)))
    wanted = playing + fixed
    found = dict(zip(wanted, bench.finder(settings).find_all(wanted), strict=True))
    if check:
        with BotRunner(settings.limits, machines.sandboxed) as runner:
            for one in (one for one in found.values() if not one.version):
                entries.try_out(one.bot, settings, runner)
    database, names = _entered(bench, found)
    settings = replace(
        settings,
        listed=None,
        bots=tuple(names[word] for word in playing),
        against=tuple(names[word] for word in fixed) or None,
    )
    drafted = draft(database, settings, machines.sandboxed, check, bench.warn)
    # What it says of the seed is for a tournament that others rely on.
    warn = bench.warn if bench.db else lambda _: None
    played = run.play(database, start.new(database, drafted, machines.sandboxed, warn), machines)
    with database.read() as tx:
        history, table = History(tx), leaderboard(tx, played).standings
        for row in (row for row in table.bots if row.faults):
            log = history.log(history.locate(row.name, played, row.version), None, 1)
            bench.warn_of_faults(log.faults[0].first.message, log.faults[0].first.detail)
        return Tournament(**asdict(table), records=PackedGames(history.records(played)))


def _entered(bench: Bench, found: dict[str, Contender]) -> tuple[Database, dict[str, str]]:
    """Give a database that holds these bots, and the name that each word's bot has there."""
    target = bench.db or os.path.join(
        bench.cleanup.enter_context(tempfile.TemporaryDirectory(prefix="arena-")), "arena.db"
    )
    database = bench.database(target, create=True)
    # Storing a version again would make it its bot's current one.
    new = {word: one.bot for word, one in found.items() if not (bench.db and one.version)}
    with database.write() as tx:
        for submission in new.values():
            bots.add(tx, submission)
            for warning in submission.warnings:
                bench.warn(f"{submission.name}: {warning}")
    return database, {word: new[word].name if word in new else word for word in found}
