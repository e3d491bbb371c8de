"""Reads workbooks."""

import io
import re
import zipfile
import zlib
from datetime import datetime, timedelta
from xml.etree.ElementTree import ParseError

import numpy as np
from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook

from limnolens import limits
from limnolens.chemistry.cell_formats import certain_text, marked_styles, with_marks
from limnolens.chemistry.cells import Cells
from limnolens.chemistry.grids import Grid, check_rows, cleaned
from limnolens.errors import InputError, LimitError

SIGNATURES = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
# A workbook's XML is about this many times the size of the same table as CSV.
_XML_OVERHEAD = 5
# A sheet is held as a full rectangle, however few of its cells are filled.
_MOST_CELLS = 50_000_000
_FILLED_CELL = re.compile(rb'<c r="([A-Z]{1,3})(\d+)"[^/>]*><(?!/)')


def read_workbook(data: bytes, name: str) -> list[Grid]:
    try:
        book = CalamineWorkbook.from_filelike(_prepared(data, name))
        has_merges = b"opendocument" not in data[:200]  # calamine cannot list those of ODS
        grids = [
            _read_sheet(
                book.get_sheet_by_name(title, load_merged_cells=has_merges),
                f"{name} [{title}]" if len(book.sheet_names) > 1 else name,
            )
            for title in book.sheet_names
        ]
    except (CalamineError, zipfile.BadZipFile, zlib.error, RuntimeError, ParseError) as error:
        raise InputError(f"{name}: this workbook cannot be opened ({error})") from error
    check_rows(sum(len(grid) - 1 for grid in grids) + 1, name)
    return grids


def _prepared(data: bytes, name: str) -> io.BytesIO:
    """Applies the limits, and makes text of errors such as #DIV/0!, which calamine drops."""
    if not data.startswith(b"PK"):
        return io.BytesIO(data)
    copy = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as source, zipfile.ZipFile(copy, "w") as target:
        if sum(part.file_size for part in source.infolist()) > _XML_OVERHEAD * limits.TABLE_BYTES:
            raise LimitError(f"{name}: a table may be {limits.TABLE_BYTES // 10**6} MB at most")
        marks = marked_styles(source)
        for path in dict.fromkeys(source.namelist()):
            content = source.read(path)
            if re.fullmatch(r"xl/worksheets/[^/]+\.xml", path):
                _check_extent(content, name)
                content = with_marks(content, marks) if marks else content
                content = content.replace(b' t="e">', b' t="str">').replace(
                    b' t="e" ', b' t="str" '
                )
            target.writestr(path, content)
    copy.seek(0)
    return copy


def _check_extent(xml: bytes, name: str) -> None:
    letters, last_row = b"", 0
    for cell in _FILLED_CELL.finditer(xml):
        if (len(cell[1]), cell[1]) > (len(letters), letters):
            letters = cell[1]
        last_row = max(last_row, int(cell[2]))
    width = sum((letter - 64) * 26**place for place, letter in enumerate(reversed(letters)))
    if width * last_row > _MOST_CELLS:
        raise LimitError(
            f"{name}: a sheet reaches column {letters.decode()} and row {last_row:,}, past "
            f"{_MOST_CELLS:,} cells; clear any stray cells, or save it as CSV"
        )


def _read_sheet(sheet: CalamineSheet, source: str) -> Grid:
    rows = sheet.to_python(skip_empty_area=False)
    cells = np.array(rows, dtype=object).reshape(len(rows), len(rows[0]) if rows else 0)
    # A site or date merged down several rows belongs to each of them.
    for (top, left), (bottom, _) in sheet.merged_cell_ranges or ():
        if top < cells.shape[0] and left < cells.shape[1]:
            cells[top : bottom + 1, left] = cells[top, left]
    columns = [cleaned(Cells.of(list(map(_cell_text, column)))) for column in cells.T]
    return Grid(source, columns, np.arange(1, len(rows) + 1), sheet.name)


def _cell_text(value: object) -> str:
    if isinstance(value, float):
        return certain_text(value)
    if isinstance(value, datetime) and value.year < datetime.max.year:
        value = (value + timedelta(milliseconds=500)).replace(microsecond=0)
    return str(value)
