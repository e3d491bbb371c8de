"""Where, when and how each row of a sheet was sampled."""

import re
from dataclasses import dataclass

import numpy as np

from limnolens.arrays import Floats, Mask
from limnolens.chemistry.cells import Cells, combinations
from limnolens.chemistry.columns import Columns
from limnolens.chemistry.coordinates import read_degrees
from limnolens.chemistry.dates import DateOrder, Stamps, read_stamps, read_time, split_stamp
from limnolens.chemistry.flags import is_not_water, read_flag, read_sample_type, split_sample_name
from limnolens.chemistry.names import key, split_unit
from limnolens.chemistry.numbers import EMPTY_WORDS, Kind
from limnolens.chemistry.problems import Problem
from limnolens.chemistry.units import convert, parse_unit

AMBIGUOUS_DATE = (
    "day and month cannot be told apart; write dates as YYYY-MM-DD, or give `limnolens lab` "
    "--date-order day-first or month-first (date_order in a mapping)"
)
_LARGEST_DEGREES = {"latitude": 90, "longitude": 180}
_DEPTH_WORDS_M = {"surface": 0.0, "surf": 0.0, "top": 0.0, "s": 0.0}


@dataclass(frozen=True)
class Sampling:
    """The columns that every result of a row shares. Rows that are not `usable` are held back."""

    texts: dict[str, Cells]
    numbers: dict[str, Floats]
    usable: Mask
    problems: list[Problem]


def read_sampling(columns: Columns) -> Sampling:
    problems: list[Problem] = []
    dates, times, is_dated = _dates_and_times(columns, problems)
    depths, has_depth = _depths(columns, problems)
    texts = _names_and_types(columns) | {"date": dates, "time": times}
    numbers = {"depth_m": depths}
    for role, largest in _LARGEST_DEGREES.items():
        if header := columns.header(role):
            numbers[role] = column_degrees(columns, header, problems, largest)
    usable = is_dated & has_depth & _is_accepted(columns, problems)
    return Sampling(texts, numbers, usable, problems)


def _names_and_types(columns: Columns) -> dict[str, Cells]:
    sites, bottles = _without_placeholders(columns.cells("site")), columns.cells("bottle")
    for header in columns.headers("site")[1:]:
        sites = sites.otherwise(columns.sheet.columns[header])
    types = columns.cells("sample_type").map(read_sample_type)
    names = {}
    for role, cells in (("site", sites), ("bottle", _without_placeholders(bottles))):
        split = [split_sample_name(text) for text in cells.texts]
        names[role] = cells.relabel([name for name, _ in split])
        types = types.otherwise(cells.relabel([kind for _, kind in split]))
    if not columns.header("site") and "bottle" not in key(columns.header("bottle") or ""):
        names["site"] = names["bottle"]  # a "sample" is often named for its site
    return names | {"sample_type": types.map(lambda kind: kind or "routine")}


def _without_placeholders(cells: Cells) -> Cells:
    placeholders = {"-", "--", "NAN", "NaN", "nan", "N/A", "n/a", "#N/A", "null", "NULL"}
    return cells.relabel(["" if text in placeholders else text for text in cells.texts])


def column_stamps(columns: Columns, header: str) -> Stamps:
    """A column of dates, in the order that the mapping, its header or its cells give."""
    hint = re.search(r"(?i)\b(dd?\W?mm?|mm?\W?dd?)\W?[yaj]{2}", columns.sheet.label(header))
    hinted: DateOrder | None = hint and ("day-first" if hint[1][0] in "dD" else "month-first")
    months = columns.cells("month") if columns.header("month") else None
    return read_stamps(columns.sheet.columns[header], columns.mapping.date_order or hinted, months)


def _dates_and_times(columns: Columns, problems: list[Problem]) -> tuple[Cells, Cells, Mask]:
    sheet, header = columns.sheet, columns.header("date")
    stamps = column_stamps(columns, header) if header else _stamps_from_parts(columns)
    if header := header or columns.header("year"):
        problems += sheet.problems_at(stamps.unreadable, header, "held back: this is not a date")
        problems += sheet.problems_at(stamps.ambiguous, header, f"held back: {AMBIGUOUS_DATE}")
    clocks = columns.cells("time")
    times = clocks.map(lambda text: read_time(text) or read_time(split_stamp(text)[1]) or "")
    if header := columns.header("time"):
        unreadable = times.equals("") & ~clocks.test(EMPTY_WORDS.fullmatch)
        problems += sheet.problems_at(unreadable, header, "not a time; the row is kept without one")
    return stamps.dates, times.otherwise(stamps.times), ~(stamps.unreadable | stamps.ambiguous)


def _stamps_from_parts(columns: Columns) -> Stamps:
    codes, rows = combinations([columns.cells(role) for role in ("year", "month", "day")])
    texts = [
        "-".join(part.removesuffix(".0") for part in (year, month, month and day) if year and part)
        for year, month, day in rows
    ]
    distinct = Cells.of(texts)
    return read_stamps(Cells(distinct.codes[codes], distinct.texts), None)


def _depths(columns: Columns, problems: list[Problem]) -> tuple[Floats, Mask]:
    """Metres. A row whose depth cannot be read is held back, lest it pass for the surface."""
    sheet, header = columns.sheet, columns.header("depth")
    if header is None:
        return np.full(len(sheet), np.nan), np.ones(len(sheet), bool)
    cells = sheet.columns[header].map(lambda text: str(_DEPTH_WORDS_M.get(text.lower(), text)))
    readings = sheet.readings(cells, columns.mapping.decimal)
    default = columns.entries[header].unit or split_unit(sheet.label(header))[1] or "m"
    units = readings.units.otherwise(columns.cells("depth_unit"))
    parsed = (parse_unit(text or default) for text in units.texts)
    factors = (unit.factor if unit and unit.quantity == "length" else np.nan for unit in parsed)
    depths = np.abs(convert(readings.values, units.spread(factors, float)))
    unreadable = np.isnan(depths) & (readings.kinds != Kind.EMPTY)
    problems += sheet.problems_at(
        unreadable, header, "held back: this is not a depth in m, cm or ft"
    )
    return depths, ~unreadable


def column_degrees(
    columns: Columns, header: str, problems: list[Problem], largest: float
) -> Floats:
    cells = columns.sheet.columns[header]
    degrees = cells.spread(map(read_degrees, cells.texts), float)
    if re.search(r"(?i)[(\[°]\s*(s|w|south|west)\s*[)\]]", columns.sheet.label(header)):
        degrees = -np.abs(degrees)
    degrees[np.abs(degrees) > largest] = np.nan
    unreadable = np.isnan(degrees) & ~cells.test(EMPTY_WORDS.fullmatch)
    message = f"not an angle of up to {largest}°; the row is kept without a position"
    problems += columns.sheet.problems_at(unreadable, header, message)
    return degrees


def _is_accepted(columns: Columns, problems: list[Problem]) -> Mask:
    sheet = columns.sheet
    accepted = np.ones(len(sheet), bool)
    for header in columns.headers("status") + columns.headers("sample_type"):
        rejected = sheet.columns[header].test(
            lambda text: len(text) > 1 and read_flag(text) == "rejected"
        )
        problems += sheet.problems_at(rejected, header, "left out: rejected by the lab")
        accepted &= ~rejected
    for header in columns.headers("medium"):
        other = sheet.columns[header].test(is_not_water)
        problems += sheet.problems_at(other, header, "left out: not a water sample")
        accepted &= ~other
    return accepted
