"""The zip archive of a workbook, with percentages and errors rewritten as the text they show.

fastexcel gives neither a cell's format nor its error, so 25% would be 0.25 and #REF! missing.
"""

import io
import re
import zipfile
from xml.etree import ElementTree

from ogive.problems import RequestError
from ogive.readers.binary.percentages import is_percent_format, percent_text
from ogive.settings import enforce

_FORMATS = {"xl/workbook.xml": "xlsx", "content.xml": "ods"}
_XLSX_NUMBER = (
    rb'<c( r="\w+")?(?: t="n")? s="(?:%b)"(?: t="n")?>(?:<f[^<]*(?:</f>)?)?<v>([-+.0-9eE]+)</v>'
)
_ODS_PERCENT = rb'office:value-type="percentage" office:value="([-+.0-9eE]+)"'


def open_archive(content: bytes) -> tuple[str, bytes]:
    """The format, and the workbook, which is packed again only if a cell has changed."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        size = sum(member.file_size for member in archive.infolist())
        enforce("max_body_bytes", size, "bytes after inflating")
        # A member longer than it claims to be fails its checksum.
        parts = {member.filename: archive.read(member) for member in archive.infolist()}
    form = next((form for part, form in _FORMATS.items() if part in parts), None)
    if form is None:
        raise RequestError(
            "unreadable-file",
            "The file is a zip archive, but no workbook in xlsx or ods. Save it as one of those, "
            "or send the file inside, plain or gzipped.",
        )
    styles = _percent_styles(parts.get("xl/styles.xml", b""))
    sheets = [name for name in parts if name.startswith(("xl/worksheets/", "content.xml"))]
    shown = parts | {name: _as_shown(parts[name], form, styles) for name in sheets}
    if shown == parts:
        return form, content
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, part in shown.items():
            archive.writestr(name, part)
    return form, packed.getvalue()


def _percent_styles(xml: bytes) -> bytes:
    """Their numbers, as a pattern. Formats 9 and 10 are the built-in percentages (ECMA-376)."""
    root = ElementTree.fromstring(xml or b"<none/>")
    custom = root.iterfind("{*}numFmts/*")
    formats = {f.get("numFmtId") for f in custom if is_percent_format(f.get("formatCode", ""))}
    used = [style.get("numFmtId", "0") for style in root.iterfind("{*}cellXfs/*")]
    return b"|".join(
        b"%d" % i for i, each in enumerate(used) if each in ("9", "10") or each in formats
    )


def _as_shown(xml: bytes, form: str, styles: bytes) -> bytes:
    if form == "ods":
        cell = b'office:value-type="string" office:string-value="%b"'
        return re.sub(_ODS_PERCENT, lambda found: cell % _percent(found[1]), xml)
    xml = re.sub(rb"<v> +", b"<v>", xml)  # Excel takes a padded number, and fastexcel does not.
    if styles:
        cell = b'<c%b t="str"><v>%b</v>'
        xml = re.sub(_XLSX_NUMBER % styles, lambda c: cell % (c[1] or b"", _percent(c[2])), xml)
    return xml.replace(b' t="e"', b' t="str"')


def _percent(fraction: bytes) -> bytes:
    return percent_text(float(fraction)).encode()
