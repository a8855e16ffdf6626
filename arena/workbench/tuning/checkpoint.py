"""Keeps an unfinished search in a file, so that the same command can go on with it."""

import contextlib
import hashlib
import os
from itertools import chain
from pathlib import Path
from typing import Annotated, Literal

import msgspec
from msgspec import Meta, Struct

from arena.errors import ArenaError
from arena.records import FaultReport
from arena.workbench.tuning.budget import CANDIDATES

FOLDER = Path(".arena-tune")  # Being hidden, it is no part of a bot whose folder this is.
_Count = Annotated[int, Meta(ge=0, le=10**9)]


class Candidate(Struct):
    point: list[Annotated[float, Meta(ge=0, le=1)]]
    wins: _Count = 0
    faults: _Count = 0


class Faults(Struct):
    """The faults of one side in a search, and the first of them."""

    first: FaultReport
    params: dict[str, int | float]  # of the candidate in that match
    count: _Count = 0


class Saved(Struct):
    seed: str
    generations: list[
        Annotated[list[Candidate], Meta(min_length=CANDIDATES, max_length=CANDIDATES)]
    ] = []
    faults: dict[Literal["own", "field"], Faults] = {}


class Checkpoint:
    def __init__(self, identity: object) -> None:
        """Name the file by all that decides the search, so that no other can be taken for it."""
        digest = hashlib.sha256(msgspec.json.encode(identity, order="sorted")).hexdigest()
        self.path = FOLDER / f"{digest[:16]}.json"

    def has_others(self) -> bool:
        """Say whether the folder holds an unfinished search that is not this one."""
        return any(path != self.path for path in FOLDER.glob("*.json"))

    def read(self, params: int) -> Saved | None:
        """Give what was saved of a search of so many params, if anything was."""
        try:
            saved = msgspec.json.decode(self.path.read_bytes(), type=Saved)
        except (FileNotFoundError, NotADirectoryError):
            return None
        except (msgspec.DecodeError, UnicodeDecodeError):
            saved = None
        if not saved or any(len(one.point) != params for one in chain(*saved.generations)):
            raise ArenaError(f"{self.path} is damaged", "delete it, and the search starts afresh.")
        return saved

    def write(self, saved: Saved) -> None:
        """Replace the file whole, so that a kill or a power cut leaves the old one or the new."""
        draft = self.path.with_suffix(f".{os.getpid()}")
        try:
            FOLDER.mkdir(exist_ok=True)
            with draft.open("wb") as file:
                file.write(msgspec.json.encode(saved))
                file.flush()
                os.fsync(file.fileno())
            draft.replace(self.path)
        except OSError as error:
            raise ArenaError(
                f"The search can't be saved in {FOLDER.absolute()}: {error.strerror}",
                "run it from a folder that you can write to.",
            ) from error

    def delete(self) -> None:
        for path in FOLDER.glob(f"{self.path.stem}.*"):  # with any draft that a kill left
            path.unlink(missing_ok=True)
        with contextlib.suppress(OSError):  # It holds other searches.
            FOLDER.rmdir()
