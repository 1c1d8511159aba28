import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.service import ask, refusal, series, store, warning_codes

SALES = b"price,City ,beds\n10,Oslo,2\n20,Lima,10\n30,Oslo,2.0\n,Oslo,3\n50,,3\n"


def summed(data, **options):
    return [
        (*s["group"].values(), s["n"], s["sum"]) for s in ask("describe", data, **options)["series"]
    ]


def test_columns_are_found_ignoring_case_and_spaces_or_by_number():
    assert series("describe", SALES, x=" PRICE") == series("describe", SALES, x="column_1")
    assert "Did you mean 'price'?" in refusal("describe", SALES, x="prize")


def test_without_x_every_numeric_column_that_has_no_other_role_is_taken():
    assert [s["column"] for s in ask("describe", SALES)["series"]] == ["price", "beds"]
    assert {s["column"] for s in ask("describe", SALES, by="beds")["series"]} == {"price"}


def test_groups_are_ordered_by_value_with_missing_last():
    assert summed(SALES, x="price", by="city") == [("Lima", 1, 20), ("Oslo", 2, 40), (None, 1, 50)]
    data = {"x": [1, 2, 3], "g": [10, 9, -1.5]}
    assert [key for key, *_ in summed(data, by="g")] == ["-1.5", "9", "10"]


@given(
    st.lists(
        st.tuples(st.none() | st.integers(0, 9), st.sampled_from("abc"), st.integers(0, 40)),
        min_size=1,
    )
)
def test_several_keys_group_as_pandas_does(rows):
    data = dict(zip("xgh", zip(*rows, strict=True), strict=True))
    frame = pd.DataFrame(data).astype({"x": float})
    expected = [
        (g, str(h), part.count(), part.sum() if part.count() else None)
        for (g, h), part in frame.groupby(["g", "h"])["x"]
    ]
    assert summed(data, x="x", by=["g", "h"]) == expected


@pytest.mark.parametrize(
    ("where", "total"),
    [
        (["city=Oslo"], 40),
        (["city=Oslo", "city=Lima"], 60),
        (["city=Oslo", "city=Lima", "beds=10"], 20),
        (["city="], 50),
        (['{"city": ["Lima", null]}'], 70),
    ],
)
def test_where_keeps_rows_that_match_a_value_for_each_column(where, total):
    assert series("describe", SALES, x="price", where=where)["sum"] == total


def test_where_matches_a_number_however_it_is_written():
    assert series("describe", SALES, x="price", where="beds=2.00")["sum"] == 40


def test_where_that_matches_nothing_says_so():
    assert "no_match" in warning_codes(ask("describe", SALES, x="price", where="city=oslo"))


def test_a_row_that_where_leaves_out_is_neither_refused_nor_counted():
    got = series("describe", {"x": [1, -1, None], "g": list("abb")}, where="g=a", transform="log")
    assert (got["n"], got["missing"], got["dropped"]) == (1, 0, 0)


@pytest.mark.parametrize(
    ("name", "options", "kept"),
    [
        ("describe", {"transform": "log"}, 1),
        ("describe", {"transform": "log10"}, 1),
        ("describe", {"transform": "sqrt"}, 2),
        ("boxplot", {"scale": "log"}, 1),
    ],
)
def test_a_value_outside_the_domain_is_refused_by_row_or_dropped_and_counted(name, options, kept):
    assert "Column 'x', row 2" in refusal(name, [4, -7, 0, None], **options)
    got = series(name, [4, -7, 0, None], invalid="drop", **options)
    assert (got["n"], got["missing"], got["dropped"]) == (kept, 1, 3 - kept)


def test_results_are_in_the_transforms_units():
    assert series("describe", [10, 1000], transform="log10")["mean"] == 2


@pytest.mark.parametrize(("option", "bad"), [("counts", 1.5), ("counts", -1), ("weights", -1)])
def test_impossible_weights_are_refused(option, bad):
    assert "Column 'w', row 2" in refusal("describe", {"x": [1, 2], "w": [1, bad]}, **{option: "w"})


def test_counts_apply_to_missing_rows_too():
    got = series("describe", {"x": [1, None, 3, 4], "k": [2, 5, 0, None]}, counts="k")
    assert (got["n"], got["missing"], got["dropped"], got["max"]) == (2, 6, 0, 1)


def test_a_row_of_no_weight_is_counted_as_dropped():
    got = series("describe", {"x": [1, 2, 99], "w": [1, 3, 0]}, weights="w")
    assert (got["n"], got["dropped"], got["max"], got["mean"]) == (2, 1, 2, 1.75)


def test_columns_may_differ_in_length_unless_they_are_paired():
    data = {"a": [1, 2, 3], "b": [4]}
    assert [s["n"] for s in ask("describe", data)["series"]] == [3, 1]
    assert "cannot be paired" in refusal("describe", data, x="a", by="b")


def test_too_many_groups_or_points_are_refused(configure):
    data = {"x": np.arange(40.0), "g": np.arange(40) // 4}
    configure(max_groups=9)
    assert "OGIVE_MAX_GROUPS" in refusal("describe", data, by="g")
    configure(max_groups=10, max_series=19)
    assert "OGIVE_MAX_SERIES" in refusal("describe", data | {"y": data["x"]}, by="g")
    configure(max_response_points=2000)
    assert "OGIVE_MAX_RESPONSE_POINTS" in refusal("kde", data, by="g")
    assert "OGIVE_MAX_RESPONSE_POINTS" in refusal("fit", data, by="g")


def test_keys_that_differ_only_in_case_stay_apart_with_a_warning():
    answer = ask("describe", {"x": [1, 2, 3], "g": ["North", "NORTH", "South"]}, by="g")
    assert (len(answer["series"]), "similar_keys" in warning_codes(answer)) == (3, True)


@pytest.mark.parametrize("words", [("Yes", "no"), ("y", "N")])
@pytest.mark.parametrize("statistic", ["interval", "describe", "smooth", "correlation"])
def test_yes_and_no_are_one_and_zero_where_numbers_are_needed(statistic, words):
    flags = [1, 0, None, 0, 1, 0, 0, 1, 0]
    numbers = {"x": list(range(9)), "y": flags}
    text = numbers | {"y": [None if flag is None else words[1 - flag] for flag in flags]}
    x = {"smooth": "x", "correlation": ["x", "y"]}.get(statistic, "y")
    expected = series(statistic, numbers, x=x, where="x>0")
    assert series(statistic, text, x=x, where="x>0") == expected
    assert series(statistic, dataset=store(text), x=x, where="x>0") == expected


def test_a_third_answer_beside_yes_and_no_is_not_guessed():
    assert "pmf" in refusal("interval", ["yes", "no", "maybe"])
