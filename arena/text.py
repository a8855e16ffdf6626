"""Text from outside: reading it as people save it, and showing it without effect."""

import codecs
import csv
import io
import re
import unicodedata
from collections.abc import Iterable, Sequence

from arena.errors import UsageError

# Escape codes, line breaks, direction marks and halves of characters, as in a regex's brackets.
CONTROLS = "\x00-\x1f\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069\ud800-\udfff"
_CONTROL = re.compile(f"[{CONTROLS}]")


def decode(data: bytes, subject: str) -> str:
    """Read a text file by its byte-order mark or its `# coding:` line, or else as UTF-8.

    Newlines come out plain. `subject` is the file as an error's sentence should open with it.
    """
    import webencodings

    hint = "save it as UTF-8."
    if 0 in data[:2] or data[2:4] == b"\0\0":  # These would decode, to text full of NULs.
        raise UsageError(f"{subject} is binary, UTF-32, or UTF-16 with no byte-order mark", hint)
    name = _declared_encoding(data)
    try:
        unmarked = webencodings.Encoding(name, codecs.lookup(name))
        text: str = webencodings.decode(data, unmarked, errors="strict")[0]
        text.encode()  # A few codecs can yield lone surrogates.
    except UnicodeDecodeError as error:
        name = error.encoding.upper() if error.encoding.startswith("utf") else name
        line = error.object.count(b"\n", 0, error.start) + 1
        raise UsageError(f"{subject} is not {name} text at line {line}", hint) from None
    except UnicodeError:
        raise UsageError(f"{subject} cannot be read as {name} text", hint) from None
    return text.replace("\r\n", "\n").replace("\r", "\n").lstrip("\ufeff")


def _declared_encoding(data: bytes) -> str:
    import tokenize

    # It refuses first lines that are not UTF-8, though they may be what declares so.
    head = data[:1024].decode("ascii", "ignore").encode()
    try:
        name = tokenize.detect_encoding(io.BytesIO(head).readline)[0]
        "".encode(name)
    except (SyntaxError, LookupError, UnicodeError):  # Such as "# Huffman coding: hex digits".
        return "utf-8"
    return name


def one_line(text: str, limit: int | None = None) -> str:
    """Spell out escape codes, line breaks and direction marks, and cut the text to `limit`."""
    text = _CONTROL.sub(lambda found: found[0].encode("unicode_escape").decode(), text)
    return text if limit is None or len(text) <= limit else text[: limit - 1] + "…"


def lines(text: str) -> str:
    """Spell out what `one_line` does, but keep the layout of a log or a traceback."""
    return "\n".join(one_line(line.removesuffix("\r").expandtabs()) for line in text.split("\n"))


def cell(text: str) -> str:
    """Make a CSV cell that no spreadsheet takes for a formula."""
    text = one_line(text)
    start = unicodedata.normalize("NFKC", text).lstrip()[:1]
    return f"'{text}" if start and start in "=+-@" else text


def as_csv(rows: Iterable[Iterable[object]], for_excel: bool = False) -> str:
    """Excel takes a file for UTF-8 only if it starts with a byte-order mark."""
    buffer = io.StringIO()
    csv.writer(buffer, lineterminator="\n").writerows(
        [cell(value) if isinstance(value, str) else value for value in row] for row in rows
    )
    return "\ufeff" * for_excel + buffer.getvalue()


def counted(count: int, noun: str) -> str:
    """Put a number before its noun, as in "1 game" and "1,200 games"."""
    ending = "" if count == 1 else "es" if noun.endswith("ch") else "s"
    return f"{count:,} {noun}{ending}"


def comma_separated(line: str) -> list[str]:
    """Split a typed list. An item that holds a comma goes in double quotes."""
    items = next(csv.reader([line.replace("\r", " ").replace("\n", " ")], skipinitialspace=True))
    return [item.strip() for item in items if item.strip()]


def chance(probability: float) -> str:
    """Write a percentage, rounded down, that never claims certainty."""
    return (
        "<1%"
        if probability < 0.01
        else ">99%"
        if probability > 0.99
        else f"{int(100 * probability + 1e-9)}%"
    )


def listed(names: Sequence[str], most: int = 4) -> str:
    """Join names, as in "a, b and c", or "a, b, c and 7 others"."""
    if len(names) > most:
        names = [*names[: most - 1], f"{len(names) - most + 1} others"]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def with_subject(sentence: str, old: str, new: str) -> str:
    """Change the name that a sentence opens with, if it is that one."""
    return new + sentence.removeprefix(old) if sentence.startswith(old) else sentence


def parse_id(typed: str) -> int:
    digits = str(typed).strip().removeprefix("#").replace(",", "")
    if not digits.isdecimal() or len(digits) > 9:
        raise ValueError(f"{typed!r} is not an id; use a number such as 1.")
    return int(digits)
