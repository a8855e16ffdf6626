"""Defines how a language's source is built."""

from msgspec import Struct


class Compiler(Struct, frozen=True, kw_only=True):
    binary: str  # on PATH
