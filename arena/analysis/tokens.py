"""Reads an entry's source as tokens, at a cost that no source can drive up.

Pygments takes quadratic time on some text, such as Go with unclosed comments. So it is given a
short piece of one line at a time, once the comments and strings, which span lines, are out.
"""

import hashlib
import re
from collections import deque
from collections.abc import Iterator, Mapping
from functools import lru_cache
from itertools import islice

from msgspec import Struct

from arena.languages import cpp
from arena.languages.base import suffix_of
from arena.languages.registry import language_of

MOST_CODE = 100_000  # bytes of an entry, without comments, strings, tables and indentation
_MOST_CUTS = 1_000_000  # of comments, strings or tables from an entry; any more pass for code
_OTHER_PEOPLES = {"node_modules", "site-packages", "vendor"}


def _run_of(pattern: bytes) -> bytes:
    # A possessive loop needs no memory. Before Python 3.11.5 it is right only with the `(?!)`.
    return rb"(?:%b|(?!))*+" % pattern


def _quoted(mark: bytes) -> bytes:
    """Match a string. One that is never closed runs to the end of its line, or of the file."""
    plain = rb"[^\\\n%b]++" % mark[:1]
    spanning = b"" if mark in b"\"'" else rb"|(?!%b)[\s\S]" % mark
    return mark + _run_of(rb"\\[\s\S]|" + plain + spanning) + rb"(?:%b)?" % mark


def _syntax(comment: bytes, *strings: bytes) -> re.Pattern[bytes]:
    comments = rb"(?:%b)" % comment + _run_of(rb"\s*+(?:%b)" % comment)
    return re.compile(rb"%b|(?P<string>%b)" % (comments, b"|".join(strings)), re.MULTILINE)


_LONG, _SHORT = _quoted(b'"""') + b"|" + _quoted(b"'''"), _quoted(b'"') + b"|" + _quoted(b"'")
_SLASHED = rb"//.*|/\*(?s:.*?)(?:\*/|\Z)"
_SCRIPT = _syntax(_SLASHED, _SHORT, _quoted(b"`"), rb"(?<=[=(,]) ?/[^/*\n]{1,100}/")
_SYNTAX = {
    "python": _syntax(rb"#.*|^[ \t]*+r?(?:%b)" % _LONG, _LONG, _SHORT),
    "javascript": _SCRIPT,
    "typescript": _SCRIPT,
}
_LIKE_C = _syntax(_SLASHED, _quoted(b'"""'), _quoted(b'"'), rb"'\\?.'", rb"`[^`]*+`?")
_NEXT_CELL = rb"[-+\s,:()\[\]{}]++\d[\w.]*+"
_TABLE = re.compile(rb"(?<![\w.])\d[\w.]*+(?:%b){7}" % _NEXT_CELL + _run_of(_NEXT_CELL))
_PIECE = re.compile(rb"\S.{0,119}(?!\w)|\S{1,120}")
# Braces and semicolons can often be added or left out, to no effect.
_WORD_OR_SIGN = re.compile(r"(\w+)|[^\s{};\\]")


class Token(Struct, frozen=True, gc=False):
    text: str  # "0" for any number or string
    is_name: bool


class Reading(Struct, frozen=True):
    """Holds what there is to compare of one entry."""

    digest: bytes  # is the same for entries that differ only in comments and spacing
    files: dict[str, list[tuple[int, Token]]]  # each token comes with its line
    whole: bool  # False if some source was left unread


def read(files: Mapping[str, bytes]) -> Reading:
    """Read the source among an entry's files. With no source, the digest is of every byte."""
    languages = {path: key for path in sorted(files) if (key := _language(path))}
    paths = [path for path in languages if _OTHER_PEOPLES.isdisjoint(path.split("/"))]
    cuts = max(1, _MOST_CUTS // max(1, len(paths)))
    essences, code = [], {}
    for path in paths:
        syntax = _SYNTAX.get(languages[path], _LIKE_C)
        bare = syntax.sub(lambda found: found["string"] or _blank(found), files[path], cuts)
        if essence := bare.translate(None, b" \t\r\n\f\v"):
            essences.append(hashlib.sha256(essence).digest())
            code[path] = _TABLE.sub(_zero, syntax.sub(_zero, bare, cuts), cuts)

    tokens, left, whole = {}, MOST_CODE, len(paths) == len(languages)
    # Each file has an equal part of the limit, and what a small one leaves goes to the larger.
    for done, path in enumerate(sorted(code, key=lambda path: len(code[path]))):
        pieces, is_all = _both_ends(code[path], left // (len(code) - done))
        tokens[path] = list(_with_lines(pieces, languages[path]))
        left -= sum(len(piece[0]) for piece in pieces)
        whole &= is_all
    parts = essences or [hashlib.sha256(content).digest() for content in files.values()]
    return Reading(hashlib.sha256(b"".join(sorted(parts))).digest(), tokens, whole)


def _language(path: str) -> str | None:
    is_header = suffix_of(path) in cpp.LANGUAGE.companions
    language = language_of(path) or (cpp.LANGUAGE if is_header else None)
    return language.key if language else None


def _blank(found: re.Match[bytes]) -> bytes:
    return b" " + b"\n" * found[0].count(b"\n")


def _zero(found: re.Match[bytes]) -> bytes:
    return b" 0" + _blank(found)


def _both_ends(code: bytes, most: int) -> tuple[list[re.Match[bytes]], bool]:
    """Cut code into pieces, drop the middle ones beyond `most` bytes, and say if all are left."""
    found = _PIECE.finditer(code)
    pending = deque(islice(found, most + 1))
    pending += deque(found, maxlen=most)
    kept: list[re.Match[bytes]] = []
    while pending:
        piece = pending.pop() if len(kept) % 2 else pending.popleft()
        most -= len(piece[0])
        if most < 0:
            break
        kept.append(piece)
    return sorted(kept, key=re.Match.start), most >= 0


def _with_lines(pieces: list[re.Match[bytes]], language: str) -> Iterator[tuple[int, Token]]:
    line, counted = 1, 0
    for piece in pieces:
        line += piece.string.count(b"\n", counted, piece.start())
        counted = piece.start()
        for token in _lex(piece[0], language):
            yield line, token


@lru_cache(maxsize=4096)  # Most of a class's lines are the starters'.
def _lex(piece: bytes, language: str) -> tuple[Token, ...]:
    from pygments.lexers import get_lexer_by_name
    from pygments.token import Keyword, Number, Operator

    tokens = []
    for kind, text in get_lexer_by_name(language).get_tokens(piece.decode(errors="replace")):
        # Types and built-in functions count as names, since a variable can be called `max`.
        is_fixed = kind in Operator or (kind in Keyword and kind not in Keyword.Type)
        for found in _WORD_OR_SIGN.finditer("0" if kind in Number else text):
            is_number = found[0][0].isdigit()
            is_name = bool(found[1]) and not is_fixed and not is_number
            tokens.append(Token("0" if is_number else found[0], is_name))
    return tuple(tokens)
