"""Seeded classes with planted copies, which measure how often the check for copies is right."""

import sysconfig
from collections.abc import Callable, Iterator
from functools import partial
from itertools import combinations
from math import comb
from pathlib import Path
from random import Random

from arena.analysis.copies import Work, find_copies
from benchmarks.copiers.disguises import DISGUISES, Disguise, rename
from benchmarks.copiers.entries import LECTURE, Entry, handouts, honest, work
from benchmarks.rig import Figure

# Changes a class's sources, and gives the names of those that now share code.
Plant = Callable[[dict[str, str], dict[str, Entry], str, Random], list[str]]
_SEED = 1000  # The thresholds were set on other seeds, but with the same strategies.


def planted_copies() -> Iterator[Figure]:
    """Copies each entry under each disguise, with one copy or one ring to a class."""
    plants: dict[str, Plant] = {name: partial(_copy, way, 1) for name, way in DISGUISES.items()}
    plants["one function"] = _lift
    for size in (5, 10):
        plants[f"a ring of {size}"] = partial(_copy, DISGUISES["all of those"], size - 1)
    given = handouts()
    for what, plant in plants.items():
        planted = flagged = first = listed = false = 0
        for seed, victim in enumerate(honest(), _SEED):
            random = Random(seed)
            entries = _class(random)
            sources = {name: entry.source() for name, entry in entries.items()}
            guilty = set(combinations(sorted(plant(sources, entries, victim, random)), 2))
            works = [work(n, entries[n.split("#")[0]].language, s) for n, s in sources.items()]
            pairs = find_copies(works, given).pairs
            planted += len(guilty)
            flagged += sum(pair.flagged and pair.bots in guilty for pair in pairs)
            first += sum(pair.bots in guilty for pair in pairs[: len(guilty)])
            listed += sum(pair.bots in guilty for pair in pairs)
            false += sum(pair.flagged and pair.bots not in guilty for pair in pairs)
        basis = f"of {planted}; {first} ranked first, {listed} listed, {false} false flags"
        yield Figure(f"planted pairs flagged: {what}", flagged, basis)


def innocent_pairs() -> Iterator[Figure]:
    """Counts flags where nobody copied: in the class, and among longer code that people wrote."""
    fields = {
        f"independent entries, {count} with the lecture's function": [
            work(name, entry.language, entry.source())
            for name, entry in _class(Random(_SEED), count).items()
        ]
        for count in (0, 7, 10)
    }
    library = sorted(Path(sysconfig.get_path("stdlib")).glob("[a-z]*.py"))
    fields["modules of Python's library"] = [
        Work(path.name, path.name, {path.name: path.read_bytes()})
        for path in library
        if 5_000 <= path.stat().st_size <= 30_000
    ]
    for what, works in fields.items():
        flagged = [pair.bots for pair in find_copies(works, handouts()).pairs if pair.flagged]
        basis = f"of {comb(len(works), 2)}" + "".join(f"; {a} and {b}" for a, b in flagged[:6])
        yield Figure(f"flagged pairs among {len(works)} {what}", len(flagged), basis)


def _class(random: Random, listeners: int = 10) -> dict[str, Entry]:
    """Give the honest entries, some of them with a function from a lecture that is no handout."""
    entries = honest()
    in_python = [name for name, entry in entries.items() if entry.language == "python"]
    for name in random.sample(in_python, listeners):
        entries[name].parts.insert(0, LECTURE)
    return entries


def _copy(
    disguise: Disguise,
    copiers: int,
    sources: dict[str, str],
    entries: dict[str, Entry],
    victim: str,
    random: Random,
) -> list[str]:
    copies = {f"{victim}#{n}": disguise(entries[victim], random) for n in range(copiers)}
    sources |= copies
    return [victim, *copies]


def _lift(
    sources: dict[str, str], entries: dict[str, Entry], victim: str, random: Random
) -> list[str]:
    """Add the victim's longest function, renamed, to another entry in its language."""
    language = entries[victim].language
    thief = random.choice([n for n in entries if n != victim and entries[n].language == language])
    taken = max((part for part in entries[victim].parts if part != LECTURE), key=len)
    parts = [rename(taken, language, random), *entries[thief].parts]
    sources[thief] = Entry(language, parts).source()
    return [victim, thief]
