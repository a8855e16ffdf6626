"""Any bot as a function."""

import os
from os import PathLike
from pathlib import Path

from arena.errors import UsageError, did_you_mean
from arena.lab._errors import plain_errors
from arena.lab._play import Strategy


def load(bot: str | PathLike[str]) -> Strategy:
    """Load a bot, from a path or a sample's name, as a function that shares nothing with another.

    A Python bot runs in this process, with no sandbox. Any other runs as the arena runs it.
    """
    from arena.languages import python
    from arena.programs.files import MOST_MB
    from arena.programs.submission import default_name, read_source, read_submission
    from arena.referee.faults import Limits
    from arena.settings import environment
    from arena.workbench.apart import Apart
    from arena.workbench.guest import Guest

    with plain_errors():
        path = _path_of(os.fspath(bot))
        name, source = default_name(path), read_source(path, MOST_MB)
        if source.language is python.LANGUAGE:
            guest = Guest(name, path, source)
            guest.start()
            return guest
        sandboxed = environment.sandboxed()
        built = read_submission(path, name, max_mb=MOST_MB, sandboxed=sandboxed)
        return Apart(built, Limits(), sandboxed)


def _path_of(word: str) -> Path:
    from arena.programs.samples import sample_paths

    if os.path.lexists(word):
        return Path(word)
    samples = {path.stem: path for path in sample_paths()}
    if word in samples:
        return samples[word]
    hint = did_you_mean(word, [*samples, *os.listdir()]) or f"the samples are {', '.join(samples)}."
    raise UsageError(f"{word!r} is no file or sample", hint)
