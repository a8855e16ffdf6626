"""Declares each setting once. Flags and the keys of a file are made and checked from this.

A field's annotation holds its type, its range (`Meta`), how people spell it (`_Spelling`) and how
it is presented (`Help`). What a person wrote is first read by its spelling, which is more
forgiving than JSON's, and `msgspec.convert` then holds it to the type and the range.
"""

from collections.abc import Callable, Mapping
from datetime import datetime
from pathlib import Path
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from msgspec import Meta, Struct, ValidationError, convert
from msgspec.structs import fields, replace

from arena import text
from arena.errors import UsageError
from arena.perudo.options import canonical, make_rules
from arena.perudo.rules import MAX_PLAYERS, PRESETS, Rules
from arena.programs.files import MOST_MB, USUAL_MB
from arena.referee.faults import Limits
from arena.sandbox.packages import normalised

_DEFAULT = Limits()


class Help(Struct, frozen=True):
    """Presents a setting that a command may offer."""

    metavar: str | None
    text: str
    unset: str | None = None  # what happens if it is left at None


class _Spelling(Struct, frozen=True):
    """Reads what a person wrote. `wanted` says what would do, given `range` and `choices`."""

    read: Callable[[Any], object]
    wanted: str


def _number(value: object) -> float:
    return float(str(value))


def _word(value: object) -> str:
    return canonical(str(value))


def _line(value: object) -> object:
    return str(value) if type(value) is int else value


def _moment(value: object) -> datetime:
    if ":" not in str(value):
        raise ValueError("A date alone could mean its start or its end.")
    return datetime.fromisoformat(str(value).strip()).astimezone()


def _names(value: object) -> list[str]:
    items = text.comma_separated(value) if isinstance(value, str) else value
    return [item.strip() for item in convert(items, list[str])]


def _packages(value: object) -> list[str]:
    return sorted({normalised(name) for name in _names(value) if name})


def _cuts(value: object) -> object:
    if isinstance(value, str) and _word(value) in ("auto", "none"):
        return "auto" if _word(value) == "auto" else []
    items = text.comma_separated(str(value)) if type(value) in (str, int) else value
    sizes = convert([_number(item) for item in convert(items, list)], list[int], strict=False)
    if sizes != sorted(set(sizes), reverse=True) or (isinstance(value, str) and not sizes):
        raise ValueError("Each cut leaves fewer bots.")
    return sizes


def _pairs(value: object) -> dict[str, object]:
    if not isinstance(value, dict):
        items = convert([value] if isinstance(value, str) else value, list[str])
        value = dict(item.split("=", 1) for item in items)
    return {canonical(key): setting for key, setting in value.items()}


_FROM_TO = "from {range.ge} to {range.le}"
_CHOICE = _Spelling(_word, "{choices}")
_PRESET = _Spelling(
    lambda value: value, 'the name of a preset, such as "perudo", and change options with rule'
)
_Whole = Annotated[int, _Spelling(_number, f"a whole number {_FROM_TO}")]
_Megabytes = Annotated[int, _Spelling(_number, f"a whole number of megabytes {_FROM_TO}")]
_Seconds = Annotated[
    float,
    Meta(ge=0.001, le=3600),
    _Spelling(_number, f"a number of seconds {_FROM_TO}, such as 0.05"),
]
_Bank = Annotated[
    float, Meta(ge=0, le=3600), _Spelling(_number, f"a number of seconds {_FROM_TO}, such as 5")
]
_Switch = Annotated[bool, _Spelling(_word, "true or false")]
_Line = Annotated[
    str, Meta(pattern=rf"\A[^{text.CONTROLS}]+\Z"), _Spelling(_line, "one line of text")
]
_Moment = Annotated[
    datetime, _Spelling(_moment, "a date and a time, such as 2030-05-01T17:00:00+02:00")
]
_Names = Annotated[
    tuple[Annotated[str, Meta(pattern=r"\A[^\0]+\Z")], ...],
    Meta(min_length=1),
    _Spelling(_names, "a list of bots, with none left blank"),
]
_Packages = Annotated[
    tuple[Annotated[str, Meta(pattern=r"\A[a-z0-9]+(-[a-z0-9]+)*\Z")], ...],
    _Spelling(_packages, 'the names that pip installs them by, such as "scipy", with no versions'),
]
_Cuts = Annotated[
    Literal["auto"] | tuple[Annotated[int, Meta(ge=2)], ...],
    _Spelling(_cuts, "auto, or the sizes to cut the field to, largest first, such as 16, 8, 4"),
]
_Pairs = Annotated[dict[str, object], _Spelling(_pairs, "KEY=VALUE, such as dice=3")]


class Settings(Struct, frozen=True, kw_only=True):
    """Holds what a tournament or a contest is to be. `None` leaves the choice to the arena."""

    name: Annotated[_Line, Help("TEXT", "A title for the tournament.")] | None = None
    bots: Annotated[_Names, Help("A,B", "Who plays.", "all active")] | None = None
    against: Annotated[_Names, Help("A,B", "Fixed opponents for every entrant.")] | None = None
    rules: Annotated[str, _PRESET, Help("PRESET", f"One of {', '.join(PRESETS)}.")] = "perudo"
    rule: Annotated[_Pairs, Help("KEY=VALUE", "Change one option of them.")] = {}
    table_size: (
        Annotated[
            _Whole, Meta(ge=2, le=MAX_PLAYERS), Help("K", "Seats at a table.", "4, or all the bots")
        ]
        | None
    ) = None
    games: Annotated[
        _Whole,
        Meta(ge=1, le=10_000_000),
        Help("N", "The least that each bot plays, or the mean over stages."),
    ] = 400
    match_games: (
        Annotated[_Whole, Meta(ge=1, le=10_000), Help("N", "Games in a match.", "10 at most")]
        | None
    ) = None
    stages: Annotated[_Cuts, Help("auto|16,8,4", "Cut the field, and play on.", "none")] = ()
    knockout: Annotated[_Switch, Help(None, "End in a seeded bracket.")] = False
    tie_games: (
        Annotated[_Whole, Meta(ge=1, le=1_000_000), Help("N", "Games in each tie.", "by --games")]
        | None
    ) = None
    independent_deals: Annotated[
        _Switch, Help(None, "Fresh dice for every match, or the same for each rotation of a table.")
    ] = False
    rating: Annotated[
        Literal["trueskill", "openskill"], _CHOICE, Help("SYSTEM", "trueskill or openskill.")
    ] = "trueskill"
    score: Annotated[
        Literal["places", "wins"],
        _CHOICE,
        Help("places|wins", "What counts: every place, or only winning."),
    ] = "places"
    seed: Annotated[_Line, Help("S", "Fixes the schedule and the dice.", "secret")] | None = None
    hold: Annotated[_Switch, Help(None, "Keep it off the site until it is published.")] = False
    workers: (
        Annotated[_Whole, Meta(ge=1, le=256), Help("W", "Matches played at once.", "one a core")]
        | None
    ) = None
    move_time: Annotated[_Seconds, Help("SECONDS", "A bot's time for a move.")] = (
        _DEFAULT.move_seconds
    )
    start_time: Annotated[_Seconds, Help("SECONDS", "Its time to start.")] = _DEFAULT.start_seconds
    time_bank: Annotated[_Bank, Help("SECONDS", "Its extra time in each game.")] = (
        _DEFAULT.bank_seconds
    )
    memory: Annotated[
        _Megabytes, Meta(ge=32, le=1_000_000), Help("MB", "The memory it may hold.")
    ] = _DEFAULT.memory_mb
    packages: Annotated[_Packages, Help("A,B", "Installed packages that it may import.")] = ()
    max_size: Annotated[_Megabytes, Meta(ge=1, le=MOST_MB), Help("MB", "Its size, unpacked.")] = (
        USUAL_MB
    )
    # For a live contest.
    closes_at: _Moment | None = None
    bots_per_owner: Annotated[_Whole, Meta(ge=1, le=100)] = 1
    uploads_per_hour: Annotated[_Whole, Meta(ge=1, le=100_000)] = 60
    quota: Annotated[_Megabytes, Meta(ge=1, le=1_000_000)] | None = None
    season: Annotated[_Line, Help("NAME", "A new name starts a fresh ladder.")] | None = None
    signup: Annotated[
        Literal["closed", "approval", "open"],
        _CHOICE,
        Help("closed|approval|open", "Whether people may ask for a token, or take one."),
    ] = "closed"
    signup_terms: Annotated[str, Meta(max_length=20_000), _Spelling(_line, "text")] = ""
    signups_per_hour: Annotated[_Whole, Meta(ge=1, le=100_000)] = 60
    private: Annotated[_Switch, Help(None, "Show the site only to those with a token.")] = False
    # The file that these came from, and its own `bots`, which may be paths relative to it.
    file: Path | None = None
    listed: tuple[str, ...] | None = None

    @property
    def game_rules(self) -> Rules:
        return make_rules(self.rules, self.rule)

    @property
    def limits(self) -> Limits:
        return Limits(self.move_time, self.start_time, self.memory, self.time_bank, self.packages)


class Declaration:
    """Takes apart the annotation of one field of `Settings`."""

    def __init__(self, key: str, annotation: Any) -> None:
        self._key = key
        self._annotation = annotation
        self.type, *extras = get_args(annotation)
        by_class = {type(extra): extra for extra in extras}
        self._spelling: _Spelling = by_class[_Spelling]
        self._range: Meta | None = by_class.get(Meta)
        self.help: Help | None = by_class.get(Help)
        self.choices = get_args(self.type) if get_origin(self.type) is Literal else ()

    def check(self, value: object, written_as: str) -> Any:
        """Return the value in its proper type. `written_as` is the setting's name in an error."""
        try:
            return convert(self._spelling.read(value), self._annotation, strict=False)
        except (ValidationError, ValueError, OverflowError):
            shown = "that" if self._key == "seed" else text.one_line(repr(value), 60)
            choices = " or ".join(self.choices)
            wanted = self._spelling.wanted.format(range=self._range, choices=choices)
            raise UsageError(f"{written_as} cannot be {shown}", f"use {wanted}.") from None


def _without_none(annotation: Any) -> Any:
    return get_args(annotation)[0] if get_origin(annotation) is Union else annotation


DECLARATIONS = {
    field.name: Declaration(field.name, annotation)
    for field in fields(Settings)
    if get_origin(annotation := _without_none(field.type)) is Annotated
}
KEYS = tuple(DECLARATIONS)


def checked(values: Mapping[str, object], spell: Callable[[str], str] = str) -> dict[str, Any]:
    """Return the values in their proper types. `spell` gives a key as its user wrote it."""
    changes = {key: DECLARATIONS[key].check(value, spell(key)) for key, value in values.items()}
    make_rules(changes.get("rules", "perudo"), changes.get("rule", {}))
    return changes


def overridden(settings: Settings, changes: Mapping[str, Any]) -> Settings:
    """Lay checked values over the settings. `rule` is laid over one option at a time."""
    return replace(settings, **{**changes, "rule": settings.rule | changes.get("rule", {})})
