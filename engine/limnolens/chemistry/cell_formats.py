"""Number formats that change what a workbook's cell means: 95 % holds 0.95, and <0.01 holds 0.01.

Calamine does not give formats, so such cells are turned into the text that they show.
"""

import re
from xml.etree import ElementTree
from zipfile import ZipFile

from limnolens.chemistry.numbers import TWO_WAY

_STYLES = "xl/styles.xml"
_BUILT_IN = {"9": "0%", "10": "0.00%"}  # ECMA-376 part 1, 18.8.30
_SIGN = re.compile(r'["\\]?([<>])')
_LITERAL = re.compile(r'"[^"]*"|[\\_*].|\[[^]]*\]')
_NUMBER_CELL = re.compile(
    rb'<c (r="\w+") s="(\d+)"(?: t="n")?>(?:<f[^>]*/>|<f[^>]*>[^<]*</f>)?'
    rb"<v>(-?\d+(?:\.\d+)?(?:[eE][+-]?\d+)?)</v>"
)


def marked_styles(book: ZipFile) -> dict[int, str]:
    """The mark that each style adds, if any: "<", ">" or "%"."""
    if _STYLES not in book.namelist():
        return {}
    styles = ElementTree.fromstring(book.read(_STYLES))
    codes = _BUILT_IN | {
        each.get("numFmtId", ""): each.get("formatCode", "")
        for each in styles.iterfind("{*}numFmts/{*}numFmt")
    }
    used = (codes.get(each.get("numFmtId", ""), "") for each in styles.iterfind("{*}cellXfs/{*}xf"))
    return {style: mark for style, code in enumerate(used) if (mark := _mark(code))}


def _mark(code: str) -> str:
    """
    >>> [_mark(code) for code in ("0.0%", '0.0" %"', '"<"0.00', "[<1]0.00;0")]
    ['%', '', '<', '']
    """
    if sign := _SIGN.match(code):
        return sign[1]
    return "%" if "%" in _LITERAL.sub("", code) else ""


def with_marks(sheet_xml: bytes, marks: dict[int, str]) -> bytes:
    def shown(cell: re.Match[bytes]) -> bytes:
        if (mark := marks.get(int(cell[2]))) is None:
            return cell[0]
        number = float(cell[3])
        if mark == "%":
            text = f"{certain_text(number * 100)}%"
        else:
            text = ("&lt;" if mark == "<" else "&gt;") + certain_text(number)
        return b'<c %s t="str"><v>%s</v>' % (cell[1], text.encode())

    return _NUMBER_CELL.sub(shown, sheet_xml)


def certain_text(number: float) -> str:
    """A stored number is certain, so it must not look like digits grouped in thousands."""
    text = f"{number:.15g}"
    return f"{text}0" if text[-4:-3] == "." and TWO_WAY.fullmatch(text) else text
