"""What labs say in words beside a result: qualifiers, rejections, blanks and duplicates."""

import re

from limnolens.chemistry.numbers import NOT_DETECTED

# <-4> and <-3> are the flags of the US National Estuarine Research Reserves; U and R are US EPA's.
_BELOW = re.compile(rf"<=?|≤|lt|less than|uj?|{NOT_DETECTED}|.*(<-4>|\bbelow\b).*", re.I)
_ABOVE = re.compile(r">=?|≥|gt|greater than|tntc|.*(<-5>|\babove\b).*", re.I)
_REJECTED = re.compile(r"r|<-3>.*|(.*\W)?(reject(ed)?|invalid(ated)?|void|unusable)(\W.*)?", re.I)
_NOT_WATER = re.compile(r"(?i)(?!.*water).*\b(sediment|soil|tissue|biota|air|sludge|biological)")
_TYPES = {
    "blank": re.compile(r"(?i)(?<![a-z])(blank|blk|blanco|blindwert)(?![a-z])"),
    "duplicate": re.compile(r"(?i)(?<![a-z])(dup|dupl|duplicate|replicate|split|fd)(?![a-z])"),
    "control": re.compile(r"(?i)\b(spiked?|quality control|qc|reference material|crm|lcs)\b"),
}
_BLANK_NAME = re.compile(
    r"(?i)((field|lab|trip|equipment|method|reagent|filter|bottle|travel|qc|di|\w*\d)[\W_]*)?"
    r"(blank|blk)[\W_]*\w?\d*"
)
_DUPLICATE_SUFFIX = re.compile(r"(?i)(?:(?<=\d)|(?<=\w)[\s_(-]+)(dup|dupl|duplicate)[.)]?$")


def read_flag(text: str) -> str:
    """One of "<", ">", "rejected" and ""."""
    codes = [text, *re.split(r"\s*[;,]\s*", text)]
    for meaning, pattern in (("rejected", _REJECTED), ("<", _BELOW), (">", _ABOVE)):
        if any(map(pattern.fullmatch, codes)):
            return meaning
    return ""


def is_not_water(medium: str) -> bool:
    return bool(_NOT_WATER.match(medium))


def read_sample_type(text: str) -> str:
    """One of "blank", "duplicate", "control" and "" for an ordinary sample."""
    return next((name for name, pattern in _TYPES.items() if pattern.search(text)), "")


def split_sample_name(name: str) -> tuple[str, str]:
    """A site or bottle without its mark, and the sample type that the mark gives.

    >>> split_sample_name("S03-DUP"), split_sample_name("Field blank")
    (('S03', 'duplicate'), ('Field blank', 'blank'))
    """
    lower = name.lower()
    if "dup" in lower and (bare := _DUPLICATE_SUFFIX.sub("", name)) != name:
        return bare, "duplicate"
    return name, "blank" if "bl" in lower and _BLANK_NAME.fullmatch(name) else ""
