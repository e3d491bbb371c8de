"""Writes tables whole or not at all, and so that a spreadsheet never runs a user's text."""

import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import pandas as pd

from limnolens.errors import InputError, LimitError

_NUMBER = re.compile(r"[+-]?[0-9.,]*([eE][+-]?[0-9]+)?|-+")
_SHEET_ROWS = 1_048_575


def as_text(cell: object) -> object:
    """Puts an apostrophe before what a spreadsheet would take for a formula."""
    is_risky = isinstance(cell, str) and cell.lstrip(" ")[:1] in tuple("=+-@\t\r")
    return f"'{cell}" if is_risky and not _NUMBER.fullmatch(str(cell)) else cell


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A draft to write to, which takes the place of `path` only if all goes well."""
    if path.is_dir():
        raise InputError(f"{path} is a folder; give the name of a file")
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{secrets.token_hex(4)}{path.suffix.lower()}")
    try:
        yield draft
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)


def write_csv(frame: pd.DataFrame, path: Path) -> None:
    """UTF-8 CSV, or a workbook if the name ends in .xlsx."""
    safe = frame.rename(columns=as_text)
    for place in range(safe.shape[1]):
        column = safe.iloc[:, place]
        if column.dtype.kind == "O" and any(as_text(cell) is not cell for cell in column.unique()):
            safe.isetitem(place, column.astype(object).map(as_text).to_numpy())
    with replacing(path) as draft:
        if draft.suffix != ".xlsx":
            safe.to_csv(draft, index=False, lineterminator="\n")
        elif len(safe) > _SHEET_ROWS:
            raise LimitError(f"{path.name}: a sheet holds {_SHEET_ROWS:,} rows; write CSV instead")
        else:
            safe.replace("[\0-\x08\x0b\x0c\x0e-\x1f]", " ", regex=True).to_excel(draft, index=False)
