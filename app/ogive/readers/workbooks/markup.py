"""A sheet's XML, with the cells that calamine would misread rewritten as text.

It gives no cell's format, so 25% would be 0.25, and does not tell a formula from its result.
"""

import re
from xml.etree import ElementTree

from ogive.readers.workbooks.number_formats import Style, shown, style_of

UNCALCULATED = "#UNCALCULATED"
MERGED = "\ue001"
"""The text of a cell that is covered by the one above it."""

# The built-in formats of ECMA-376, 18.8.30.
_BUILT_IN: dict[str, Style | None] = {
    **dict.fromkeys(["9", "10"], "percent"),
    **dict.fromkeys(["18", "19", "20", "21"], "time"),
    **dict.fromkeys(["45", "46", "47"], "duration"),
}
_TAG = rb"(?:\w+:)?"
_FORMULA = rb"<%bf\b[^<>]*+(?:(?<=/)>|>[^<]*+</[\w:]+>)\s*" % _TAG
_VALUE = rb"<%bv>([-+.0-9eE]+)</[\w:]+>" % _TAG
_type = re.compile(rb"""\st=["'](\w+)["']""")
_ODS_TIME = rb'office:time-value="(-?)PT(\d+)H(\d+)M([\d.]+)S"'
_ODS_TEXT = b'office:value-type="string" office:string-value="%b"'


def cell_styles(xml: bytes) -> dict[bytes, Style]:
    """Those of an xlsx workbook that change what a number means, by their index."""
    root = ElementTree.fromstring(xml or b"<none/>")
    custom = root.iterfind("{*}numFmts/*")
    styles = _BUILT_IN | {f.get("numFmtId", ""): style_of(f.get("formatCode", "")) for f in custom}
    used = (styles.get(style.get("numFmtId", "0")) for style in root.iterfind("{*}cellXfs/*"))
    return {b"%d" % i: style for i, style in enumerate(used) if style}


def rewrite_xlsx(xml: bytes, styles: dict[bytes, Style], is_stale: bool) -> bytes:
    """`is_stale` says that the workbook asks to be calculated when it is opened."""

    def with_style(cell: re.Match[bytes]) -> bytes:
        declared = _type.search(cell[1])
        is_number = not declared or declared[1] == b"n"
        text = shown(float(cell[3]), styles[cell[2]]) if is_number else None
        return _text_cell(cell[1], text) if text else cell[0]

    xml = re.sub(rb"v> +(?=[-.0-9])", b"v>", xml)  # Excel takes a padded number.
    if b"f>" in xml:
        # Libraries that cannot calculate write no result for any formula, or else 0.
        is_zero = is_stale and not re.search(rb"%b<%bv>(?!0?<)" % (_FORMULA, _TAG), xml)
        empty = rb"<%bv ?/>|<%bv>%b</[\w:]+>" % (_TAG, _TAG, b"0?" * is_zero)
        unset = rb"""<(%bc\b(?![^<>]*\st=["']str)[^<>]*+)>\s*%b(?:%b)?(?=\s*</)"""
        pattern = unset % (_TAG, _FORMULA, empty)
        xml = re.sub(pattern, lambda cell: _text_cell(cell[1], UNCALCULATED), xml)
    if styles:
        styled = rb"""<(%bc\b[^<>]*?\ss=["'](%b)["'][^<>]*+)>\s*(?:%b)?%b"""
        xml = re.sub(styled % (_TAG, b"|".join(styles), _FORMULA, _VALUE), with_style, xml)
    return xml


def _text_cell(opening: bytes, text: str) -> bytes:
    return b'<%b t="str"><v>%b</v>' % (_type.sub(b"", opening), text.encode())


def rewrite_ods(xml: bytes) -> bytes:
    def typed(cell: re.Match[bytes]) -> bytes:
        if clock := re.search(_ODS_TIME, cell[0]):
            hours, minutes, seconds = map(float, clock.groups()[1:])
            days = (hours * 3600 + minutes * 60 + seconds) / 86_400 * (-1 if clock[1] else 1)
            # The format may be the column's, or in another part. The cell's text shows it too.
            parts = re.search(rb"<text:p>(\d\d?):(\d\d)[.,<]", cell[0])
            pair = parts and (int(parts[1]), int(parts[2]))
            lacks_hours = (hours, minutes) != pair == (minutes, int(seconds))
            text = shown(days, "time" if 0 <= days < 1 and not lacks_hours else "duration")
        else:
            fraction = re.search(rb'office:value="([-+.0-9eE]+)"', cell[0])
            text = shown(float(fraction[1]), "percent") if fraction else None
        if text is None:
            return cell[0]
        others = re.sub(rb'\soffice:(?:value-type|value|time-value)="[^"]*"', b"", cell[1])
        return b"<table:table-cell %b%b" % (_ODS_TEXT % text.encode(), others)

    def merged(row: re.Match[bytes]) -> bytes:
        cells = row[2].replace(
            b"covered-table-cell", b"table-cell %b" % _ODS_TEXT % MERGED.encode()
        )
        return row[1] + cells

    opening = rb'\s[^<>]*?office:value-type="(?:percentage|time)"[^<>]*+>'
    special = rb"<table:table-cell(%b(?:\s*<text:p>[^<]*+<)?)" % opening
    xml = re.sub(special, typed, xml)
    # The covered cells that start a row can only belong to cells above them.
    covered = rb"(<table:table-row\b[^<>]*+>)((?:<table:covered-table-cell\b[^<>]*/>)+)"
    return re.sub(covered, merged, xml)


def count_hidden_rows(xml: bytes) -> int:
    if b"hidden=" not in xml and b"table:visibility=" not in xml:
        return 0
    hidden = rb"""<[\w:-]*row\s(?=[^<>]*?(?:hidden=["'][1t]|visibility="(?:filter|collapse)))"""
    return len(re.findall(hidden + rb"[^<>]*+(?<!/)>", xml))
