"""Finds the file at which an entry starts, where only one can be meant."""

import re
from collections import defaultdict
from collections.abc import Collection, Mapping
from pathlib import PurePosixPath

from arena import text
from arena.languages import executable, java, javascript, python, typescript
from arena.languages.base import Language, is_test, suffix_of
from arena.languages.registry import RUNTIMES, language_of
from arena.programs import notebook
from arena.programs.files import UnfitError

_USUAL_NAMES = ("bot", "main", "__main__", "index")
_NOT_THE_BOT = re.compile(
    r"(?:^|/)(?:node_modules|site-packages|vendor|examples|benches|gradle|CMakeFiles)/"
    r"|(?:^|/)build\.rs$|\.d\.[cm]?ts$|\.(?:o|so[.\d]*)$"
)
_BUILT = re.compile(r"(?:^|/)(?:build|dist|out|target)/")


def by_name(files: Mapping[str, bytes]) -> str | None:
    """Find a bot.py, bot.js, bot.jar or executable bot at the top, which wins over all else."""
    named = [path for path in files if path.lower() in RUNTIMES]
    return _only([p for p in named if p.lower() != "bot" or files[p].startswith(executable.MAGIC)])


def by_content(files: Mapping[str, bytes]) -> str | None:
    """Find the source that starts a bot, or else a program that is built already."""
    by_language: dict[str, tuple[Language, dict[str, bytes]]] = {}
    built = []
    for path, content in files.items():
        if not _may_be_main(path):
            continue
        if language := language_of(path):
            by_language.setdefault(language.key, (language, {}))[1][path] = content
        elif suffix_of(path) == suffix_of(java.RUNTIME.entry) or content.startswith(
            executable.MAGIC
        ):
            built.append(path)
    found = defaultdict(list, {key: _starts(*its) for key, its in by_language.items()})
    if found[typescript.LANGUAGE.key]:  # Any JavaScript is then likely to be built from it.
        found[javascript.LANGUAGE.key] = []
    return _only(_named_bot([path for paths in found.values() for path in paths] or built))


def passed_over(files: Mapping[str, bytes], main: str) -> str | None:
    """Find source that the main file seems to have been built from, perhaps long ago."""
    for path in sorted(files):
        language = language_of(path)
        if not (language and language.compiler and language.runtime.entry == main):
            continue
        if language.main.search(files[path]) and _may_be_main(path):
            return path
    return None


def among_notebooks(code: Mapping[str, bytes]) -> str | None:
    """Find the one whose code defines `play`."""
    return _only(_named_bot([path for path in code if python.LANGUAGE.main.search(code[path])]))


def by_default(paths: Collection[str]) -> str:
    """Take the only source there is, so that its trial can say what it lacks."""
    sources = [path for path in paths if language_of(path) or suffix_of(path) == notebook.SUFFIX]
    own = [path for path in sources if _may_be_main(path)] or sources
    likely = _named_bot([path for path in own if _stem(path) in _USUAL_NAMES] or own)
    if len(likely) == 1:
        return likely[0]
    if own:
        raise UnfitError(
            f"has no entry point, since none of {_listed(own)} defines play or main",
            "define it in one, or name the main file bot, as in bot.py.",
        )
    holds = f"only {_listed(paths)}" if paths else "no files"
    raise UnfitError(f"has no entry point, since it holds {holds}", "put the bot's code in it.")


def _may_be_main(path: str) -> bool:
    return not (is_test(path) or _NOT_THE_BOT.search(path))


def _starts(language: Language, files: Mapping[str, bytes]) -> list[str]:
    """List the files of one language that could start the bot, with only the likeliest kind."""
    starting = [path for path in files if language.main.search(files[path])]
    usual = [path for path in files if _stem(path) in _USUAL_NAMES]
    forwards = language.forwards if starting else None
    forwarding = [path for path in usual if forwards and forwards.search(files[path])]
    telling = [path for path in starting if language.telling.search(files[path])]
    starting = _named_bot(starting, telling or starting)
    return [path for path in starting if path in usual] or forwarding or starting


def _named_bot(paths: list[str], otherwise: list[str] | None = None) -> list[str]:
    """Narrow down to those named bot, and then to those that no build has copied."""
    paths = [path for path in paths if _stem(path) == "bot"] or otherwise or paths
    return [path for path in paths if not _BUILT.search(path)] or paths


def _only(candidates: list[str]) -> str | None:
    if len(candidates) > 1:
        raise UnfitError(
            f"has more than one entry point ({_listed(candidates)})",
            f"keep one, or let only the main one be named bot{suffix_of(max(candidates))}.",
        )
    return candidates[0] if candidates else None


def _stem(path: str) -> str:
    return PurePosixPath(path).stem.lower()


def _listed(paths: Collection[str]) -> str:
    return text.listed([text.one_line(path, 80) for path in sorted(paths)], 8)
