"""Number formats that change what a workbook's cell means: 95 % holds 0.95, and <0.01 holds 0.01.

Calamine does not give formats, so such cells are turned into the text that they show.
"""

import io
import re
from xml.etree import ElementTree
from xml.sax.saxutils import escape, unescape
from zipfile import ZipFile

from limnolens.chemistry.numbers import TWO_WAY

_STYLES = "xl/styles.xml"
_BUILT_IN = {"9": "0%", "10": "0.00%"}  # ECMA-376 part 1, 18.8.30
_SIGN = re.compile(r'["\\]?([<>])')
_LITERAL = re.compile(r'"[^"]*"|[\\_*].|\[[^]]*\]')
_NUMBER = rb"-?\d+(?:\.\d+)?(?:[eE][+-]?\d+)?"
_NUMBER_CELL = re.compile(
    rb'<c (r="\w+") s="(\d+)"(?: t="n")?>(?:<f[^>]*/>|<f[^>]*>[^<]*</f>)?'
    rb"<v>(%s)</v>" % _NUMBER
)
# A cell's attributes, and the sign that its text starts with. Attributes come in any order.
_ODS_CELL = re.compile(rb"<table:table-cell ([^>]*>)(?=(?:\s*<text:p>(&[lg]t;))?)")
_ODS_VALUE = re.compile(rb'office:value="(%s)"' % _NUMBER)
_ODS_TYPE = re.compile(rb'office:value-type="\w+"')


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


def _shown(number: bytes | float, mark: str) -> str:
    value = float(number)
    return f"{certain_text(value * 100)}%" if mark == "%" else mark + certain_text(value)


def xlsx_with_marks(sheet_xml: bytes, marks: dict[int, str]) -> bytes:
    def shown(cell: re.Match[bytes]) -> bytes:
        if (mark := marks.get(int(cell[2]))) is None:
            return cell[0]
        return b'<c %s t="str"><v>%s</v>' % (cell[1], escape(_shown(cell[3], mark)).encode())

    return _NUMBER_CELL.sub(shown, sheet_xml)


def ods_with_marks(content_xml: bytes) -> bytes:
    """ODS keeps the text that a cell shows beside its number."""

    def shown(cell: re.Match[bytes]) -> bytes:
        mark = "%" if b'value-type="percentage"' in cell[1] else unescape((cell[2] or b"").decode())
        if not (mark and (number := _ODS_VALUE.search(cell[1]))):
            return cell[0]
        text = b'office:string-value="%s"' % escape(_shown(number[1], mark)).encode()
        return _ODS_TYPE.sub(b'office:value-type="string"', cell[0]).replace(number[0], text)

    return _ODS_CELL.sub(shown, content_xml)


def xls_marked_cells(data: bytes) -> dict[str, dict[tuple[int, int], str]]:
    """By sheet, and then by row and column, the text of each cell whose format adds a mark."""
    import xlrd

    book = xlrd.open_workbook(file_contents=data, formatting_info=True, logfile=io.StringIO())
    codes = {key: each.format_str or "" for key, each in book.format_map.items()}
    marks = [_mark(codes.get(style.format_key, "")) for style in book.xf_list]
    return {
        sheet.name: {
            (row, column): _shown(cell.value, marks[cell.xf_index])
            for row, cells in enumerate(sheet.get_rows())
            for column, cell in enumerate(cells)
            if cell.ctype == xlrd.XL_CELL_NUMBER and marks[cell.xf_index]
        }
        for sheet in book.sheets()
    }


def certain_text(number: float) -> str:
    """A stored number is certain, so it must not look like digits grouped in thousands."""
    text = f"{number:.15g}"
    return f"{text}0" if text[-4:-3] == "." and TWO_WAY.fullmatch(text) else text
