"""Each option that a refusal names gives one of the tables that the file could be."""

import pytest

from tests.readers.binary_files import xlsx, zipped
from tests.readers.reading import advice
from tests.service import refusal, series

ROWS = "k,v\nAnn,12\nBo,7\nCy,30\n"
CASES = {
    "decimal mark": ('k,v\na,"1,234"\nb,"2,500"\n', "v", [3734, 3.734]),
    "order of a date": ("k,v\na,01/02/1970\n", "v", [31, 1]),
    "century": ("k,v\na,30/11/57\n", "v", [-4415, 32110]),
    "clock": ("k,v\na,17:41\nb,1:01:58\n", "v", [4779, 67378]),
    "long minutes": ("k,v\na,45:10\n", "v", [2710, 162600]),
    "delimiter": ("1,5\n2,25\n", "column_1", [3, 3.75]),
    "header": ("dose,10,20,50\nA,1.5,2,3\nB,5,6.5,7\n", "column_2", [6.5, 16.5]),
    "total that does not add up": (ROWS + "Total,55\nSource: us\n", "v", [49, 104]),
    "total among the data": (ROWS + "Subtotal,55\nDi,1\n", "v", [50, 105]),
    "sum with no label": (ROWS + ",49\n", "v", [49, 98]),
    "thin rows": ("k,a,b,v\nA,1,1,1\nB,1,1,2\n\n,,,9\nSource: us\n", "v", [3, 12]),
    "two tables": (ROWS + "\nLast year\nk,v\nAnn,1\nBo,4\n", "v", [49, 5, 54]),
    "sheets": (xlsx(a=[["v"], [1]], b=[["v"], [2]]), "v", [1, 2]),
    "files": (zipped({"a.csv": "v\n1\n", "b.csv": "v\n2\n"}), "v", [1, 2]),
    "arrays of records": ('{"a": [{"v": 1}], "b": [{"v": 2}]}', "v", [1, 2]),
    "encoding": (ROWS.encode("utf-16-le"), "v", [49]),
    "stray word": (ROWS + "Di,late\n", "v", [49]),
}


@pytest.mark.parametrize("case", CASES)
def test_the_advice_of_a_refusal_works(case):
    content, x, sums = CASES[case]
    content = content.encode() if isinstance(content, str) else content
    choices = advice(refusal("describe", content, x=x))
    found = [series("describe", content, x=x, **choice)["sum"] for choice in choices]
    assert found == pytest.approx(sums)
