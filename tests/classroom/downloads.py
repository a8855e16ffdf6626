"""Bulk downloads, with their files named as Canvas and Moodle name them."""

import io
import re
import zipfile
from itertools import count
from pathlib import Path

_file_ids = count(7_000_001)


def canvas(sortable_name, user_id, files, *, late=False, attempt=1):
    """Name one submission's files. A group goes by its own name and by one member's id."""
    prefix = _canvas_prefix(sortable_name, user_id, late)
    repeat = f"-{attempt - 1}" if attempt > 1 else ""
    named = {}
    for name, content in files.items():
        stem, dot, suffixes = name.partition(".")
        named[f"{prefix}_{next(_file_ids)}_{stem}{repeat}{dot}{suffixes}"] = content
    return named


def canvas_text(sortable_name, user_id, *, late=False, kind="text"):
    """Name what was typed into Canvas, whose kind is text or link."""
    return {f"{_canvas_prefix(sortable_name, user_id, late)}_{kind}.html": "<p>See my email.</p>"}


def moodle(full_name, number, files, *, joint="/", plugin="file"):
    """Name one submission's files. `joint` is "/", an older release's "_/", or a prefix's "_"."""
    prefix = f"{full_name.replace('_', ' ')}_{number}_assignsubmission_{plugin}{joint}"
    return {prefix + name: content for name, content in files.items()}


def moodle_text(full_name, number, *, joint="/"):
    page = {"onlinetext.html": "<p>See my email.</p>"}
    return moodle(full_name, number, page, joint=joint, plugin="onlinetext")


def zip_bytes(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            entry = name if isinstance(name, zipfile.ZipInfo) else zipfile.ZipInfo(name)
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def as_zip(files, name="submissions.zip"):
    Path(name).write_bytes(zip_bytes(files))
    return Path(name)


def as_folder(files, name="submissions"):
    for path, content in files.items():
        Path(name, path).parent.mkdir(parents=True, exist_ok=True)
        Path(name, path).write_bytes(content if isinstance(content, bytes) else content.encode())
    return Path(name)


def _canvas_prefix(sortable_name, user_id, late):
    return "_".join([re.sub(r"\W", "", sortable_name.lower()), *["LATE"] * late, str(user_id)])
