"""Compares a troubled run with an unbroken one."""

from pathlib import Path

from tests.support import SEED

RUN = ("tournament", "--seed", SEED, "--workers", 2)


def unbroken(arena, *flags):
    """The games and ratings of the same tournament, played in a copy of the database."""
    Path("copy.db").write_bytes(Path("arena.db").read_bytes())
    arena(*RUN, *flags, "--db", "copy.db")
    return results(arena, "--db", "copy.db")


def results(arena, *where):
    return arena.export(*where), arena.json("ratings", *where)


def finish(run, status=0):
    said = run.communicate()[1]
    assert run.returncode == status, said
    assert "Traceback" not in said, said
    return said
