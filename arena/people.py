"""Real people, and telling which of them a row or a file means. None of this is ever public.

A wrong match gives one student another's grade, so a doubtful one is never made.
"""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable, Sequence
from functools import lru_cache, partial

from msgspec import Struct

IDS = ("canvas_id", "moodle_id", "id", "login", "email")  # the surest first
_OF_A_PLATFORM = ("canvas_id", "moodle_id")  # Nobody types these.


class Person(Struct, frozen=True, kw_only=True):
    """What a class list says of someone. What it doesn't say is empty."""

    name: str = ""
    id: str = ""  # the school's own number
    login: str = ""
    email: str = ""
    canvas_id: str = ""
    moodle_id: str = ""  # of a participant, which differs from one assignment to the next
    team: str = ""

    @property
    def ids(self) -> dict[str, str]:
        return {kind: value for kind in IDS if (value := getattr(self, kind))}

    def __str__(self) -> str:
        number = self.id or next(iter(self.ids.values()), "")
        return f"{self.name} ({number})" if self.name and number else self.name or number


class Match(Struct, frozen=True):
    known: int | None = None  # who it is, as an index
    by_name: bool = False  # No id bears it out.
    maybe: tuple[int, ...] = ()  # who it might be, if it can't be told


def match(claims: Sequence[Person], known: Sequence[Person]) -> list[Match]:
    """Find each claim among the known people. No two claims get the same person."""
    found: dict[int, Match] = {}
    tests: list[Callable[[Person, Person], bool]] = [partial(_same_id, kind) for kind in IDS]
    for test in (*tests, _same_number_and_name, _same_name_alone):
        taken = {one.known for one in found.values()}
        free = [at for at in range(len(known)) if at not in taken]
        fits = {
            claim: [at for at in free if test(claims[claim], known[at])]
            for claim in range(len(claims))
            if claim not in found
        }
        wanted = Counter(at for fitting in fits.values() for at in fitting)
        for claim, fitting in fits.items():
            if len(fitting) == 1 and wanted[fitting[0]] == 1:
                found[claim] = Match(fitting[0], by_name=test is _same_name_alone)
    return [
        found.get(at) or Match(maybe=tuple(n for n, one in enumerate(known) if _might_be(it, one)))
        for at, it in enumerate(claims)
    ]


def meant_by(typed: str, known: Sequence[Person]) -> list[int]:
    """Find whom a typed word or a folder's name may mean: an id, a name, or the two together."""
    whole, words = typed.strip().casefold(), _words(typed)

    def by_id(one: Person) -> bool:
        return whole in map(str.casefold, one.ids.values())

    def by_both(one: Person) -> bool:
        numbers = {_number(value) for value in one.ids.values()}
        rest = [word for word in words if _number(word) not in numbers]
        return len(rest) < len(words) and set(rest) <= {*_words(one.name), *_spellings(one.name)}

    def by_name(one: Person) -> bool:
        return same_name(typed, one.name)

    for test in (by_id, by_both, by_name):
        if found := [at for at, one in enumerate(known) if test(one)]:
            return found
    return []


def same_name(one: str, other: str) -> bool:
    """Compare names whatever their accents, and whether the family name comes first or last."""
    return not _spellings(one).isdisjoint(_spellings(other))


def _same_id(kind: str, one: Person, other: Person) -> bool:
    if not _agree(kind, one, other):
        return False
    if kind in _OF_A_PLATFORM:
        return True
    # A column of row numbers shifts as a class changes, and two people may share an address.
    surer = IDS[: IDS.index(kind)]
    if any(_differ(each, one, other) for each in surer if each != "moodle_id"):
        return False
    if not (one.name and other.name) or sum(_agree(each, one, other) for each in IDS) > 1:
        return True
    return same_name(one.name, other.name) or not set(_words(one.name)).isdisjoint(
        _words(other.name)
    )


def _same_number_and_name(one: Person, other: Person) -> bool:
    """Allow for an id under another heading, or one that a spreadsheet robbed of its zeros."""
    ours, theirs = ({_number(value) for value in each.ids.values()} for each in (one, other))
    return bool(ours & theirs) and same_name(one.name, other.name)


def _same_name_alone(one: Person, other: Person) -> bool:
    return same_name(one.name, other.name) and not any(_differ(kind, one, other) for kind in IDS)


def _might_be(one: Person, other: Person) -> bool:
    shared = any(_agree(kind, one, other) for kind in ("canvas_id", "moodle_id", "id"))
    return shared or _same_name_alone(one, other) or _same_number_and_name(one, other)


def _agree(kind: str, one: Person, other: Person) -> bool:
    ours: str = getattr(one, kind)
    return bool(ours) and ours.casefold() == str(getattr(other, kind)).casefold()


def _differ(kind: str, one: Person, other: Person) -> bool:
    return bool(getattr(one, kind) and getattr(other, kind)) and not _agree(kind, one, other)


def _number(value: str) -> str:
    return value.casefold().lstrip("0")


@lru_cache(maxsize=16384)
def _words(name: str) -> tuple[str, ...]:
    letters = unicodedata.normalize("NFKD", name.casefold())
    plain = "".join(char for char in letters if not unicodedata.combining(char))
    return tuple(re.findall(r"[^\W_]+", plain))


@lru_cache(maxsize=16384)
def _spellings(name: str) -> frozenset[str]:
    """Run a name's words together, as Canvas does, starting from each in turn."""
    words = _words(name)
    return frozenset("".join(words[at:] + words[:at]) for at in range(len(words)))
