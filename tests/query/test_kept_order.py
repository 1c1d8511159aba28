"""On stored data, a new filter sorts nothing."""

import numpy as np
import pytest

from ogive.core import sample
from ogive.query.ordering import OrderedRows
from tests.service import ask, store

MIB = 2**20


@pytest.fixture
def sorts(monkeypatch):
    """An entry for each sort of rows or of values."""
    made = []
    for owner, name in ((OrderedRows, "_sort"), (sample, "_sorted")):
        original = getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda each, sort=original: made.append(1) or sort(each))
    return made


def test_filters_on_many_columns_do_not_push_the_order_out_of_a_small_cache(sorts, configure):
    configure(cache_bytes=48 * MIB)  # Each entry is charged at least 1 MiB.
    rng = np.random.default_rng(0)
    columns = {f"c{i}": rng.random(200) for i in range(60)}
    data = {"x": rng.random(200), "y": rng.random(200), "g": rng.integers(0, 3, 200)}
    dataset = store(data | columns)
    ask("describe", dataset=dataset, x="y", by="g", where="c0>0.5")
    for name, values in columns.items():
        answer = ask("describe", dataset=dataset, x="x", by="g", where=f"{name}>0.5")
        assert sum(each["n"] for each in answer["series"]) == (values > 0.5).sum()
    ask("describe", dataset=dataset, x="y", by="g", where="c1>0.1")
    assert len(sorts) == 2
