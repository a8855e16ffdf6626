"""Takes the code from a Jupyter notebook."""

import re
from collections.abc import Iterator

import msgspec
from msgspec import Struct

from arena.languages.base import suffix_of
from arena.programs.files import UnfitError
from arena.sandbox.process import MB

SUFFIX = ".ipynb"
# The cell magics whose cells hold Python that runs once, as any other cell's does.
_RUNS_ITS_CELL = ("time", "capture", "prun")
_CELL_MAGIC = re.compile(r"\s*%%(\w+)(.*)")
# A whole path, such as Colab's /content/bot.py, counts by its last part.
_FILE_NAME = re.compile(r"(-a |--append )?['\"]?(?:/\S*/|\./)?((?:\w[\w.-]*+/)*\w[\w.-]*+)['\"]?")
_MAX_CELLS, _MAX_CODE_MB = 5000, 5
# A magic, a shell line, either one's result being assigned, or a request for help.
_NOT_PYTHON = re.compile(
    r"([ \t]*+)(?:[%!?]|[\w, ]++=[ \t]*+[%!]|[\w.]++\?{1,2}[ \t]*$|(?:pip3?|conda) install )"
    r"(?:\\\n|.)*+",
    re.MULTILINE,
)
# Just enough of Python's grammar to find where a statement ends. An open string runs on.
# Before Python 3.11.5, `(?:…)*+` keeps what a failed try took, unless it ends in `|(?!)`.
_TOKEN = re.compile(
    r"""#.*|\\\n|[\n()\[\]{}]"""
    r"""|("{3}|'{3})(?:\\[\s\S]|(?!\1)[\s\S]|(?!))*+\1?"""
    r"""|(["'])(?:\\[\s\S]|(?!\2).|(?!))*+\2?"""
)


class _Cell(Struct):
    cell_type: str
    source: str | list[str] = ""


class _Language(Struct):
    name: str = "python"


class _Metadata(Struct):
    language_info: _Language | None = None


class _Notebook(Struct):
    cells: list[_Cell]
    metadata: _Metadata | None = None


def is_notebook(path: str, content: bytes) -> bool:
    """Know a notebook by its name, or by its content if it was only renamed to pass for Python."""
    renamed = suffix_of(path) == ".py" and re.match(rb"\s*{", content) and b'"nbformat"' in content
    return bool(renamed) or suffix_of(path) == SUFFIX


def read(source: str) -> tuple[str, dict[str, str]]:
    """Give a notebook's code, and by path the files that its `%%writefile` cells write.

    Code cells are numbered from 1, and each line keeps its place in its cell.
    """
    code: list[str] = []
    written: dict[str, list[str]] = {}
    for number, cell in enumerate(_code_cells(source), 1):
        if magic := _CELL_MAGIC.match(cell):
            body = cell[magic.end() :]
            target = _FILE_NAME.fullmatch(magic[2].strip()[:200])
            if magic[1] in ("writefile", "file") and target:
                if not target[1]:
                    written.pop(target[2], None)
                written.setdefault(target[2], []).append(f"{body[1:].rstrip()}\n")
            cell = "\n" * magic[0].count("\n") + body if magic[1] in _RUNS_ITS_CELL else ""
        code.append(f"# %% cell {number}\n{''.join(_python_in(cell)).rstrip()}\n")
    return "".join(code), {path: "".join(parts) for path, parts in written.items()}


def _code_cells(source: str) -> list[str]:
    try:
        notebook = msgspec.json.decode(source, type=_Notebook)
    except (msgspec.DecodeError, RecursionError) as error:
        raise UnfitError(f"is not a readable notebook ({error})", "save it again.") from None
    language = (notebook.metadata and notebook.metadata.language_info) or _Language()
    if language.name.lower() != "python":
        raise UnfitError(f"is a notebook in {language.name[:20]!r}", "only Python's can play.")
    cells = ["".join(cell.source) for cell in notebook.cells if cell.cell_type == "code"]
    if len(cells) > _MAX_CELLS or sum(map(len, cells)) > _MAX_CODE_MB * MB:
        raise UnfitError(
            f"has more than {_MAX_CELLS:,} cells or {_MAX_CODE_MB} MB of code",
            "keep data in files beside it.",
        )
    return [cell.replace("\r\n", "\n").replace("\r", "\n") for cell in cells]


def _python_in(cell: str) -> Iterator[str]:
    """Give each statement, with a harmless one in place of each that only IPython knows."""
    start = 0
    while start < len(cell):
        if magic := _NOT_PYTHON.match(cell, start):
            # At the margin even `pass` would keep a `from __future__` from coming first.
            yield (f"{magic[1]}pass" if magic[1] else "") + "\n" * magic[0].count("\n")
            start = magic.end()
        end = _end_of_statement(cell, start)
        yield cell[start:end]
        start = end


def _end_of_statement(cell: str, start: int) -> int:
    depth = 0
    for token in _TOKEN.finditer(cell, start):
        depth += (token[0] in "([{") - (token[0] in ")]}")
        if token[0] == "\n" and depth <= 0:
            return token.end()
    return len(cell)
