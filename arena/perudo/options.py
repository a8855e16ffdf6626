"""Rules from the words that a person types."""

from collections.abc import Mapping

from msgspec.structs import replace

from arena.errors import UsageError, unknown
from arena.perudo.rules import MAX_DICE, MAX_PLAYERS, PRESETS, Rules

_SWITCH = (True, False)
OPTIONS: dict[str, range | tuple[str, ...] | tuple[bool, ...]] = {
    "dice": range(1, MAX_DICE + 1),
    "max_players": range(2, MAX_PLAYERS + 1),
    "aces": ("double", "low", "high"),
    "raise_by": ("up", "any", "one"),
    "open_on_aces": _SWITCH,
    "palifico": ("always", "once", "never"),
    "calza": _SWITCH,
    "table_talk": _SWITCH,
}
_SYNONYMS = {"yes": "true", "on": "true", "no": "false", "off": "false"}


def canonical(word: str) -> str:
    """Bring a typed key or name to its one spelling."""
    return word.strip().casefold().replace("-", "_").replace("palefico", "palifico")


def make_rules(preset: str, overrides: Mapping[str, object]) -> Rules:
    if canonical(preset) not in PRESETS:
        raise unknown("preset", preset, PRESETS)
    changes = {canonical(key): _value(key, value) for key, value in overrides.items()}
    return replace(PRESETS[canonical(preset)], **changes)


def describe_rules(rules: Rules) -> str:
    """Name the nearest preset and what differs from it, as in "perudo, dice=3"."""

    def words(preset: str) -> list[str]:
        changed = (key for key in OPTIONS if getattr(rules, key) != getattr(PRESETS[preset], key))
        return [preset, *(f"{key}={getattr(rules, key)}".lower() for key in changed)]

    shortest = min([words(preset) for preset in PRESETS], key=len)
    return ", ".join(shortest)


def _value(key: str, typed: object) -> object:
    allowed = OPTIONS.get(canonical(key))
    if allowed is None:
        raise unknown("rule", key, OPTIONS)
    by_word = {str(value).lower(): value for value in allowed}
    word = str(typed).strip().casefold()
    word = _SYNONYMS.get(word, word)
    if word in by_word:
        return by_word[word]
    if isinstance(allowed, range):
        wanted = f"a whole number from {allowed[0]} to {allowed[-1]}"
    else:
        wanted = f"one of {', '.join(by_word)}"
    raise UsageError(f"The rule {canonical(key)} cannot be {typed!r}", f"use {wanted}.")
