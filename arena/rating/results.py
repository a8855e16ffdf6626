"""The array type that `sequential` imports from here."""

from arena.rating.games import Floats

__all__ = ["Floats"]
