"""Damaged files end in a table or a refusal, never in another exception."""

import random
from contextlib import suppress
from datetime import date

import numpy as np
import polars as pl
import pytest

from ogive.api.payload import unpack
from ogive.problems import RequestError
from ogive.readers.options import FileOptions
from ogive.statistics.inspect import inspect_table
from tests.readers.binary_files import npy, written, xls, xlsx, zipped
from tests.readers.reading import EVERYTHING

FRAME = pl.DataFrame(
    {"k": ["a", "a longer label", None], "v": [1.5, None, 2], "d": date(2024, 1, 31)}
)
TEXTS = {
    "csv": b'Title\n\nk,v,d\n"a, b",$1.5,31/01/2024\nc,"1,200",2024-02-01 10:00\nTotal,1201.5,\n',
    "semicolons": b"# note\nk;2019;2020\n;kg;kg\na;1,5;1.234\nb;-;2 000\n\nSource: us\n",
    "aligned": b"k      a   b\nx y    1  2.5\nz     10  3.5\nw          4\n",
    "report": b"g,k,v\nA,x,1\nA,y,22\nA Total,,23\nB,x,4\nMean,,9\n\nMore\nt,u\n1:22.3,5 p\n",
    "column": b"v\n1,5\n2\n\n3\n",
    "request": b'{"data":{"k":["a","b"],"v":[1.5,null]},"x":["v"]}',
    "records": b'[{"k":"a","v":1,"n":{"m":true}},{"k":"b","v":2.5}]',
    "lines": b'{"k":"a","v":1}\n{"k":"b","v":[2]}\n',
}
BINARIES = {
    "parquet": written(FRAME, "parquet", compression="uncompressed"),
    "ipc": written(FRAME, "ipc"),
    "ipc_stream": written(FRAME, "ipc_stream"),
    "npy": npy(np.array([("a", 1.5, "2024-01-31")], "U2,f8,M8[D]")),
    "xls": xls({"k": ["@", "a"], "v": ["0%", 1.5]}),
    "zip": zipped({"a.csv": TEXTS["csv"]}),
    "xlsx": xlsx(one=[["k", "v"], ["a", 1.5]]),
}
PIECES = [
    *(bytes([byte]) for byte in b"\n\n\r\t ,,;|\"'#.-:()[]{}\\%$*^019e\x00\xff"),
    *(b"Total", b"NA", b"\n\n", b"1e999", b"2020", "\u2028é".encode(), b"null", b"9" * 30),
]
OPTIONS = [
    *[{}] * 8,
    *({"header": True}, {"header": False}, {"skip_rows": 1}, {"skip_rows": 2, "header": True}),
    *({"skip_footer": 1}, {"skip_footer": 9}, {"decimal": ","}, {"date_order": "ymd"}),
    *({"delimiter": "space"}, {"delimiter": "none"}, {"delimiter": "'"}, {"delimiter": "\\"}),
    *({"na": ["1", "a"]}, {"encoding": "utf-7"}, {"encoding": "zlib"}),
]


def damage(content, is_text, chance):
    for _ in range(chance.randint(1, 6 if is_text else 2)):
        at = chance.randrange(len(content) + 1)
        if is_text:
            piece = chance.choice([b"", *PIECES])
            content = content[:at] + piece + content[at + chance.choice([0, 0, 1, 3, 20]) :]
        else:
            piece = chance.choice([b"\x00", b"\x01", b"\x7f", b"\xff", chance.randbytes(1)])
            content = content[:at] + piece + content[at + 1 :]
    return content


def is_read(content, options):
    with suppress(RequestError):
        table = unpack(content, "").read(FileOptions(**options), EVERYTHING)
        inspect_table(table)
        return all(len(column.labels.codes) == len(column) for column in table.columns)
    return None


@pytest.mark.parametrize("name", TEXTS | BINARIES)
def test_a_damaged_file_is_read_or_refused(name):
    chance = random.Random(name)
    content = (TEXTS | BINARIES)[name]
    outcomes = {
        is_read(damage(content, name in TEXTS, chance), chance.choice(OPTIONS))
        for _ in range(80 if name in TEXTS else 40)
    }
    assert outcomes == {True, None}
