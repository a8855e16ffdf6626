"""Perudo Arena. The public Python API is `arena.bot`; every other module is private."""

__version__ = "0.1.0"
