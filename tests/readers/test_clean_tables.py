"""No layout rule may take a row from a table that has only a header and data."""

import numpy as np
import pandas as pd
import pytest

from ogive.problems import RequestError
from tests.readers.reading import read, values

LABELS = [
    ["North", "South", "East", "West"],
    ["Ann", "Max", "Min", "Bo", "Sam"],
    ["Y", "N"],
    ["ok", "late by a day or two", "lost"],
    ["Total Wine", "All Saints", "Kroger", "Aldi"],
    ["A1", "B2", "C3", "#4"],
]
COLUMNS = [
    lambda chance, n: np.arange(1, n + 1),
    lambda chance, n: np.arange(2001, 2001 + n),
    lambda chance, n: chance.integers(1950, 2020, n),
    lambda chance, n: chance.integers(0, 5, n),
    lambda chance, n: chance.integers(0, 1000, n),
    lambda chance, n: chance.normal(0, 1, n).round(4),
    lambda chance, n: chance.lognormal(3, 1, n).round(2),
    lambda chance, n: pd.date_range("2024-01-01", periods=n).astype(str),
    lambda chance, n: chance.random(n) < 0.5,
    *[lambda chance, n, labels=labels: chance.choice(labels, n) for labels in LABELS],
]


def clean_table(seed):
    """Its column `v` is full, and the others may have gaps."""
    chance = np.random.default_rng(seed)
    rows = chance.choice([1, 2, 3, 4, 5, 8, 12, 30, 250])
    share_missing = chance.choice([0, 0, 0.1, 0.3])
    columns = {}
    for name in chance.permutation(["v", "site", "day", "score", "kind"][: chance.integers(1, 6)]):
        kind = chance.integers(3, 7) if name == "v" else chance.integers(len(COLUMNS))
        cells = pd.Series(COLUMNS[kind](chance, rows), dtype=object)
        columns[name] = cells.mask(chance.random(rows) < share_missing * (name != "v"))
    frame = pd.DataFrame(columns)
    sep, na = chance.choice([*",,;\t"]), chance.choice(["", "", "NA"])
    return frame, frame.to_csv(index=False, sep=sep, na_rep=na)


@pytest.mark.parametrize("first_seed", range(0, 1000, 250))
def test_a_clean_table_comes_back_whole(first_seed):
    doubted = 0
    for seed in range(first_seed, first_seed + 250):
        frame, text = clean_table(seed)
        try:
            table = read(text)
        except RequestError:
            doubted += 1
            table = read(text, totals="keep")
        assert table.names == list(frame), text
        assert values(table.column("v")) == list(frame["v"]), text
    assert doubted <= 5
