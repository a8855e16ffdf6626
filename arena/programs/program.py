"""A bot's files, packed to be stored and sent."""

import hashlib
import io
import zipfile
from collections.abc import Mapping
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace


class Program(Struct, frozen=True):
    """Names a bot's content, which travels apart as an archive."""

    digest: str
    entry: str  # names its runtime: bot.py, bot.js, bot.jar or bot
    filename: str  # what the author called the main file, for tracebacks
    other_main: str | None = None  # the path of that file in the archive, unless it is `entry`
    params: tuple[tuple[str, float], ...] = ()  # in place of their defaults; never stored

    @property
    def main(self) -> str:
        return self.other_main or self.entry

    @property
    def plain(self) -> "Program":
        """The same program at its defaults. All that differ only in params share its files."""
        return replace(self, params=()) if self.params else self

    def with_params(self, values: Mapping[str, float]) -> "Program":
        return replace(self, params=tuple(sorted(values.items())))


def digest_of(files: Mapping[str, bytes]) -> str:
    """Identify content by paths and bytes alone. Stored versions rely on it not changing."""
    digest = hashlib.sha256()
    for path, content in sorted(files.items()):
        for part in (path.encode(), content):
            digest.update(len(part).to_bytes(8))
            digest.update(part)
    return digest.hexdigest()


def pack(files: Mapping[str, bytes]) -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for path, content in sorted(files.items()):
            archive.writestr(zipfile.ZipInfo(path), content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def unpack(archive: bytes) -> dict[str, bytes]:
    with zipfile.ZipFile(io.BytesIO(archive)) as packed:
        return {path: packed.read(path) for path in packed.namelist()}


def is_intact(archive: bytes, digest: str) -> bool:
    try:
        return digest_of(unpack(archive)) == digest
    except Exception:  # Damage can set off any of zipfile's errors, or a decompressor's.
        return False


def write_out(archive: bytes, folder: Path) -> list[str]:
    """Write the archive's files into the folder, and return their paths."""
    with zipfile.ZipFile(io.BytesIO(archive)) as packed:
        return [packed.extract(entry, folder) for entry in packed.infolist()]
