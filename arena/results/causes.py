"""Tells which of a bot's faults are one and the same, though their values differ.

A bot can make up a new message for every game. So a cause runs from coarse to fine, and only a few
variants are told apart at each step: endless messages from one line crowd out no other line.
"""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from msgspec import Struct

from arena.perudo import words
from arena.store.reports import StoredFault

PLACES = 50  # that are told apart for each kind of fault
VARIANTS = 5  # at each finer step
PLENTY = 100  # faults, after which only a new place is listed apart
_GAMES = 5  # that are named for each cause
_RAISED = re.compile(r" at (line \d+ of .+?): ([\w.]*)")
_STATUS = re.compile(r"exited with status \d+")
_VALUE = re.compile(r"\B'[^']*'")
_JSON_TEXT = re.compile(r'"[^"]*"')  # a field's name, or whatever the bot sent
_WORD = re.compile(r"\b[^\W\d]+\b")
# Compiled programs say where or why only in their output: a panic, an assertion or a throw.
_LAST_WORDS = re.compile(
    r"panic(?:ked at |: (?s:.{0,1000}?)\n\t)(\S{1,200}\.(?:rs|go):\d+)"
    r"|(:\d+): .{0,200}Assertion `"
    r"|throwing an instance of ('.{1,200}')"
)
_THROWN_WORDS = re.compile(r"\n +what\(\): (.{0,200})")
_FRAME = re.compile(r'^  File "(.{1,300})", line (\d+), in (.{1,200})', re.MULTILINE)

_Key = tuple[str, ...]  # a cause, or the start of one


class _Cause(NamedTuple):
    kind: str
    place: str  # a line of its source, or else the gist of the message
    error: str  # such as KeyError, or the line on which time ran out
    wording: str  # the message, less its numbers and quoted values


class Repeats(Struct):
    """The faults that have one cause."""

    first: StoredFault
    count: int
    games: list[int]  # the first few
    mixed: bool = False  # Their messages differ, and were too many to tell apart.


def distinct(faults: Iterable[StoredFault]) -> list[Repeats]:
    """Group one version's faults by their cause, and keep their order. None is left out."""
    found: dict[_Key, Repeats] = {}
    variants: dict[_Key, set[str]] = defaultdict(set)
    for fault in faults:
        cause = _cause(fault)
        key = cause if cause in found else _admit(cause, variants, len(found) >= PLENTY)
        same = found.get(key) or found.setdefault(key, Repeats(fault, 0, [], key != cause))
        same.count += 1
        if same.count <= _GAMES:
            same.games.append(fault.game)
    return list(found.values())


def _admit(cause: _Cause, variants: dict[_Key, set[str]], crowded: bool) -> _Key:
    """Make room for a new cause, or give the start that it must share with others."""
    for step, part in enumerate(cause[1:], 1):
        known = variants[cause[:step]]
        if part in known:
            continue
        if crowded and known and step > 1:
            return cause.kind, cause.place
        if len(known) == (PLACES if step == 1 else VARIANTS):
            return cause[:step]
        known.add(part)
    return cause


def _cause(fault: StoredFault) -> _Cause:
    cause = _by_message(fault.kind, fault.message)
    died_unexplained = fault.kind in ("crash", "startup") and not cause.error
    if died_unexplained and (last := _LAST_WORDS.search(fault.detail)):
        thrown = _THROWN_WORDS.search(fault.detail, last.end())
        wording = _words(thrown[1]) if thrown else cause.wording
        return cause._replace(place="".join(last.groups("")), wording=wording)
    if fault.kind == "timeout" and (frames := _FRAME.findall(fault.detail)):
        # Slow code is stopped on any of its lines, so the function is the place.
        file, line, function = frames[-1]
        return cause._replace(place=f"{function} in {file}", error=line)
    return cause


@lru_cache(maxsize=4096)
def _by_message(kind: str, message: str) -> _Cause:
    wording = _words(message)
    if raised := _RAISED.search(message):
        return _Cause(kind, raised[1], raised[2], wording)
    status = _STATUS.search(message)
    gist = status[0] if status else _words(_JSON_TEXT.sub("", message))
    return _Cause(kind, gist, "", wording)


def _words(message: str) -> str:
    said = _WORD.findall(_VALUE.sub("", message))
    return " ".join(word for word in said if not words.is_number(word))
