"""Real people, and telling which of them a row or a file means. None of this is ever public.

A wrong match gives one student another's grade, so a doubtful one is never made.
"""

import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from functools import lru_cache, partial

from msgspec import Struct
from msgspec.structs import replace

IDS = ("canvas_id", "moodle_id", "id", "login", "email")  # the surest first
_OF_A_PLATFORM = ("canvas_id", "moodle_id")  # Nobody types these.
_PLAIN_LETTERS = str.maketrans("øłđ\u0131", "oldi")  # which Unicode doesn't take apart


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

    @property
    def handle(self) -> str:
        """Name their owner as the organiser knows it: by their team, or else by them."""
        return self.team or str(self)

    def __str__(self) -> str:
        number = self.id or next(iter(self.ids.values()), "")
        return f"{self.name} ({number})" if self.name and number else self.name or number


_Test = Callable[[Person, Person], bool]


class Match(Struct, frozen=True):
    known: int | None = None  # who it is, as an index
    by_name: bool = False  # No id bears it out.
    maybe: tuple[int, ...] = ()  # who it might be, if it can't be told


def match(claims: Sequence[Person], known: Sequence[Person]) -> list[Match]:
    """Find each claim among the known people. No two claims get the same person."""
    participants = {one.moodle_id for one in known if one.moodle_id}
    if participants.isdisjoint(one.moodle_id for one in claims):
        claims = [replace(one, moodle_id="") for one in claims]  # They are another assignment's.
    near = _candidates(claims, known)
    found: dict[int, Match] = {}
    by_id: list[_Test] = [*(partial(_same_id, kind) for kind in IDS), _same_number_and_name]
    by_name: list[_Test] = [_same_name_to_the_letter, _same_name_alone]
    for test in by_id + by_name:
        taken = {one.known for one in found.values()}
        fits = {
            claim: [at for at in near[claim] if at not in taken and test(claims[claim], known[at])]
            for claim in range(len(claims))
            if claim not in found
        }
        wanted = Counter(at for fitting in fits.values() for at in fitting)
        for claim, fitting in fits.items():
            if len(fitting) == 1 and wanted[fitting[0]] == 1:
                found[claim] = Match(fitting[0], by_name=test in by_name)
    return [
        found.get(claim) or Match(maybe=tuple(at for at in near[claim] if _might_be(it, known[at])))
        for claim, it in enumerate(claims)
    ]


def meant_by(typed: str, known: Sequence[Person]) -> list[int]:
    """Find whom a typed word or a folder's name may mean: an id, a name, or the two together."""
    whole, words = _folded(typed), set(map(_number, _words(typed)))

    def by_id(one: Person) -> bool:
        return whole in map(_folded, one.ids.values())

    def by_both(one: Person) -> bool:
        name = {*_words(one.name), *_spellings(one.name)}
        ids = (set(map(_number, _words(value))) for value in one.ids.values())
        # A login that is only part of the name doesn't tell namesakes apart.
        return any(its <= words <= its | name and not its <= name for its in ids)

    def to_the_letter(one: Person) -> bool:
        return _same_name_to_the_letter(Person(name=typed), one)

    def by_name(one: Person) -> bool:
        return same_name(typed, one.name)

    for test in (by_id, by_both, to_the_letter, by_name):
        if found := [at for at, one in enumerate(known) if test(one)]:
            return found
    return []


def told_apart(one: Person, other: Person) -> bool:
    """Tell whether two people have different ids of one kind."""
    return any(_differ(kind, one, other) for kind in IDS)


def same_name(one: str, other: str) -> bool:
    """Compare names whatever their accents, and whether the family name comes first or last."""
    return not _spellings(one).isdisjoint(_spellings(other))


def akin(one: str, other: str) -> bool:
    """Say whether two names could be one person's: they share a word, or one is not known."""
    return not (one and other) or same_name(one, other) or bool({*_words(one)} & {*_words(other)})


def sort_key(name: str) -> tuple[str, ...]:
    """Order names whatever their case and accents."""
    return _words(name)


def _candidates(claims: Sequence[Person], known: Sequence[Person]) -> list[list[int]]:
    """List who shares an id or a name with each claim, to spare comparing every pair."""
    holders = defaultdict(list)
    for at, one in enumerate(known):
        for mark in _numbers(one) | _spellings(one.name):
            holders[mark].append(at)
    return [
        sorted({at for mark in _numbers(one) | _spellings(one.name) for at in holders[mark]})
        for one in claims
    ]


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
    ours, theirs = set(_words(one.name)), set(_words(other.name))
    if same_name(one.name, other.name) or ours <= theirs or theirs <= ours:
        return True
    # Half a name will do only with an id that a sibling, or the next row, couldn't have had.
    is_personal = kind == "login" or (kind == "id" and len(one.id) > 3)
    return is_personal and not ours.isdisjoint(theirs)


def _same_number_and_name(one: Person, other: Person) -> bool:
    """Allow for an id under another heading."""
    shared = _numbers(one) & _numbers(other)
    return bool(shared) and same_name(one.name, other.name) and not _differ("canvas_id", one, other)


def _same_name_to_the_letter(one: Person, other: Person) -> bool:
    """Keep Ann Lee from Lee Ann, in a class that has both."""
    return _folded(one.name) == _folded(other.name) and _same_name_alone(one, other)


def _same_name_alone(one: Person, other: Person) -> bool:
    return same_name(one.name, other.name) and not told_apart(one, other)


def _might_be(one: Person, other: Person) -> bool:
    shared = any(_agree(kind, one, other) for kind in ("canvas_id", "moodle_id", "id"))
    return shared or _same_name_alone(one, other) or _same_number_and_name(one, other)


def _agree(kind: str, one: Person, other: Person) -> bool:
    ours, theirs = getattr(one, kind), getattr(other, kind)
    return bool(ours and theirs) and _number(ours) == _number(theirs)


def _differ(kind: str, one: Person, other: Person) -> bool:
    return bool(getattr(one, kind) and getattr(other, kind)) and not _agree(kind, one, other)


def _numbers(one: Person) -> set[str]:
    return set(map(_number, one.ids.values()))


def _number(value: str) -> str:
    """Put an id as it would be after a spreadsheet had robbed it of its zeros."""
    return value.lstrip("0") if value.isdecimal() else value.casefold()


def _folded(typed: str) -> str:
    return unicodedata.normalize("NFKD", " ".join(typed.split())).casefold()


@lru_cache(maxsize=16384)
def _words(name: str) -> tuple[str, ...]:
    # Only accents go. Other marks, such as the vowels of Hindi, tell one name from another.
    plain = re.sub("[\u0300-\u036f]", "", _folded(name)).translate(_PLAIN_LETTERS)
    spaced = (char if unicodedata.category(char)[0] in "LMN" else " " for char in plain)
    return tuple("".join(spaced).split())


@lru_cache(maxsize=16384)
def _spellings(name: str) -> frozenset[str]:
    """Run a name's words together, as Canvas does, starting from each in turn."""
    words = _words(name)
    return frozenset("".join(words[at:] + words[:at]) for at in range(len(words)))
