"""What a ladder's age costs, and what a slow bot costs a newcomer."""

import shutil
from collections.abc import Iterator
from pathlib import Path
from random import Random
from statistics import median
from time import perf_counter, sleep

from arena.perudo.rules import Rules
from arena.programs.program import Program, digest_of, pack
from arena.programs.submission import Submission
from arena.records import MatchResult, PlayedGame, SeatReport
from arena.referee.faults import Limits
from arena.store import bots, competitions, entrants, matches
from arena.store.competitions import Competition, Setup
from arena.store.database import Database, Transaction
from arena.store.matches import Finished, StoredMatch
from arena.store.values import now
from benchmarks import rig
from benchmarks.rig import Figure

_ACTIVE, _SEATS, _MATCH_GAMES = 250, 4, 10
_PASS = ("ladder", "--until-idle", "--games", _MATCH_GAMES)
_SLEEPER = rig.TRIVIAL.replace("    if", "    __import__('time').sleep(0.9)\n    if")


def old_ladder() -> Iterator[Figure]:
    """Time `arena ladder --until-idle` with nothing to play, and then with one upload to play."""
    databases = [_ladder_with(past) for past in (1000, 10_000)]
    for what, uploads in (("an idle pass", False), ("a pass after one upload", True)):
        runs = [[_pass(database, uploads, turn) for database in databases] for turn in range(5)]
        for at, (measure, unit) in enumerate((("time", "s"), ("memory", "MB"))):
            few, many = (median(run[size][at] for run in runs) for size in (0, 1))
            basis = f"{many:.2f} {unit} over {few:.2f} {unit}"
            yield Figure(f"{measure} of {what}, 10,000 past versions over 1,000", many / few, basis)


def slow_bot() -> Iterator[Figure]:
    """Upload a quick bot while two workers play the samples and a bot that sleeps 0.9 s a move."""
    waits = []
    Path("sleeper.py").write_text(_SLEEPER)
    Path("newcomer.py").write_text(rig.TRIVIAL)
    for after in (0, 2, 10, 30):
        database = Path(shutil.copy(rig.field(None), f"slow-{after}.db"))
        rig.timed(database, "submit", "--no-check", "sleeper.py")
        with (
            rig.running(database, "ladder", "--workers", 2, "--games", 200),
            Database(str(database)) as opened,
        ):
            sleep(after)
            rig.timed(database, "submit", "--no-check", "newcomer.py")
            uploaded = perf_counter()
            while not _has_played(opened, "newcomer"):
                sleep(0.1)
            waits.append(perf_counter() - uploaded)
    basis = "the longest of " + ", ".join(f"{wait:.1f}" for wait in waits)
    yield Figure("seconds until a newcomer has games beside a slow bot", max(waits), basis)


def _has_played(database: Database, name: str) -> bool:
    with database.read() as tx:
        return any(matches.latest_of(tx, name))


def _pass(database: Path, uploads: bool, turn: int) -> tuple[float, float]:
    if uploads:
        Path("upload.py").write_text(f"# upload {turn}{rig.TRIVIAL}")
        rig.timed(database, "submit", "--no-check", "upload.py", "--name", "bot-aaa")
    seconds, peak_mb, said = rig.measured(database, *_PASS)
    assert ("Played" in said) == uploads
    return seconds, peak_mb


def _ladder_with(past: int) -> Path:
    """Store a ladder on which each upload has had a match. Its games have places, and no moves."""
    path, random = Path(f"ladder-{past}.db"), Random(0)
    letters = "abcdefghk"
    names = [f"bot-{a}{b}{c}" for a in letters for b in letters for c in letters][:_ACTIVE]
    with Database(str(path), create=True) as database, database.write() as tx:
        setup = Setup(rules=Rules(), limits=Limits(), table_size=0)
        ladder, active = competitions.choose_ladder(tx, setup, None), {}
        for number, name in enumerate([*names, *random.choices(names, k=past)]):
            files = {"bot.py": f"# {number}{rig.TRIVIAL}".encode()}
            program = Program(digest_of(files), "bot.py", "bot.py")
            version, _ = bots.add(tx, Submission(name, program, pack(files)))
            entrants.add(tx, ladder.id, {version.id: version})
            active[name] = version.id
            others = [bot for bot in active.values() if bot != version.id]
            if len(others) >= _SEATS - 1:
                _add_match(tx, ladder, (version.id, *random.sample(others, _SEATS - 1)), random)
    rig.timed(path, *_PASS)  # which rates it
    return path


def _add_match(
    tx: Transaction, ladder: Competition, seating: tuple[int, ...], random: Random
) -> None:
    number = competitions.by_id(tx, ladder.id).matches + 1
    first_game = competitions.reserve(tx, ladder.id, 1, _MATCH_GAMES)
    match = StoredMatch(
        ladder.id, number, seating, number, first_game, _MATCH_GAMES, played_at=now()
    )
    places = (random.sample(range(1, _SEATS + 1), _SEATS) for _ in range(_MATCH_GAMES))
    games = [PlayedGame(tuple(each), b"") for each in places]
    result = MatchResult(number, games, [SeatReport()] * _SEATS)
    matches.add(tx, [match])
    added = matches.save(tx, ladder, [Finished(match, result, [b""] * _MATCH_GAMES)])
    competitions.count_played(tx, ladder.id, added, sandboxed=True)
