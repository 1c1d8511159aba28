"""A small request cannot make a vast answer, and a large answer is written in pieces."""

import tracemalloc

import numpy as np
import pytest

from ogive.formats import json_text
from ogive.statistics.registry import STATISTICS
from tests.service import post, refusal

LONG = "k" * 4000
COLUMNS = {f"c{i}": [1, 2] for i in range(19)}


@pytest.mark.parametrize(
    ("statistic", "data", "options"),
    [
        ("histogram", COLUMNS | {"g": [LONG] * 2}, {"by": "g", "bins": 100_000, "format": "csv"}),
        ("histogram", {LONG: [1, 2]}, {"bins": 100_000, "format": "csv"}),
        ("ecdf", {"x": [1] * 600, LONG * 200: np.arange(600)}, {"by": "column_2"}),
        (
            "ecdf",
            {"\1" * 100_000: [1] * 600, "g": np.arange(600)},
            {"by": "g", "format": "records"},
        ),
    ],
)
def test_text_that_would_be_repeated_past_the_limit_is_refused_unwritten(statistic, data, options):
    tracemalloc.start()
    try:
        detail = refusal(statistic, data, **options)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert "OGIVE_MAX_RESPONSE_BYTES" in detail
    assert peak < 128 * 2**20


@pytest.mark.parametrize("form", ["json", "records", "csv"])
def test_the_estimate_is_near_the_true_size(form, configure):
    rng = np.random.default_rng(0)
    request = {"data": {"x": rng.normal(size=2000), "g": [LONG[:50], "b"] * 1000}, "by": "g"}
    size = len(post("ecdf", format=form, **request).content)
    configure(max_response_bytes=2 * size)
    assert post("ecdf", format=form, **request).is_success
    configure(max_response_bytes=size - 1)
    assert "OGIVE_MAX_RESPONSE_BYTES" in refusal("ecdf", format=form, **request)


def test_a_csv_has_no_more_columns_than_a_file_may():
    probs = np.linspace(0, 1, 6000)
    assert "table=points" in refusal("describe", [1, 2], probs=probs, format="csv")
    assert post("describe", [1, 2], probs=probs, format="csv", table="points").is_success


@pytest.mark.parametrize("form", ["json", "records"])
def test_pieces_join_to_the_same_bytes(form, monkeypatch):
    def answers():
        return [
            post(name, format=form, **each.example).content for name, each in STATISTICS.items()
        ]

    whole = answers()
    monkeypatch.setattr(json_text, "_PIECE_BYTES", 100)
    assert answers() == whole
