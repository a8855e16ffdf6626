"""The rules of Perudo. Nothing here does I/O, and all chance comes in through a `Deal`."""
