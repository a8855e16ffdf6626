"""Finds the entries that share code, and ranks the pairs. docs/copies.md gives the method."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from arena.analysis import tokens
from arena.analysis.fingerprints import Hashes, Mask, Prints, fingerprint, stretches

_RING = 5  # owners who can share a run before it starts to count for less
_BAR = 4.0  # the score that flags a pair
_SMALL = 100  # runs; a smaller entry is scored as if it had this many
_NEXT_TO_NOTHING = 20  # tokens, or runs
_UNFLAGGED = 5  # pairs that are listed after the flagged ones
_MOST_PASSAGES = 20
_IDIOM = 40  # tokens; so short a match with a handout may be chance, and breaks no passage


class Work(Struct, frozen=True):
    """Is an entry or a handout. Two works of one owner are never a pair."""

    name: str
    owner: str
    files: Mapping[str, bytes]


class Passage(Struct, frozen=True):
    """Says where one stretch of code lies in each of two bots."""

    files: tuple[str, str]
    lines: tuple[tuple[int, int], tuple[int, int]]  # the first and the last, counted from 1


class Pair(Struct, frozen=True):
    """Describes what two bots share. A bot's own code is all that is in no handout."""

    bots: tuple[str, str]
    flagged: bool
    identical: bool  # the same code but for comments and spacing
    shares: tuple[float, float]  # the part of each one's own code that the other has too
    tokens: int  # how much own code they share
    passages: list[Passage]  # the longest first


class Copies(Struct, frozen=True):
    """Holds all that the check for copies found."""

    pairs: list[Pair]  # the likeliest first: every flagged pair, and then a few others
    same_as: dict[str, list[str]]  # for each work, the handouts and others' works identical to it
    borrowed: dict[str, str]  # the handout, for each work that adds next to nothing to one
    unread: list[str]  # the works with no source
    partly_read: list[str]  # the works with too much source, or with other people's packages


class _Entry(Struct, frozen=True):
    work: Work
    digest: bytes
    whole: bool
    prints: Prints


class _Own(Struct, frozen=True):
    entry: _Entry
    mask: Mask  # the tokens that are in no handout
    hashes: Hashes  # the distinct fingerprints of those


def find_copies(works: Sequence[Work], handouts: Sequence[Work]) -> Copies:
    """Compare every work with every other owner's, leaving out what came from the handouts."""
    entries = [_read(work) for work in sorted(works, key=lambda work: work.name)]
    given = [_read(handout) for handout in handouts]
    known = np.unique(_joined([handout.prints.hashes for handout in given]))
    compared, borrowed = [], {}
    for entry in entries:
        own = ~entry.prints.covered(known)
        adds_little = entry.whole and own.sum() < _NEXT_TO_NOTHING
        if adds_little and (origin := _origin(entry, given)):
            borrowed[entry.work.name] = origin
        else:
            compared.append(_Own(entry, own, entry.prints.distinct(own)))
    return Copies(
        pairs=list(_likeliest(compared)),
        same_as={entry.work.name: _same_as(entry, entries, given) for entry in entries},
        borrowed=borrowed,
        unread=[entry.work.name for entry in entries if not entry.prints.paths],
        partly_read=[entry.work.name for entry in entries if not entry.whole],
    )


def _read(work: Work) -> _Entry:
    reading = tokens.read(work.files)
    return _Entry(work, reading.digest, reading.whole, fingerprint(reading))


def _joined(parts: list[Hashes]) -> Hashes:
    return np.hstack([np.zeros(0, dtype=np.uint64), *parts])


def _same_as(entry: _Entry, entries: list[_Entry], given: list[_Entry]) -> list[str]:
    others = [other for other in entries if other.work.owner != entry.work.owner]
    return [other.work.name for other in given + others if other.digest == entry.digest]


def _origin(entry: _Entry, given: list[_Entry]) -> str | None:
    """Name the handout that holds most of an entry, if one holds over half."""
    held = [int(entry.prints.covered(handout.prints.hashes).sum()) for handout in given]
    if 2 * max(held, default=0) <= len(entry.prints.paths):
        return None
    return given[held.index(max(held))].work.name


def _likeliest(works: list[_Own]) -> Iterator[Pair]:
    """Give every flagged pair and then a few others, each lot by falling score."""
    shared = _weigh(works)
    ranked = []
    for i, j in combinations(range(len(works)), 2):
        one, other = works[i].entry, works[j].entry
        if shared[i, j] and one.work.owner != other.work.owner:
            # Long entries share more by chance. The shorter one sets the scale, so padding a
            # copy doesn't lower its score.
            score = shared[i, j] / max(_SMALL, min(shared[i, i], shared[j, j])) ** 0.5
            is_plain = one.digest == other.digest and shared[i, j] >= _NEXT_TO_NOTHING
            ranked.append((bool(score >= _BAR or is_plain), score, i, j))
    ranked.sort(key=lambda pair: pair[:2], reverse=True)
    for flagged, _, i, j in ranked[: sum(pair[0] for pair in ranked) + _UNFLAGGED]:
        yield _pair(works[i], works[j], flagged)


def _weigh(works: list[_Own]) -> NDArray[np.float64]:
    """Sum the weights of the distinct runs that each two works share, or that one work has."""
    distinct = [work.hashes for work in works]
    values, counts = np.unique(_joined(distinct), return_counts=True)
    shared = np.zeros((len(works), len(works)))
    holders = defaultdict(list)
    for number, hashes in enumerate(distinct):
        is_alone = counts[np.searchsorted(values, hashes)] == 1
        shared[number, number] = is_alone.sum()
        for value in hashes[~is_alone].tolist():
            holders[value].append(number)
    for group, runs in Counter(map(tuple, holders.values())).items():
        owners = len({works[number].entry.work.owner for number in group})
        shared[np.ix_(group, group)] += runs * min(1, _RING / owners) ** 3
    return shared


def _pair(one: _Own, other: _Own, flagged: bool) -> Pair:
    ours = int((one.mask & one.entry.prints.covered(other.entry.prints.hashes)).sum())
    theirs = int((other.mask & other.entry.prints.covered(one.entry.prints.hashes)).sum())
    return Pair(
        bots=(one.entry.work.name, other.entry.work.name),
        flagged=flagged,
        identical=one.entry.digest == other.entry.digest,
        shares=(round(ours / int(one.mask.sum()), 3), round(theirs / int(other.mask.sum()), 3)),
        tokens=min(ours, theirs),
        passages=_passages(one, other),
    )


def _passages(one: _Own, other: _Own) -> list[Passage]:
    """Find the longest stretches that two works share, without what came from the handouts."""
    ours, theirs = one.entry.prints, other.entry.prints
    found = []
    for here, there, length in stretches(ours, theirs):
        own = np.flatnonzero(one.mask[here : here + length])
        for part in np.split(own, np.flatnonzero(np.diff(own) > _IDIOM) + 1):
            if len(part):
                lines = ours.line_range(here + part), theirs.line_range(there + part)
                found.append((len(part), Passage((ours.paths[here], theirs.paths[there]), lines)))
    found.sort(key=lambda each: -each[0])
    return [passage for _, passage in found[:_MOST_PASSAGES]]
