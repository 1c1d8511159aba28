"""The files of SPSS, Stata and SAS, by ReadStat. It makes their missing-value codes missing."""

import io
import re
from typing import Any

import polars as pl

from ogive.data.names import unique_names
from ogive.data.table import Column, Source, Table
from ogive.readers.cells.declared import CodedColumn, series_column
from ogive.readers.options import FileOptions
from ogive.readers.sandbox import confined
from ogive.settings import enforce

# By the name of the function that reads each. Before version 117, a Stata file starts with its
# version, its byte order, a 1 and a 0.
_find_signature = re.compile(
    rb"(?P<sav>\$FL[23]@\(#\))"
    rb"|(?P<dta><stata_dta>|[\x68-\x73][\x01\x02]\x01\x00)"
    rb"|(?P<sas7bdat>\x00{12}\xc2\xea\x81\x60)"
    rb"|(?P<xport>HEADER RECORD\*{7}LIB)"
).match
_FORMATS = {"sav": "spss", "dta": "stata", "sas7bdat": "sas", "xport": "sas"}


def statistical_format(content: bytes) -> str | None:
    found = _find_signature(content)
    return found.lastgroup if found else None


def read_statistical(form: str, content: bytes, options: FileOptions) -> Table:
    frame, value_labels = confined(_load, content, form, options.encoding)
    columns: list[Column] = []
    for name, series in zip(unique_names(frame.columns), frame, strict=True):
        labels = value_labels.get(series.name, {})
        if series.dtype == pl.String:
            columns.append(series_column(name, series.replace(labels), options))
        elif labels and series.dtype.is_numeric():
            # Stata's missing-value codes, .a to .z, may have labels too.
            coded = {float(code): text for code, text in labels.items() if type(code) is not str}
            columns.append(CodedColumn(name, series, coded, options))
        else:
            columns.append(series_column(name, series, options))
    return Table(columns, Source(_FORMATS[form], len(frame)))


def _load(
    content: bytes, form: str, encoding: str | None
) -> tuple[pl.DataFrame, dict[str, dict[Any, str]]]:
    import pyreadstat  # Only the child process needs it.

    def read(**choices: Any) -> Any:
        reader = getattr(pyreadstat, f"read_{form}")
        return reader(io.BytesIO(content), encoding=encoding, output_format="polars", **choices)

    _, about = read(metadataonly=True)
    enforce("max_columns", about.number_columns, "columns")
    enforce("max_values", (about.number_rows or 0) * about.number_columns, "values")
    frame, about = read()
    enforce("max_values", frame.height * frame.width, "values")  # Some files give no row count.
    for name, stored_as in about.readstat_variable_types.items():
        if stored_as == "float" and frame[name].dtype == pl.Float64:
            frame = frame.with_columns(frame[name].cast(pl.Float32))
    return frame, about.variable_value_labels
