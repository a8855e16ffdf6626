"""Perudo Arena. The public Python API is `arena.bot` and `arena.lab`; all else is private."""

__version__ = "0.1.0"
