"""Turns a path or a sample's name into a function that plays."""

import os
from functools import lru_cache
from pathlib import Path

from arena.errors import UsageError, did_you_mean
from arena.languages import python
from arena.programs.files import MOST_MB
from arena.programs.program import digest_of
from arena.programs.samples import path_or_sample, samples_by_name
from arena.programs.submission import Submission, default_name, read_source, read_submission
from arena.referee.faults import Limits
from arena.settings import environment
from arena.workbench.apart import Apart
from arena.workbench.guest import Guest


def as_function(word: str) -> Guest | Apart:
    path = _path_of(word)
    name, source = default_name(path), read_source(path, MOST_MB)
    if source.language is not python.LANGUAGE:
        sandboxed = environment.sandboxed()
        return Apart(_built(path, name, digest_of(source.files), sandboxed), Limits(), sandboxed)
    guest = Guest(name, path, source)
    try:
        guest.start()
    except ModuleNotFoundError as error:
        if path.is_file() and (path.parent / f"{error.name}.py").is_file():
            error.add_note(
                f"A file is a bot by itself. To give {path} its helpers, load its folder."
            )
        raise
    return guest


@lru_cache(maxsize=16)  # Training loads its opponents afresh for every game.
def _built(path: Path, name: str, _digest: str, sandboxed: bool) -> Submission:
    return read_submission(path, name, max_mb=MOST_MB, sandboxed=sandboxed)


def _path_of(word: str) -> Path:
    if word and os.path.lexists(path := path_or_sample(word)):
        return path
    samples = samples_by_name()
    hint = did_you_mean(word, [*samples, *os.listdir()]) or f"the samples are {', '.join(samples)}."
    raise UsageError(f"{word!r} is no file or sample", hint)
