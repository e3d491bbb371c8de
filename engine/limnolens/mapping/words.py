"""Areas, lengths and lists of names, as a map's messages and report give them."""

from collections.abc import Sequence

from limnolens.reports.builder import show

_NAMES_SHOWN = 6


def listed(names: Sequence[object]) -> str:
    """
    >>> listed(range(8))
    '0, 1, 2, 3, 4, 5 and 2 more'
    """
    distinct = list(dict.fromkeys(map(str, names)))
    more = len(distinct) - _NAMES_SHOWN
    return ", ".join(distinct[:_NAMES_SHOWN]) + (f" and {more:,} more" if more > 0 else "")


def area(m2: float) -> str:
    """
    >>> area(800), area(113_000), area(8.2e10)
    ('800 m²', '11.3 ha', '82,000 km²')
    """
    size, unit = (1e6, "km²") if m2 >= 1e6 else (1e4, "ha") if m2 >= 1e3 else (1, "m²")
    return f"{show(float(m2 / size))} {unit}"


def length(m: float) -> str:
    return f"{show(float(m / 1000))} km" if m >= 1000 else f"{show(float(m))} m"
