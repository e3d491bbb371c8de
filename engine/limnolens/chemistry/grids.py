"""A file's cells as text, before anything is known about headers."""

import csv
import io
import re
import zipfile
from collections import Counter
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from itertools import islice
from pathlib import Path

import charset_normalizer
import numpy as np
import pandas as pd
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook

from limnolens import limits
from limnolens.arrays import Integers, Mask
from limnolens.chemistry.cells import Cells
from limnolens.chemistry.numbers import TWO_WAY
from limnolens.errors import InputError, LimitError

#: Titles and headers are looked for in this many rows.
HEAD_ROWS = 100
_ENCODINGS = ["ascii", "utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]
_WORKBOOK_SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
# A workbook's XML is about this many times the size of the same table as CSV.
_XML_OVERHEAD = 10
_PADDING = " \t\r\n\xa0\u2009\u202f\u3000\u200b\ufeff"


@dataclass(frozen=True)
class Grid:
    """One CSV file or one sheet of a workbook."""

    source: str
    columns: list[Cells]
    row_numbers: Integers
    sheet_name: str = ""
    separator: str = ""
    #: How many fields the first lines of a text file had, by row number.
    field_counts: dict[int, int] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.row_numbers)

    def row(self, index: int) -> list[str]:
        return [column[index] for column in self.columns]

    def take(self, rows: Integers | Mask | slice) -> "Grid":
        columns = [column.take(rows) for column in self.columns]
        return replace(self, columns=columns, row_numbers=self.row_numbers[rows])

    def filled_counts(self) -> Integers:
        counts = np.zeros(len(self), np.int32)
        for column in self.columns:
            counts += ~column.equals("")
        return counts


def read_grids(path: Path, encoding: str | None = None) -> list[Grid]:
    if path.stat().st_size > limits.TABLE_BYTES:
        raise LimitError(f"{path.name}: a table may be {limits.TABLE_BYTES // 10**6} MB at most")
    data = path.read_bytes()
    if data.startswith(_WORKBOOK_SIGNATURES):
        return _read_workbook(data, path.name)
    decoded = charset_normalizer.from_bytes(
        data, threshold=10, cp_isolation=[encoding] if encoding else _ENCODINGS
    ).best()
    if decoded is None or re.search("[\0-\x08]{2}|^%PDF", (text := str(decoded))[:4000]):
        raise InputError(f"{path.name}: this is not a table; save it as XLSX or as CSV in UTF-8")
    return [_read_text(text.replace("\0", " "), path.name)]


def _check_rows(count: int, source: str) -> None:
    if count > limits.TABLE_ROWS + 1:
        raise LimitError(f"{source}: a table may have {limits.TABLE_ROWS:,} rows at most")


def _clean(text: str) -> str:
    """Also drops the apostrophe that keeps a spreadsheet from taking text for a formula."""
    text = text.strip(_PADDING)
    return text[1:] if text[:2] in ("'=", "'+", "'-", "'@") else text


def _read_text(text: str, source: str) -> Grid:
    line_count = max(text.count("\n"), text.count("\r")) + 1
    if '"' not in text:  # otherwise a line break may lie inside a cell
        _check_rows(line_count - 1, source)
    head = text[:1_000_000]
    try:
        separator = _find_separator(head)
        counts = _field_counts(head, separator, HEAD_ROWS)
        try:
            frame = _parse(text, separator, max(counts, default=1), line_count)
        except pd.errors.ParserError:  # a later row is longer
            frame = _parse(text, separator, max(_field_counts(text, separator)), line_count)
    except (csv.Error, pd.errors.ParserError) as error:
        cause = str(error).strip().rpartition("error: ")[2]
        raise InputError(f"{source}: not a table, or a quote is left open ({cause})") from error
    _check_rows(len(frame), source)
    columns = [Cells.of(frame[name].to_numpy()).map(_clean) for name in frame]
    row_numbers = np.arange(1, len(frame) + 1)
    return Grid(source, columns, row_numbers, "", separator, dict(enumerate(counts, 1)))


def _parse(text: str, separator: str, width: int, line_count: int) -> pd.DataFrame:
    if width * line_count > 10 * len(text) + 1_000_000:
        raise csv.Error(f"one row has {width:,} cells and most have far fewer")
    return pd.read_csv(
        io.BytesIO(text.encode()),
        sep=separator,
        names=range(max(width, 1)),
        dtype=object,
        na_filter=False,
        skip_blank_lines=False,
        skipinitialspace=True,
        nrows=limits.TABLE_ROWS + 2,
    )


def _field_counts(text: str, separator: str, rows: int | None = None) -> list[int]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    return [len(row) for row in islice(reader, rows)]


def _find_separator(head: str) -> str:
    """The one that splits most rows, and into equally many cells. Commas lose ties."""
    if declared := re.match(r'"?sep=(.)', head, re.IGNORECASE):
        return declared[1]

    def score(separator: str) -> int:
        counts = [count for count in _field_counts(head, separator, HEAD_ROWS) if count > 1]
        return len(counts) + max(Counter(counts).values(), default=0)

    best = max("\t;|,", key=score)
    return best if 2 * score(best) >= score(" ") else " "


def _read_workbook(data: bytes, name: str) -> list[Grid]:
    try:
        if data.startswith(b"PK"):
            _check_unpacked_size(data, name)
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        titles = book.sheet_names
        grids = [
            _read_sheet(book.get_sheet_by_name(title), f"{name} [{title}]" if titles[1:] else name)
            for title in titles
        ]
    except (CalamineError, zipfile.BadZipFile) as error:
        raise InputError(f"{name}: this workbook cannot be opened ({error})") from error
    _check_rows(sum(map(len, grids)), name)
    return grids


def _check_unpacked_size(data: bytes, name: str) -> None:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        size = sum(member.file_size for member in archive.infolist())
    if size > _XML_OVERHEAD * limits.TABLE_BYTES:
        raise LimitError(
            f"{name}: unpacked, this is past {limits.TABLE_BYTES // 10**6} MB of table"
        )


def _read_sheet(sheet: CalamineSheet, source: str) -> Grid:
    rows = sheet.to_python(skip_empty_area=False)
    cells = np.array(rows, dtype=object).reshape(len(rows), len(rows[0]) if rows else 0)
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
        if top < cells.shape[0] and left < cells.shape[1]:
            cells[top : bottom + 1, left] = cells[top, left]
    columns = [Cells.of(list(map(_cell_text, column))) for column in cells.T]
    return Grid(source, columns, np.arange(1, len(rows) + 1), sheet.name)


def _cell_text(value: object) -> str:
    if isinstance(value, float):
        text = f"{value:.15g}"
        # A stored number is certain, so it must not look like digits grouped in thousands.
        return f"{text}0" if text[-4:-3] == "." and TWO_WAY.fullmatch(text) else text
    if isinstance(value, datetime):
        value = (value + timedelta(milliseconds=500)).replace(microsecond=0)
    return _clean(str(value))
