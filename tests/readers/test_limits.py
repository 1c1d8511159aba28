import gzip

import numpy as np
import polars as pl
import pytest

from tests.readers.binary_files import npy, ods, ods_row, written, xlsx, zipped
from tests.readers.reading import contents, read, why_refused
from tests.service import refusal

COLUMN = pl.DataFrame({"v": [1] * 101})
MANY_VALUES = [
    b"[" + b"1," * 100 + b"1]",
    b'{"a":[%b1],"b":[%b1]}' % (b"1," * 50, b"1," * 50),
    b'{"a":1,"b":2}\n' * 51,
    b"[" + b",".join(b'{"k%d":1}' % i for i in range(11)) + b"]",
    b"a,b\n" + b"1,2\n" * 51,
    b"a b\n" + b"1 2\n" * 51,
    npy(np.zeros(101)),
    xlsx(one={(0, 0): 1, (10, 10): 1}),
    ods(ods_row(1, rows=101)),
    written(COLUMN, "parquet"),
    written(COLUMN, "ipc"),
    written(COLUMN, "ipc_stream", compression="zstd"),
]


@pytest.mark.parametrize("content", MANY_VALUES, ids=range(len(MANY_VALUES)))
def test_every_format_is_held_to_the_limit_on_values(configure, content):
    configure(max_values=100)
    assert "OGIVE_MAX_VALUES" in why_refused(content)


WIDE = pl.DataFrame({name: [1] for name in "abcd"})
MANY_COLUMNS = [
    b'{"a":[1],"b":[1],"c":[1],"d":[1]}',
    *(written(WIDE, form) for form in ("csv", "json", "parquet", "ipc")),
    npy(np.zeros((1, 4))),
    xlsx(one=[[1, 2, 3, 4]]),
]


@pytest.mark.parametrize("content", MANY_COLUMNS, ids=range(len(MANY_COLUMNS)))
def test_every_format_is_held_to_the_limit_on_columns(configure, content):
    configure(max_columns=3)
    assert "OGIVE_MAX_COLUMNS" in why_refused(content)


def test_the_limit_on_a_body_holds_after_unpacking(configure):
    configure(max_body_bytes=100_000)
    long = "a" * 30_000
    shared = pl.DataFrame({"k": [long] * 100})
    for content in (
        gzip.compress(b"1\n" * 50_001),
        written(shared, "parquet"),
        written(shared, "ipc", compression="zstd"),
        xlsx(one=[[long]] * 100),
        xlsx(one=[[1]] * 5000),
    ):
        assert "OGIVE_MAX_BODY_BYTES" in refusal("inspect", content, status=413)


@pytest.mark.parametrize(
    "content",
    [
        xlsx(one={(0, 0): 1, (2**20 - 1, 2**14 - 1): 1}),
        ods(ods_row(1, rows=2**20, columns=2**14)),
        npy(np.zeros(1)).replace(b"(1,), }" + b" " * 12, b"(9999999999999,), }"),
    ],
    ids=["xlsx", "ods", "npy"],
)
def test_a_tiny_file_that_claims_a_vast_table_is_refused_and_the_next_is_read(content):
    assert refusal("describe", content)
    assert contents(xlsx(one=[["v"], [1]])) == {"v": [1]}


def test_a_zip_archive_is_held_to_the_limit_on_a_body(configure):
    configure(max_body_bytes=100_000)
    assert "OGIVE_MAX_BODY_BYTES" in refusal("inspect", zipped({"a": b"1\n" * 50_001}), status=413)


def test_a_parquet_file_at_the_limit_on_values_fits_in_its_child():
    rows = pl.int_range(5_000_000, eager=True)
    labels = pl.Series(["/login", "/cart"]).gather(rows % 2)
    frame = pl.DataFrame({"label": labels} | dict.fromkeys("abcd", rows % 7))
    table = read(written(frame, "parquet"))
    assert [len(column) for column in table.columns] == [5_000_000] * 5
