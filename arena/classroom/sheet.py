"""A spreadsheet's cells as text, and the same file again with some of them set to numbers."""

import codecs
import csv
import io
import re
import warnings
import zipfile
from collections import Counter
from collections.abc import Callable, Mapping
from datetime import datetime
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING

import webencodings
from msgspec import Struct

from arena import text
from arena.errors import Remedy, UsageError

if TYPE_CHECKING:
    from openpyxl import Workbook
    from openpyxl.worksheet.worksheet import Worksheet

MAX_MB = 10
MAX_UNPACKED_MB = 20
MAX_ROWS = 5000
MAX_COLUMNS = 1000
TOP = 30  # A header is among this many rows.

_MB = 1024 * 1024
_SAVE_AS = "save it as .xlsx or as CSV UTF-8."
_TRIM = "save a copy with only the class in it."
# Where each delimiter shows. The comma of "Sample, Ada" at the end of a line is part of a name.
_DELIMITERS = {";": ";", "\t": "\t", ",": r",(?! [^\d@,]+$)"}

Rows = list[list[str]]
Fit = Callable[[Rows], tuple[int, ...]]  # how good a header the rows have, and () for none


class Sheet(Struct, kw_only=True):
    """Rows and columns count from 0 here, and empty rows are kept."""

    file: str  # as a message names it
    rows: Rows

    def cell(self, row: int, column: int) -> str:
        cells = self.rows[row]
        return cells[column] if column < len(cells) else ""

    def as_text(self, column: int, numbers: Mapping[int, float]) -> bytes:
        """Give the sheet as delimited text, with the column set to a number in these rows."""
        raise NotImplementedError


class TextSheet(Sheet, kw_only=True):
    """A CSV or TSV file."""

    opening: str  # the byte-order mark and the `sep=` line
    records: list[str]  # each row as it was written, with its line ending
    delimiter: str
    codec: codecs.CodecInfo

    def as_text(self, column: int, numbers: Mapping[int, float]) -> bytes:
        # A CSV writer would requote every cell, so the numbers are spliced in.
        mark = re.escape(self.delimiter)
        field = rf'(?> *"(?:[^"]|"")*"|[^{mark}\r\n]*)'
        place = re.compile(rf"(?:{field}{mark}){{{column}}}({field})")
        point, records = self._decimal_mark(), list(self.records)
        for row, number in numbers.items():
            record = records[row].rstrip("\r\n")
            ending = records[row][len(record) :]
            record += self.delimiter * (column + 1 - len(self.rows[row]))
            found = place.match(record)
            assert found is not None
            written = _rounded(number).replace(".", point)
            if '"' in found[1] or self.delimiter in written:
                written = f'"{written}"'
            records[row] = record[: found.start(1)] + written + record[found.end(1) :] + ending
        return self.codec.encode(self.opening + "".join(records))[0]

    def _decimal_mark(self) -> str:
        # Three digits after the mark may be thousands, which say nothing.
        number = re.compile(r" *-?\d+([.,])(?!\d{3}\b)\d+\s*%?")
        marks = Counter(
            found[1] for row in self.rows for found in map(number.fullmatch, row) if found
        )
        if marks[","] == marks["."]:  # Spreadsheets use semicolons where the comma is taken.
            return "," if self.delimiter == ";" else "."
        return "," if marks[","] > marks["."] else "."


class WorkbookSheet(Sheet, kw_only=True):
    """One sheet of an .xlsx file."""

    data: bytes
    title: str
    others: list[str]  # the titles of the other sheets that hold something
    merged: dict[tuple[int, int], int]  # for a cell that is merged upwards, the row with its text

    def cell(self, row: int, column: int) -> str:
        return super().cell(self.merged.get((row, column), row), column)

    def as_text(self, column: int, numbers: Mapping[int, float]) -> bytes:
        rows = [list(cells) for cells in self.rows]
        for row, number in numbers.items():
            rows[row][column] = _rounded(number)
        out = io.StringIO()
        csv.writer(out).writerows(rows)
        return out.getvalue().encode("utf-8-sig")  # Without the mark, Excel garbles accents.

    def as_workbook(self, column: int, numbers: Mapping[int, float]) -> bytes:
        """Give the whole workbook, with the column set to a number in these rows."""
        from openpyxl.cell import MergedCell

        book = _load(self.file, self.data, formulas=True)
        for row, number in numbers.items():
            cell = book[self.title].cell(row + 1, column + 1)
            if isinstance(cell, MergedCell):
                raise UsageError(
                    f"Cell {cell.coordinate} of {self.file} is merged with another",
                    "give each student a cell of their own.",
                )
            cell.value = round(number, 2)
        out = io.BytesIO()
        book.save(out)
        return out.getvalue()


def read_sheet(path: Path, encoding: str | None, fit: Fit) -> Sheet:
    """Read a CSV, TSV or .xlsx file. `fit` picks among its possible delimiters or its sheets."""
    file = text.one_line(str(path))
    if path.suffix.lower() in (".xls", ".ods", ".numbers"):
        raise UsageError(f"{file} is in the {path.suffix} format, which can't be read", _SAVE_AS)
    try:
        with path.open("rb") as stream:
            data = stream.read(MAX_MB * _MB + 1)
    except OSError as error:
        raise UsageError(f"{file} cannot be read: {error.strerror}.") from None
    if len(data) > MAX_MB * _MB:
        raise UsageError(f"{file} is larger than {MAX_MB} MB", _TRIM)
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise UsageError(f"{file} has a password, or is in the old .xls format", _SAVE_AS)
    if data.startswith(b"PK\x03\x04"):
        return _read_workbook(file, data, fit)
    return _read_text(file, data, encoding or "utf-8", fit)


def _read_text(file: str, data: bytes, encoding: str, fit: Fit) -> TextSheet:
    content, codec = _decode(file, data, encoding)
    marked = data.startswith((codecs.BOM_UTF8, codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    opening = "\ufeff" if marked else ""
    lines = io.StringIO(content, newline="").readlines()
    if declared := re.match(r'(?i)"?sep=([,;:|\t])"?\1*[\r\n]', content):
        opening, delimiter = opening + lines.pop(0), declared[1]
    else:
        delimiter = max(_DELIMITERS, key=lambda each: _likelihood(each, lines, fit))

    # Strict, or else a quote that is never closed would swallow the students below it.
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=True)
    rows: Rows = []
    records, start = [], 0
    try:
        for cells in reader:
            if len(rows) < MAX_ROWS:
                rows.append(cells)
                records.append("".join(lines[start : reader.line_num]))
            elif any(cells):
                raise UsageError(f"{file} has more than {MAX_ROWS:,} rows", _TRIM)
            start = reader.line_num
    except csv.Error:
        raise UsageError(
            f"Row {len(rows) + 1} of {file} has a stray quotation mark, or a very long cell",
            "mend it, or save the file again from a spreadsheet.",
        ) from None
    return TextSheet(
        file=file, rows=rows, opening=opening, records=records, delimiter=delimiter, codec=codec
    )


def _decode(file: str, data: bytes, encoding: str) -> tuple[str, codecs.CodecInfo]:
    """Decode by the byte-order mark or else the encoding, and leave line endings as they are."""
    try:
        "".encode(encoding)  # Unlike a lookup, this refuses codecs such as "hex".
        unmarked = webencodings.Encoding(encoding, codecs.lookup(encoding))
        content, used = webencodings.decode(data, unmarked, errors="strict")
    except UnicodeDecodeError as error:
        line = max(error.object.count(end, 0, error.start) for end in b"\r\n") + 1
        name = error.encoding.upper() if error.encoding.startswith("utf") else encoding
        cause = f"{file} is not {name} text at line {line}"
        raise UsageError(cause, Remedy.CHOOSE_ENCODING) from None
    except (LookupError, ValueError):
        hint = "use one such as cp1252, mac-roman or shift-jis."
        raise UsageError(f"There is no encoding {encoding!r}", hint) from None
    if "\0" in content:
        line = content.count("\n", 0, content.index("\0")) + 1
        cause = f"{file} has a NUL at line {line}, as in a binary file or UTF-16 with no mark"
        raise UsageError(cause, Remedy.CHOOSE_ENCODING)
    return content, used.codec_info


def _likelihood(delimiter: str, lines: list[str], fit: Fit) -> tuple[tuple[int, ...], int]:
    """Rate a delimiter by the header that it gives, and then by the lines that it splits."""
    try:
        top = list(islice(csv.reader(lines, delimiter=delimiter, skipinitialspace=True), TOP))
    except csv.Error:
        top = []
    unquoted = (re.sub('"[^"]*"', "", line) for line in lines[:TOP])
    return fit(top), sum(bool(re.search(_DELIMITERS[delimiter], line)) for line in unquoted)


def _read_workbook(file: str, data: bytes, fit: Fit) -> WorkbookSheet:
    book = _load(file, data, formulas=False)
    visible = (page for page in book.worksheets if page.sheet_state == "visible")
    grids = {page: rows for page in visible if (rows := _grid(file, page))}
    if not grids:
        raise UsageError(f"{file} is empty.")
    page = max(grids, key=lambda each: (bool(fit(grids[each])), each is book.active))
    return WorkbookSheet(
        file=file,
        rows=grids[page],
        data=data,
        title=page.title,
        others=[other.title for other in grids if other is not page],
        merged={
            (row, span.min_col - 1): span.min_row - 1
            for span in page.merged_cells.ranges
            for row in range(span.min_row, min(span.max_row, len(grids[page])))
        },
    )


def _load(file: str, data: bytes, formulas: bool) -> "Workbook":
    """Open a workbook with its formulas, or else with what they last came to."""
    import openpyxl

    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            unpacked = sum(member.file_size for member in archive.infolist())
        if unpacked <= MAX_UNPACKED_MB * _MB:
            with warnings.catch_warnings(action="ignore"):  # of styles and extensions
                return openpyxl.load_workbook(
                    io.BytesIO(data), data_only=not formulas, rich_text=formulas
                )
    except Exception:  # openpyxl lets through whatever its parsers raise.
        raise UsageError(f"{file} is damaged, or is not an .xlsx workbook", _SAVE_AS) from None
    raise UsageError(f"{file} unpacks to more than {MAX_UNPACKED_MB} MB", _TRIM)


def _grid(file: str, page: "Worksheet") -> Rows:
    # `iter_rows` would make every cell up to the furthest that merely has a colour.
    cells = {at: cell for at, cell in page._cells.items() if cell.value is not None}
    height, width = (max((at[axis] for at in cells), default=0) for axis in (0, 1))
    if height > MAX_ROWS or width > MAX_COLUMNS:
        cause = f"{file} has more than {MAX_ROWS:,} rows or {MAX_COLUMNS:,} columns"
        raise UsageError(cause, _TRIM)
    rows = [[""] * width for _ in range(height)]
    for (row, column), cell in cells.items():
        rows[row - 1][column - 1] = _shown(cell.value, cell.number_format)
    return rows


def _shown(value: object, number_format: str) -> str:
    """Write a workbook's value as text, with the leading zeros or the % that its format adds."""
    if isinstance(value, bool):
        return str(value).upper()
    if isinstance(value, datetime):
        return str(value).removesuffix(" 00:00:00")
    if not isinstance(value, int | float):
        return str(value)
    if number_format.endswith("0%"):
        return f"{100 * value:.15G}%"
    # Excel keeps 15 digits. A longer id comes out with an exponent, and is seen to be ruined.
    return f"{value:.15G}".zfill(len(number_format) if set(number_format) == {"0"} else 0)


def _rounded(number: float) -> str:
    return f"{number:z.2f}".rstrip("0").rstrip(".")
