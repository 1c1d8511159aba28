import pytest

from tests.readers.reading import read


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        ("1.5", "number"),
        ("2024-01-31", "date"),
        ("2024-01-31 13:30:00", "datetime"),
        ("2024-01-31T13:30:00Z", "instant"),
        ("31 Jan 2024 13:30 +05:30", "instant"),
        ("13:30", "time"),
        ("30:00:00", "duration"),
        ("true", "boolean"),
        ("Oslo", "label"),
        ("", "empty"),
    ],
)
def test_a_column_of_text_has_the_type_of_its_cells(cell, expected):
    assert read(f"id,v\n1,{cell}\n2,{cell}\n").column("v").type == expected
