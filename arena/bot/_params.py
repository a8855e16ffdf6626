"""`param`, with which a bot declares a number that the workbench may change."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from numbers import Integral, Real
from typing import overload

from arena.protocol import Param, declare

HOW_TO_DECLARE = (
    'in Python, put a line such as `DOUBT = param("doubt", 0.4, 0.05, 0.9)` outside any function. '
    "In another language, list them in the ready message."
)
# For each bot that is running, innermost last: the values that it was given, and what it declared.
_running: list[tuple[Mapping[str, float], dict[str, Param]]] = []


@overload
def param(name: str, default: int, lowest: int, highest: int) -> int: ...
@overload
def param(name: str, default: float, lowest: float, highest: float) -> float: ...
def param(name: str, default: float, lowest: float, highest: float) -> float:
    """Declare a number for `arena tune` to search, and give the value to play with.

    That is the default, but under `arena tune` or `--param`. Call this as your file is imported.
    If all three numbers are ints, so is every value.
    """
    numbers = (default, lowest, highest)
    if not isinstance(name, str) or not all(map(_is_number, numbers)):
        raise TypeError('param takes a name and three numbers, as in param("doubt", 0.4, 0, 1)')
    whole = all(isinstance(number, Integral) for number in numbers)
    kind = int if whole else float
    new = Param(name, kind(default), kind(lowest), kind(highest), whole)
    if not _running:  # A notebook may run a cell again with other numbers, or import two bots.
        return new.default
    values, declared = _running[-1]
    declare(new, declared)
    return kind(values.get(name, default))


@contextmanager
def given(values: Mapping[str, float]) -> Iterator[dict[str, Param]]:
    """Have `param` give these values within the block, and collect what is declared there.

    Once the bot has loaded, `checked` says whether the values suit it.
    """
    declared: dict[str, Param] = {}
    _running.append((values, declared))
    try:
        yield declared
    finally:
        _running.pop()


def checked(
    values: Mapping[str, float], declared: Mapping[str, Param], bot: str
) -> dict[str, float]:
    """Give the values, whole where they should be. Raises unless this bot declared them all."""
    from arena.errors import UsageError, unknown  # A bot's process has no use for them.

    if values and not declared:
        raise UsageError(f"{bot} declares no params", HOW_TO_DECLARE)
    for name, value in values.items():
        if name not in declared:
            raise unknown("param", name, declared)
        one = declared[name]
        if not one.lowest <= value <= one.highest or (one.whole and value % 1):
            wanted = f"{'a whole' if one.whole else 'a'} number from {one.lowest} to {one.highest}"
            raise UsageError(f"The param {name} cannot be {value:.15g}", f"use {wanted}.")
    return {name: int(value) if declared[name].whole else value for name, value in values.items()}


def _is_number(value: object) -> bool:
    return isinstance(value, Real) and not isinstance(value, bool)
