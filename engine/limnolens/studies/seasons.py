"""Seasons, as the analyst names them by their months."""

import re
from collections.abc import Sequence

from limnolens.errors import InputError

_MONTHS = re.compile(r"(1[0-2]|0?[1-9])(?:-(1[0-2]|0?[1-9]))?")


def read_seasons(texts: Sequence[str]) -> dict[str, tuple[int, ...]]:
    """Each season's months. A range may run through the new year.

    >>> read_seasons(["wet=6-8", "dry = 12-2, 4"])
    {'wet': (6, 7, 8), 'dry': (12, 1, 2, 4)}
    """
    seasons: dict[str, tuple[int, ...]] = {}
    for text in texts:
        name, _, spans = (each.strip() for each in text.partition("="))
        found = [_MONTHS.fullmatch(span) for span in "".join(spans.split()).split(",")]
        if not name or not all(found):
            raise InputError(f"{text!r} is not a season; write it as wet=6-8 or dry=12,1,2")
        months = (month for span in filter(None, found) for month in _months_in(*span.groups()))
        seasons[name] = tuple(dict.fromkeys([*seasons.get(name, ()), *months]))
    every = [month for months in seasons.values() for month in months]
    if twice := sorted({month for month in every if every.count(month) > 1}):
        raise InputError(f"month {twice[0]} is in two seasons; give each month to one")
    return seasons


def _months_in(first: str, last: str | None) -> list[int]:
    length = (int(last or first) - int(first)) % 12 + 1
    return [(int(first) + at - 1) % 12 + 1 for at in range(length)]
