"""Text from outside: reading it as people save it, and showing it without effect."""

import codecs
import csv
import re
import unicodedata
from collections.abc import Sequence

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),  # before UTF-16's, with which it starts
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
    (codecs.BOM_UTF8, "utf-8-sig"),
)
# The form that Python and editors share, on the first or second line.
_DECLARATION = re.compile(
    r"\A((?:.*\n)??[ \t]*(?:#|//).*?coding[:=][ \t]*)([-\w.]+)", flags=re.ASCII
)
# Escape codes, line breaks, direction marks and halves of characters, as in a regex's brackets.
CONTROLS = "\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff"
_CONTROL = re.compile(f"[{CONTROLS}]")


def decode(data: bytes) -> str:
    """A text file's content, with plain newlines and any declared encoding changed to UTF-8.

    Raises `ValueError` with words that follow the file's name.
    """
    encoding = _encoding(data)
    try:
        text = data.decode(encoding)
        text.encode()  # A few codecs can yield lone surrogates.
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise ValueError(f"is not {encoding} text at line {line}; save it as UTF-8.") from None
    except (LookupError, UnicodeError):
        raise ValueError(f"cannot be read as {encoding} text; save it as UTF-8.") from None
    text = text.replace("\r\n", "\n").replace("\r", "\n").lstrip("\ufeff")
    declared = _DECLARATION.match(text[:1024])
    if declared and _codec(declared[2]):
        return f"{declared[1]}utf-8{text[declared.end() :]}"
    return text


def _encoding(data: bytes) -> str:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    if len(data) > 1 and 0 in data[:2]:
        return "utf-16-be" if data[0] == 0 else "utf-16-le"
    declared = _DECLARATION.match(data[:1024].decode("latin-1").replace("\r\n", "\n"))
    return (declared and _codec(declared[2])) or "UTF-8"


def _codec(name: str) -> str | None:
    try:
        return codecs.lookup(name).name
    except LookupError:
        return None


def one_line(text: str, limit: int | None = None) -> str:
    """`text` with escape codes, line breaks and direction marks spelt out, cut to `limit`."""
    text = _CONTROL.sub(lambda found: found[0].encode("unicode_escape").decode(), text)
    return text if limit is None or len(text) <= limit else text[: limit - 1] + "…"


def lines(text: str) -> str:
    """As `one_line`, but keeps the layout of a log or a traceback."""
    return "\n".join(one_line(line.removesuffix("\r").expandtabs()) for line in text.split("\n"))


def cell(text: str) -> str:
    """A CSV cell that no spreadsheet takes for a formula."""
    text = one_line(text)
    start = unicodedata.normalize("NFKC", text).lstrip()[:1]
    return f"'{text}" if start and start in "=+-@" else text


def counted(count: int, noun: str) -> str:
    """As in "1 game" and "1,200 games"."""
    ending = "" if count == 1 else "es" if noun.endswith("ch") else "s"
    return f"{count:,} {noun}{ending}"


def comma_separated(line: str) -> list[str]:
    """The items of a typed list. One that holds a comma goes in double quotes."""
    items = next(csv.reader([line.replace("\r", " ").replace("\n", " ")], skipinitialspace=True))
    return [item.strip() for item in items if item.strip()]


def chance(probability: float) -> str:
    """A percentage, rounded down, that never claims certainty."""
    return (
        "<1%"
        if probability < 0.01
        else ">99%"
        if probability > 0.99
        else f"{int(100 * probability + 1e-9)}%"
    )


def listed(names: Sequence[str], most: int = 4) -> str:
    """As in "a, b and c", or "a, b, c and 7 others"."""
    if len(names) > most:
        names = [*names[: most - 1], f"{len(names) - most + 1} others"]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def parse_id(typed: str) -> int:
    digits = str(typed).strip().removeprefix("#").replace(",", "")
    if not digits.isdecimal() or len(digits) > 9:
        raise ValueError(f"{typed!r} is not an id; use a number such as 1.")
    return int(digits)
