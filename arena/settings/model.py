"""A tournament's settings. Flags and the keys of a file are checked here, in the same way."""

import contextlib
from collections.abc import Callable, Mapping
from datetime import datetime
from pathlib import Path
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from arena import text
from arena.errors import UsageError
from arena.perudo.options import canonical, make_rules
from arena.perudo.rules import MAX_PLAYERS, Rules
from arena.rating.systems import SYSTEMS
from arena.referee.faults import Limits

_DEFAULT = Limits()


class Settings(Struct, frozen=True, kw_only=True):
    """`None` leaves the choice to the arena."""

    name: str | None = None
    bots: tuple[str, ...] | None = None
    against: tuple[str, ...] | None = None
    rules: str = "perudo"
    rule: dict[str, object] = {}
    table_size: int | None = None
    games: int = 400
    match_games: int | None = None
    independent_deals: bool = False
    rating: str = "trueskill"
    seed: str | None = None
    workers: int | None = None
    move_time: float = _DEFAULT.move_seconds
    start_time: float = _DEFAULT.start_seconds
    memory: int = _DEFAULT.memory_mb
    # For a live contest.
    closes_at: datetime | None = None
    bots_per_owner: int = 1
    uploads_per_hour: int = 60
    # The file that these came from, and its own `bots`, which may be paths relative to it.
    file: Path | None = None
    listed: tuple[str, ...] | None = None

    @property
    def game_rules(self) -> Rules:
        return make_rules(self.rules, self.rule)

    @property
    def limits(self) -> Limits:
        return Limits(self.move_time, self.start_time, self.memory)


def with_flags(settings: Settings, flags: Mapping[str, object]) -> Settings:
    """Flags that were given win; `--rule` wins one option at a time."""
    given = {key: value for key, value in flags.items() if value not in (None, ())}
    changes = checked(given, lambda key: f"--{key.replace('_', '-')}")
    changes["rule"] = {**settings.rule, **changes.get("rule", {})}
    return replace(settings, **changes)


def checked(values: Mapping[str, object], spell: Callable[[str], str]) -> dict[str, Any]:
    """The values in their proper types. `spell` gives a key as its user wrote it."""
    changes: dict[str, Any] = {}
    for key, value in values.items():
        try:
            changes[key] = KEYS[key](value)
        except ValueError as wanted:
            shown = "that" if key == "seed" else text.one_line(repr(value), 60)
            raise UsageError(f"{spell(key)} cannot be {shown}", f"use {wanted}.") from None
    make_rules(changes.get("rules", "perudo"), changes.get("rule", {}))
    return changes


# Each converter raises ValueError with a description of what it would take.


def _whole(low: int, high: int, unit: str = "") -> Callable[[object], int]:
    def convert(value: object) -> int:
        number = _number(value)
        if not (low <= number <= high and number.is_integer()):
            raise ValueError(f"a whole number{unit} from {low} to {high}")
        return int(number)

    return convert


def _seconds(value: object) -> float:
    if not 0.001 <= _number(value) <= 3600:
        raise ValueError("a number of seconds from 0.001 to 3600, such as 0.05")
    return _number(value)


def _number(value: object) -> float:
    try:
        return float(str(value))
    except ValueError:
        return float("nan")  # which lies in no range


def _switch(value: object) -> bool:
    word = str(value).strip().casefold()
    if word not in ("true", "false"):
        raise ValueError("true or false")
    return word == "true"


def _words(value: object) -> str:
    if type(value) not in (str, int) or not str(value) or text.one_line(str(value)) != str(value):
        raise ValueError("one line of text")
    return str(value)


def _preset(value: object) -> str:
    if not isinstance(value, str):
        raise ValueError('the name of a preset, such as "perudo", and change options with rule')
    return value


def _moment(value: object) -> datetime:
    """A date alone could mean its start or its end, so it is refused."""
    with contextlib.suppress(ValueError, OverflowError):
        if ":" in str(value):
            return datetime.fromisoformat(str(value).strip()).astimezone()
    raise ValueError("a date and a time, such as 2030-05-01T17:00:00+02:00")


def _system(value: object) -> str:
    if (name := canonical(str(value))) not in SYSTEMS:
        raise ValueError(" or ".join(SYSTEMS))
    return name


def _names(value: object) -> tuple[str, ...]:
    items = text.comma_separated(value) if isinstance(value, str) else value
    if not isinstance(items, list | tuple) or not items:
        raise ValueError("a list of bots")
    if not all(isinstance(item, str) and item.strip() and "\0" not in item for item in items):
        raise ValueError("a list of bots, with none left blank")
    return tuple(item.strip() for item in items)


def _overrides(value: object) -> dict[str, object]:
    if isinstance(value, dict):
        return {canonical(key): setting for key, setting in value.items()}
    items = [value] if isinstance(value, str) else value
    if not isinstance(items, list | tuple) or not all("=" in str(item) for item in items):
        raise ValueError("KEY=VALUE, such as dice=3")
    pairs = (str(item).split("=", 1) for item in items)
    return {canonical(key): setting for key, setting in pairs}


KEYS: dict[str, Callable[[object], object]] = {
    "name": _words,
    "bots": _names,
    "against": _names,
    "rules": _preset,
    "rule": _overrides,
    "table_size": _whole(2, MAX_PLAYERS),
    "games": _whole(1, 10_000_000),
    "match_games": _whole(1, 10_000),
    "independent_deals": _switch,
    "rating": _system,
    "seed": _words,
    "workers": _whole(1, 256),
    "move_time": _seconds,
    "start_time": _seconds,
    "memory": _whole(32, 1_000_000, " of megabytes"),
    "closes_at": _moment,
    "bots_per_owner": _whole(1, 100),
    "uploads_per_hour": _whole(1, 100_000),
}
