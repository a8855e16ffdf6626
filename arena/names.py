"""Whether a reader could see a name, and tell it from another."""

import re
import unicodedata
from collections.abc import Iterable
from functools import cache, lru_cache

# Besides the format characters, these are drawn as nothing: the grapheme joiner, Hangul's fillers,
# Khmer's inherent vowels, the variation selectors and the empty Braille cell.
_BLANKS = re.compile(
    "[\u034f\u115f\u1160\u17b4\u17b5\u180b-\u180f\u2800\u3164\ufe00-\ufe0f\uffa0\ufff0-\ufff8"
    "\U000e0000-\U000e0fff]"
)


def is_invisible(name: str) -> bool:
    """Say whether it holds only spaces, blanks and accents with no letter to sit on."""
    return all(unicodedata.category(char)[0] in "MZ" for char in _visible(name))


def lookalike(name: str, others: Iterable[str]) -> str | None:
    """Find one of `others` that differs only by case, spacing, blanks or look-alike letters."""
    ours = _appearances(name)
    for other in others:
        if other != name and any(map(str.__eq__, ours, _appearances(other))):
            return other
    return None


@lru_cache(maxsize=16384)
def _appearances(name: str) -> tuple[str, str]:
    """Give two forms, since "I" is a capital "i" and looks like "l", but "i" does not."""
    plain = " ".join(unicodedata.normalize("NFKD", _visible(name)).split())
    return _skeleton(plain.casefold()), _skeleton(_skeleton(plain).casefold())


def _visible(name: str) -> str:
    return "".join(char for char in _BLANKS.sub("", name) if unicodedata.category(char) != "Cf")


def _skeleton(text: str) -> str:
    """Put one character for all that look alike, as in Unicode's UTS 39."""
    return unicodedata.normalize("NFD", text.translate(_prototypes()))


@cache
def _prototypes() -> dict[int, str]:
    from confusable_homoglyphs.confusables import confusables_data  # It is slow to load.

    # The library lists each of Unicode's pairs both ways round, with marks around right-to-left
    # letters. A character that stands for others is the one with the longer list.
    alike = {
        _visible(char): [_visible(other["c"]) for other in others]
        for char, others in confusables_data.items()
    }

    def seniority(char: str) -> tuple[int, int, bool, str]:
        return len(char), len(alike[char]), char.isascii(), char

    return {
        ord(char): max(char, others[0], key=seniority)
        for char, others in alike.items()
        if len(char) == len(others) == 1
    }
