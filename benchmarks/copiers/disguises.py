"""Ways to hide that an entry is a copy. A disguised entry is only ever read, and need not run."""

import re
from collections.abc import Callable
from random import Random

from pygments.lexers import get_lexer_by_name
from pygments.token import Name, Number

from benchmarks.copiers.entries import Entry

Disguise = Callable[[Entry, Random], str]
_IDLE = {"python": "{} = {}", "go": "var {} = {}", "rust": "let {} = {};"}
_IDLE |= dict.fromkeys(("javascript", "typescript"), "let {} = {};")


def rename(source: str, language: str, random: Random) -> str:
    """Give a new name to everything that is not built in or a field, in the starter's code too."""
    names: dict[str, str] = {}
    written = [""]
    for kind, text in get_lexer_by_name(language).get_tokens(source):
        is_free = kind in Name and kind not in Name.Builtin and text.isidentifier()
        if is_free and not "".join(written[-2:]).endswith((".", "->")):
            text = names.setdefault(text, f"v{random.getrandbits(24):x}")
        written.append(text)
    return "".join(written)


def _retouch(source: str, language: str, random: Random) -> str:
    tokens = get_lexer_by_name(language).get_tokens(source)
    source = "".join(str(random.randint(1, 9)) if kind in Number else text for kind, text in tokens)
    comment = "  # my idea\n" if language == "python" else "  // my idea\n"
    return re.sub("\n", lambda _: random.choice(["\n", "\n\n", comment]), source)


def _turn(entry: Entry) -> Entry:
    return Entry(entry.language, entry.parts[::-1])


def _stuff(entry: Entry, random: Random, rate: float) -> Entry:
    """Put an idle statement before some of the indented lines."""

    def idle(indent: re.Match[str]) -> str:
        form = _IDLE.get(entry.language, "int {} = {};")
        statement = form.format(f"idle{random.getrandbits(16)}", random.randrange(100))
        return f"{indent[0]}{statement}\n{indent[0]}" if random.random() < rate else indent[0]

    lines = re.compile(r"^[ \t]+(?=(?!el)\w)", re.MULTILINE)
    return Entry(entry.language, [lines.sub(idle, part) for part in entry.parts])


def _all_at_once(entry: Entry, random: Random) -> str:
    source = _stuff(_turn(entry), random, 0.25).source()
    return _retouch(rename(source, entry.language, random), entry.language, random)


DISGUISES: dict[str, Disguise] = {
    "renamed": lambda entry, random: rename(entry.source(), entry.language, random),
    "reordered": lambda entry, _: _turn(entry).source(),
    "comments and constants": lambda entry, rng: _retouch(entry.source(), entry.language, rng),
    "dead code at one line in four": lambda entry, random: _stuff(entry, random, 0.25).source(),
    "all of those": _all_at_once,
    "dead code at every line": lambda entry, random: _stuff(entry, random, 1).source(),
}
