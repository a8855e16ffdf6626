"""Fingerprints each short run of tokens, in a way that renaming doesn't change."""

from collections.abc import Iterator, Sequence
from zlib import crc32

import numpy as np
from msgspec import Struct
from numpy.typing import NDArray

from arena.analysis.tokens import Reading, Token

RUN = 12  # tokens
_MIX = np.uint64(0x9E3779B97F4A7C15)  # any large odd number
_MOST_TRIED = 8  # places for one run, which repetitive code could have by the thousand

Hashes = NDArray[np.uint64]
Mask = NDArray[np.bool_]


class Prints(Struct, frozen=True):
    """Holds an entry's fingerprints. Its tokens are numbered through all of its files."""

    paths: list[str]  # for each token
    lines: NDArray[np.int64]  # for each token
    starts: NDArray[np.int64]  # for each run, its first token
    hashes: Hashes  # for each run

    def covered(self, hashes: Hashes) -> Mask:
        """Mark each token that lies in a run with one of these fingerprints."""
        mask = np.zeros(len(self.lines), dtype=bool)
        mask[self.starts[np.isin(self.hashes, hashes)][:, None] + np.arange(RUN)] = True
        return mask

    def distinct(self, mask: Mask) -> Hashes:
        """Give the distinct fingerprints of the runs whose middle token is marked."""
        return np.unique(self.hashes[mask[self.starts + RUN // 2]])

    def line_range(self, tokens: NDArray[np.int64]) -> tuple[int, int]:
        """Give the lines of the first and the last of these tokens."""
        return int(self.lines[tokens[0]]), int(self.lines[tokens[-1]])


def fingerprint(reading: Reading) -> Prints:
    """Fingerprint every run that lies within one file."""
    paths: list[str] = []
    lines: list[int] = []
    starts: list[int] = []
    hashes = [np.zeros(0, dtype=np.uint64)]
    for path, placed in sorted(reading.files.items()):
        hashes.append(_hashes([token for _, token in placed]))
        starts += range(len(lines), len(lines) + len(hashes[-1]))
        paths += [path] * len(placed)
        lines += [line for line, _ in placed]
    return Prints(paths, np.array(lines, np.int64), np.array(starts, np.int64), np.hstack(hashes))


def _hashes(tokens: Sequence[Token]) -> Hashes:
    """Hash each run. A name counts only by how far back in the run it was last used.

    So `a = a + b` matches `x = x + y`, and not `x = y + z`.
    """
    kinds = np.array([0 if t.is_name else crc32(t.text.encode()) for t in tokens], np.uint64)
    back = np.zeros(len(tokens), dtype=np.uint64)
    last_used: dict[tuple[str, bool], int] = {}
    for at, token in enumerate(tokens):
        if token.is_name:
            # The variable `face` can be renamed while the field in `bid.face` stays.
            before = "".join(each.text for each in tokens[max(0, at - 2) : at])
            name = token.text, before.endswith((".", "->"))
            back[at] = at - last_used.get(name, at)
            last_used[name] = at
    hashes = np.zeros(max(0, len(tokens) - RUN + 1), dtype=np.uint64)
    for offset in range(RUN):
        here = slice(offset, offset + len(hashes))
        hashes = hashes * _MIX + kinds[here] + back[here] * (back[here] <= offset)
    return hashes


def stretches(one: Prints, other: Prints) -> Iterator[tuple[int, int, int]]:
    """Give each stretch that two entries share: its first token in each, and its length."""
    ours, theirs = (
        dict(zip(side.starts.tolist(), side.hashes.tolist(), strict=True)) for side in (one, other)
    )
    places: dict[int, list[int]] = {}
    for start, value in theirs.items():
        places.setdefault(value, []).append(start)

    def runs_alike(here: int, there: int) -> int:
        count = 0
        while here + count in ours and ours[here + count] == theirs.get(there + count):
            count += 1
        return count

    end = 0
    for here, value in ours.items():
        if here >= end and value in places:
            there = max(places[value][:_MOST_TRIED], key=lambda at: runs_alike(here, at))
            if runs := runs_alike(here, there):
                yield here, there, runs + RUN - 1
                end = here + runs
                for used in range(there, there + runs):
                    del theirs[used]
