import csv
from pathlib import Path

import pytest


@pytest.fixture
def table(arena):
    """Run a command, and read the CSV that it prints."""
    return lambda *words: list(csv.DictReader(arena(*words).stdout.splitlines()))


@pytest.fixture
def enrol(table):
    """Add a class list with these lines, and give the new tokens' rows by name."""

    def add(*lines, flags=()):
        Path("list.csv").write_text("\n".join(lines), encoding="utf-8")
        return {row["name"]: row for row in table("roster", "list.csv", *flags)}

    return add
