from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.service import ask, refusal, series, warning_codes


@given(
    st.lists(st.integers(-5, 5), min_size=1)
    | st.lists(st.sampled_from(["a", "B", "é"]), min_size=1)
)
def test_counts_numbers_and_labels(values):
    points = series("pmf", values)["points"]
    assert list(zip(points["value"], points["count"], strict=True)) == sorted(
        Counter(values).items()
    )
    assert points["cumulative"][-1] == 1


def test_the_budget_keeps_the_commonest_and_reports_the_rest():
    answer = ask("pmf", [1, 2, 2, 2, 3, 4, 4, 5], max_points=2)
    (got,) = answer["series"]
    assert (got["distinct"], got["omitted"], got["points"]["value"]) == (5, 3 / 8, [2, 4])
    assert got["points"]["cumulative"] == pytest.approx([4 / 8, 7 / 8])
    assert warning_codes(answer) == {"values_omitted"}


def test_numbers_can_be_counted_as_written():
    content = b"code,n\n007,1\n7,1\n007,1\n"
    assert series("pmf", content, x="code")["points"]["value"] == [7]
    assert series("pmf", content, x="code", labels=True)["points"]["value"] == ["007", "7"]


def test_a_stray_word_does_not_turn_numbers_into_labels():
    assert "row 4" in refusal("pmf", b"x\n1\n2\n3\noops\n5\n6\n")
