"""From a file to sheets of data alone: no titles, units, limits, totals or footnotes."""

import re
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np

from limnolens.arrays import Mask
from limnolens.chemistry.cells import Cells
from limnolens.chemistry.dates import is_date
from limnolens.chemistry.grids import HEAD_ROWS, Grid, read_grids
from limnolens.chemistry.headers import Header, Row, filled, header_row, is_datum, read_header
from limnolens.chemistry.names import key, read_analyte, role_of
from limnolens.chemistry.numbers import EMPTY_WORDS, is_number
from limnolens.chemistry.problems import Problem
from limnolens.chemistry.sheets import Sheet
from limnolens.errors import InputError

_SUMMARY = re.compile(
    r"((grand |sub-?)?totals?|sum|mean|average|avg|median|min(imum)?|max(imum)?|count|range"
    r"|sd|st(d|andard)?\.? ?dev(iation)?|summe|gesamt|mittelwert|promedio|moyenne|gemiddelde)\W*",
    re.IGNORECASE,
)
_ABOUT_COLUMNS = re.compile(
    r"(.{0,30}\b(limits?|guidelines?|standards?|methods?|criteri(a|on)|grenzwert|cas)( \w+)?"
    r"|lo[dqr]|[mp][dq]l|[dr]l|units?)\W*(\(.{0,30}\))?",
    re.IGNORECASE,
)
_SAMPLING_FIELDS = ("site", "bottle", "date")
_MOST_SIDEWAYS_ROWS = 1000


def read_sheets(path: Path, encoding: str | None = None) -> list[Sheet]:
    """Every table in the file that has a header and at least one row."""
    sheets = []
    for whole in read_grids(path, encoding):
        is_filled = whole.filled_counts() > 0
        grid = whole if is_filled.all() else whole.take(is_filled)
        while len(grid) > 1:
            sheet, grid = _first_table(grid)
            sheets += [sheet] if len(sheet) or sheet.problems else []
    if not sheets:
        raise InputError(f"{path.name}: the table is empty; it needs a header and a row below it")
    return sheets


def _head(grid: Grid) -> list[Row]:
    return [grid.row(index) for index in range(min(len(grid), HEAD_ROWS))]


def _first_table(grid: Grid) -> tuple[Sheet, Grid]:
    """The first table, and what is left from the next different header on."""
    rows = _head(grid)
    main = header_row(rows)
    if (names_at := _sideways_names(grid, rows[main])) is not None:
        return _turned(grid, names_at), grid.take(slice(0))
    is_adjacent = main > 0 and grid.row_numbers[main - 1] + 1 == grid.row_numbers[main]
    header = read_header(rows, main, is_adjacent)
    body = grid.take(slice(header.end, None))
    repeats, end = _later_headers(body, rows[main], rows[header.end - 1])
    rest, width = body.take(slice(end, None)), grid.field_counts.get(int(grid.row_numbers[main]))
    if repeats.any() or len(rest):
        body = body.take(np.flatnonzero(~repeats[:end]))
    sheet = _sheet(body, header, width)
    return _with_title_fields(sheet, rows[:main]), rest


def _later_headers(body: Grid, header: Row, last_header_row: Row) -> tuple[Mask, int]:
    """Rows that repeat the header, as at page breaks, and where another table starts."""
    names = set(filled(header))
    matches = np.zeros(len(body), np.int32)
    for column in body.columns:
        matches += column.test(names.__contains__)
    repeats = np.zeros(len(body), bool)
    for index in np.flatnonzero(matches >= 2).tolist():
        row = body.row(index)
        below = body.row(index + 1) if index + 1 < len(body) else row
        if row == header and last_header_row in (header, below):
            repeats[index : index + 1 + (last_header_row != header)] = True
        elif not any(map(is_datum, row)) and index > 0:
            return repeats, index
    return repeats, len(body)


def _sheet(body: Grid, header: Header, width: int | None) -> Sheet:
    asides = _asides(body)
    overlong = np.zeros(len(body), bool)
    for column in body.columns[width:] if width else ():
        overlong |= ~column.equals("")
    message = (
        "the row has more cells than the header; put quotes around cells that hold a separator"
    )
    problems = [Problem(body.source, int(row), "", message) for row in body.row_numbers[overlong]]
    keep = ~overlong
    keep[list(asides)] = False
    data = body if keep.all() else body.take(keep)
    columns = {
        name: cells
        for name, label, cells in zip(header.names, header.labels, data.columns, strict=True)
        if label or cells.texts.any()
    }
    limits = next(
        (row for row in asides.values() if role_of(filled(row)[0]) == "detection_limit"), []
    )
    left_out = [f"{body.row_numbers[i]} ({filled(row)[0][:30]!r})" for i, row in asides.items()]
    notes = [f"{body.source}: not data, so left out: row {', '.join(left_out[:12])}"]
    return Sheet(
        body.source,
        columns,
        data.row_numbers,
        labels=dict(zip(header.names, header.labels, strict=True)),
        detection_limits=dict(zip(header.names, limits, strict=False)),
        name=body.sheet_name,
        separator=body.separator,
        notes=notes if asides else [],
        problems=problems,
    )


def _asides(body: Grid) -> dict[int, Row]:
    """Rows of totals, limits or methods anywhere, and footnotes at the end."""
    suspects = np.zeros(len(body), bool)
    for column in body.columns[:3]:
        if len(column.texts) < 10 * HEAD_ROWS:
            suspects |= column.test(_is_aside_label)
    suspects[:HEAD_ROWS] = suspects[-HEAD_ROWS:] = True
    rows = {index: body.row(index) for index in np.flatnonzero(suspects)[-10_000:].tolist()}
    asides = {index: row for index, row in rows.items() if _is_aside(filled(row), index)}
    if len({filled(row)[0] for row in asides.values()}) < len(asides) > len(rows) / 2:
        asides = {}  # these labels are the data
    for index in reversed(rows):
        if index not in asides and not _is_footnote(filled(rows[index]), len(body.columns)):
            break
        asides[index] = rows[index]
    return dict(sorted(asides.items()))


def _is_aside_label(cell: str) -> bool:
    return bool(_SUMMARY.fullmatch(cell) or _ABOUT_COLUMNS.fullmatch(cell))


def _is_aside(cells: Row, index: int) -> bool:
    label, *others = cells
    if _SUMMARY.fullmatch(label):
        return all(is_number(cell) or EMPTY_WORDS.fullmatch(cell) for cell in others)
    return bool(_ABOUT_COLUMNS.fullmatch(label)) and not any(map(is_date, others))


def _is_footnote(cells: Row, width: int) -> bool:
    is_prose = len(cells[0].split()) > 2 or bool(
        re.search(r"^[#*]|:|^end\b|^notes?\b", cells[0], re.I)
    )
    if is_datum(cells[0]) or not is_prose:
        return False
    return cells[0].endswith(":") or len(cells) == 1 < width


def _with_title_fields(sheet: Sheet, titles: list[Row]) -> Sheet:
    """A certificate for one sample names its site and date above the table."""
    present = {role_of(header) for header in sheet.columns}
    columns, notes = dict(sheet.columns), list(sheet.notes)
    for row in titles:
        cells = [
            part.strip() for cell in row for part in re.split(r":(?!\d\d)", cell) if part.strip()
        ]
        for name, value in pairwise(cells):
            role = role_of(name)
            # A bare "Date" up there is as likely the day of the report.
            is_sampling = role != "date" or (
                is_date(value) and re.search("sampl|collect", key(name))
            )
            names_rows = role != "date" and present & {"site", "bottle"}
            if role in _SAMPLING_FIELDS and role not in present and is_sampling and not names_rows:
                columns[name] = Cells.constant(value, len(sheet))
                notes.append(f"{sheet.source}: {role} {value!r} was taken from above the table")
    return replace(sheet, columns=columns, notes=notes)


def _sideways_names(grid: Grid, header: Row) -> int | None:
    """The column that lists the parameters, if each sample has a column and not a row."""
    roles = [role_of(cell) for cell in header]
    if len(grid) > _MOST_SIDEWAYS_ROWS or roles.count("value") == 1:
        return None
    if sum(bool(read_analyte(cell).parameter) for cell in header if len(cell) > 2) > 1:
        return None
    for place, column in enumerate(grid.columns[:3]):
        names = filled(column.array().tolist())
        known = [name for name in names if read_analyte(name).parameter]
        is_listed = roles[place] == "parameter" or sum(len(name) > 2 for name in set(known)) > 1
        if is_listed and len(known) >= len(names) / 4 and len(set(known)) > 0.7 * len(known):
            return place
    return None


def _turned(grid: Grid, names_at: int) -> Sheet:
    cells = np.array([column.array() for column in grid.columns[names_at:]])
    is_wide = (cells[1:] != "").sum(axis=0) > (cells[1:] != "").sum(axis=0).max() / 2
    first = int(np.argmax(is_wide))
    titles = [grid.row(index) for index in range(first)]
    cells, numbers = cells[:, first:], grid.row_numbers[first:]
    _move_labels_to_the_edge(cells)
    is_units = [any(role_of(cell) == "unit" for cell in line[:10]) for line in cells]
    order = sorted(range(len(cells)), key=lambda line: (line > 0, not is_units[line]))
    turned = Grid(grid.source, [Cells.of(line) for line in cells[order].T], np.array(order))
    turned = replace(turned, row_numbers=turned.row_numbers + names_at + 1)
    turned = turned.take(turned.filled_counts() > 0)
    header = read_header(_head(turned), 0, is_adjacent_above=False)
    sheet = _sheet(turned.take(slice(header.end, None)), header, None)
    sheet = replace(
        sheet,
        header_rows=dict(zip(header.names, numbers.tolist(), strict=True)),
        name=grid.sheet_name,
        separator=grid.separator,
        notes=[note.replace("out: row", "out: column") for note in sheet.notes],
    )
    return _with_title_fields(sheet, titles)


def _move_labels_to_the_edge(lines: "np.ndarray[tuple[int, int], np.dtype[np.object_]]") -> None:
    """Names the rows that describe samples. `lines[0]` is the column of parameter names."""
    for place in range(min(lines.shape[1], 10)):
        row = lines[:, place]
        labels = [i for i, cell in enumerate(row) if cell and role_of(cell) in _SAMPLING_FIELDS]
        if not row[0] and labels:
            row[0], row[labels[0]] = row[labels[0]], ""
    top = lines[:, 0]
    if role_of(top[0]) in (None, "parameter") and not read_analyte(top[0]).parameter:
        has_site = "site" in map(role_of, lines[0])
        top[0] = "date" if is_date(top[-1]) else "sample" if has_site else "site"
