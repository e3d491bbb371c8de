"""Latitudes and longitudes, in decimal degrees or in degrees, minutes and seconds."""

import math
import re

_NUMBER = r"[0-9]{1,3}(?:[.,][0-9]+)?"
_PLAIN = re.compile(r"[+-]?[0-9]*[.,]?[0-9]+([eE][+-]?[0-9]{1,2})?")
_ANGLE = re.compile(
    rf"(?P<before>[NSEW+−-])?\s*(?P<degrees>{_NUMBER})"
    rf"(?:(?:\s*[°º˚d:]\s*|\s+)(?P<minutes>{_NUMBER})"
    rf"(?:(?:\s*['’\u2032:]\s*|\s+)(?P<seconds>{_NUMBER}))?)?"
    r"""[\s°º˚'’\u2032"”″]*(?P<after>[NSEW])?,?""",
    re.IGNORECASE,
)


def read_degrees(text: str) -> float:
    """Signed decimal degrees, or NaN.

    >>> read_degrees("6°55'30\\" S"), read_degrees("79,854")
    (-6.925, 79.854)
    """
    if _PLAIN.fullmatch(text):
        return float(text.replace(",", "."))
    match = _ANGLE.fullmatch(text)
    if not match:
        return math.nan
    parts = [
        part.replace(",", ".") for part in match.group("degrees", "minutes", "seconds") if part
    ]
    degrees, *sixtieths = map(float, parts)
    if any(part >= 60 for part in sixtieths) or any("." in part for part in parts[:-1]):
        return math.nan
    angle = degrees + sum(part / 60**place for place, part in enumerate(sixtieths, 1))
    is_negative = {(match[side] or "").upper() for side in ("before", "after")} & set("SW−-")
    return -angle if is_negative else angle
