"""Perudo Arena. Only `arena.bot`, `arena.lab` and `arena.env` are public."""

__version__ = "0.1.0"
