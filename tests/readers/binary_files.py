"""Small binary files, written for the tests."""

import io
import zipfile

import numpy as np
import xlsxwriter
import xlwt


def written(frame, form, **options):
    stream = io.BytesIO()
    getattr(frame, f"write_{form}")(stream, **options)
    return stream.getvalue()


def npy(array):
    stream = io.BytesIO()
    np.save(stream, array)
    return stream.getvalue()


def xlsx(**sheets):
    """Each sheet is a list of rows, or a dict from (row, column) to a cell."""
    stream = io.BytesIO()
    options = {"in_memory": True, "default_date_format": "yyyy-mm-dd"}
    with xlsxwriter.Workbook(stream, options) as book:
        for title, rows in sheets.items():
            sheet = book.add_worksheet(title)
            if isinstance(rows, list):
                rows = {(r, c): cell for r, row in enumerate(rows) for c, cell in enumerate(row)}
            for place, cell in rows.items():
                sheet.write(*place, cell)
    return stream.getvalue()


def xls(columns, dates_from_1904=False):
    """Each column is its number format, then its cells. One such as #N/A is written as an error."""
    book, stream = xlwt.Workbook(), io.BytesIO()
    book.dates_1904 = dates_from_1904
    sheet = book.add_sheet("One")
    for column, (name, (code, *cells)) in enumerate(columns.items(), 1):
        sheet.write(0, column, name)
        for row, cell in enumerate(cells, 1):
            if str(cell).startswith("#"):
                sheet.row(row).set_cell_error(column, cell.replace("#N/A", "#N/A!"))
            else:
                sheet.write(row, column, cell, xlwt.easyxf(num_format_str=code))
    book.save(stream)
    return stream.getvalue()


def ods(rows):
    """`rows` is the XML inside the one table."""
    kind = "application/vnd.oasis.opendocument.spreadsheet"
    spaces = " ".join(
        f'xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0"'
        for name in ("office", "table", "text", "manifest")
    )
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        archive.writestr("mimetype", kind)
        archive.writestr("META-INF/manifest.xml", f"<manifest:manifest {spaces}/>")
        archive.writestr(
            "content.xml",
            f"<office:document-content {spaces}><office:body><office:spreadsheet>"
            f'<table:table table:name="One">{rows}</table:table>'
            "</office:spreadsheet></office:body></office:document-content>",
        )
    return stream.getvalue()


def ods_row(value, rows=1, columns=1):
    return (
        f'<table:table-row table:number-rows-repeated="{rows}">'
        f'<table:table-cell table:number-columns-repeated="{columns}" office:value-type="float" '
        f'office:value="{value}"/></table:table-row>'
    )


def zipped(files):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return stream.getvalue()


def edited(book, edit):
    """A workbook with `edit(name, content)` in place of each of its parts."""
    archive = zipfile.ZipFile(io.BytesIO(book))
    return zipped({name: edit(name, archive.read(name)) for name in archive.namelist()})


def workbook(fill, **options):
    """An xlsx of one sheet, made by `fill(sheet, style)`. `style` makes a format from its code."""
    stream = io.BytesIO()
    with xlsxwriter.Workbook(stream, {"in_memory": True, **options}) as book:
        fill(book.add_worksheet(), lambda code: book.add_format({"num_format": code}))
    return stream.getvalue()
