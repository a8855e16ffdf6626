"""The manual, as text and as code blocks."""

import re
from pathlib import Path

from tests.support import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]


def text_of(name):
    return next(page for page in PAGES if page.name == name).read_text(encoding="utf-8")


def blocks(name, *languages):
    found = re.findall(r"^```(\w*)\n(.*?)^```$", text_of(name), re.MULTILINE | re.DOTALL)
    return [code for language, code in found if language in languages]


def quoted(text):
    """Every word that stands in backticks."""
    return {word for span in re.findall(r"`([^`\n]+)`", text) for word in re.split(r"[ (=.]", span)}


def save_files(name):
    for code in blocks(name, "python", "toml"):
        if named := re.match(r"# ([\w/-]+\.\w+)\n", code):
            Path(named[1]).write_text(code, encoding="utf-8")
