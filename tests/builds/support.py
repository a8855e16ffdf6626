"""Builds entries, and runs what comes out as a bot is run."""

import tempfile
import textwrap

import pytest

from arena.languages.registry import language_of
from arena.programs.build import BuildError, build
from arena.programs.program import Program
from arena.programs.runtimes import command_for
from arena.referee.faults import Limits
from arena.referee.runner import BotRunner
from arena.sandbox.process import MB
from tests.support import need


def _encoded(files):
    return {
        path: content if isinstance(content, bytes) else textwrap.dedent(content).encode()
        for path, content in files.items()
    }


def built(files, sandboxed=True, max_bytes=50 * MB):
    """Build an entry whose first file is its main one."""
    main = next(iter(files))
    language = language_of(main)
    need(language.compiler.binary)
    return build(language, _encoded(files), main, sandboxed=sandboxed, max_bytes=max_bytes)


def refusal(files, **options):
    with pytest.raises(BuildError) as raised:
        built(files, **options)
    for place in (tempfile.gettempdir(), "arena-", "/usr/", "/.rustup/"):
        assert place not in raised.value.what + raised.value.output
    return raised.value


def printed(files, made=None):
    """Build an entry, unless that is `made`, and give what it prints in the sandbox."""
    language = language_of(next(iter(files)))
    data = {path: one for path, one in _encoded(files).items() if language_of(path) != language}
    everything = data | (made or built(files))
    entry = language.runtime.entry

    def command(home):
        for path, content in everything.items():
            (home / path).parent.mkdir(parents=True, exist_ok=True)
            (home / path).write_bytes(content)
        (home / entry).chmod(0o755)
        return command_for(Program("", entry, entry), home, Limits().memory_mb, (), {})

    with BotRunner(Limits(), sandboxed=True) as runner:
        return runner.run(command)[1].strip()
