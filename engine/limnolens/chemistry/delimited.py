"""Reads text files whose cells are set apart by commas, semicolons, tabs, bars or spaces."""

import csv
import io
import re
from collections import Counter
from itertools import islice

import charset_normalizer
import numpy as np
import pandas as pd

from limnolens import limits
from limnolens.chemistry.cells import Cells
from limnolens.chemistry.grids import HEAD_ROWS, Grid, check_rows, cleaned
from limnolens.errors import InputError

# Other code pages cannot be told from cp1252 by a few letters among numbers.
_ENCODINGS = ["ascii", "utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]


def read_delimited(data: bytes, source: str, encoding: str | None) -> Grid:
    text = decode(data, source, encoding)
    line_count = text.count("\n" if "\n" in text else "\r") + 1
    if '"' not in text:  # otherwise a line break may lie inside a cell
        check_rows(line_count - 1, source)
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
    check_rows(len(frame), source)
    columns = [cleaned(Cells.of(frame[name].to_numpy())) for name in frame]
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

    def splits_all(separator: str) -> bool:
        counts = set(_field_counts(head.strip(), separator, HEAD_ROWS)) - {0}
        return len(counts) == 1 and counts != {1}

    best = max("\t;|,", key=score)
    return " " if not score(best) or (splits_all(" ") and not splits_all(best)) else best


def decode(data: bytes, source: str, encoding: str | None) -> str:
    choices = [encoding] if encoding else _ENCODINGS
    decoded = charset_normalizer.from_bytes(data, threshold=10, cp_isolation=choices).best()
    if decoded is None or re.search("[\0-\x08]{2}|^%PDF", (text := str(decoded))[:4000]):
        raise InputError(f"{source}: this is not a table; save it as XLSX or as CSV in UTF-8")
    if not encoding and re.search("[¡-þ]{6}", text[:4000]):
        raise InputError(f"{source}: the letters are garbled; save it as XLSX or as CSV in UTF-8")
    return text.replace("\0", " ")
