"""Plays `lab.compare`."""

from collections.abc import Mapping, Sequence
from numbers import Real

from msgspec.structs import asdict

from arena.errors import UsageError
from arena.formats.compare import StoppingRule
from arena.lab._bench import RULES_AND_LIMITS, Bench
from arena.recorded.packed import PackedGames
from arena.records import GameRecord
from arena.settings.model import Settings
from arena.workbench.compare import Comparer, Comparison

KEYS = (*RULES_AND_LIMITS, "match_games", "seed", "workers")
_MOST_GAMES = 10**9


class Compared(Comparison, frozen=True, kw_only=True):
    records: Sequence[GameRecord]

    def __repr__(self) -> str:
        gap = f"difference={self.difference}, low={self.low}, high={self.high}"
        return f"Comparison(verdict={self.verdict!r}, {gap}, games={self.games})"


def stopping_rule(
    error: float, margin: float, max_games: int | None, games: int | None
) -> StoppingRule:
    if games is not None and max_games is not None:
        raise UsageError("Give games for a fixed run or max_games for a limit, but not both.")
    counts = {
        name: int(_within(name, value, 2, _MOST_GAMES, whole=True))
        for name, value in (("max_games", max_games), ("games", games))
        if value is not None
    }
    error, margin = _within("error", error, 0.001, 20), _within("margin", margin, 0.1, 50)
    return StoppingRule(error / 100, margin / 100, **counts)


def play(
    bench: Bench,
    settings: Settings,
    words: Sequence[str],
    params: Mapping[str, float] | None,
    rule: StoppingRule,
) -> Compared:
    comparer = Comparer(bench.finder(settings).find_all(words, params), settings, rule)
    records = PackedGames()
    found = comparer.run(bench.machines(settings), lambda _: None, records.append)
    for _, fault in sorted(comparer.first_faults.items()):
        bench.warn_of_faults(fault.message, fault.detail)
    return Compared(**asdict(found), records=records)


def _within(name: str, value: float, lowest: float, highest: float, whole: bool = False) -> float:
    if not (isinstance(value, Real) and lowest <= value <= highest) or (whole and value % 1):
        wanted = f"{'a whole' if whole else 'a'} number from {lowest:,} to {highest:,}"
        raise UsageError(f"{name} cannot be {value!r}", f"use {wanted}.")
    return float(value)
