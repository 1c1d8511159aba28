import io

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy import stats

from tests.service import ask, post, store, warning_codes

rng = np.random.default_rng(4)
N = 400
SIZE = rng.lognormal(4, 0.4, N).round(1)
PLAN = rng.choice(["free", "team", "business"], N)
FRAME = pd.DataFrame(
    {
        "id": np.arange(N) + 1000,
        "size": SIZE,
        "price": (3 * SIZE + rng.normal(0, 30, N)).round(2),
        "noise": rng.normal(size=N),
        "plan": PLAN,
        "seats": rng.poisson(np.where(PLAN == "free", 1, 6)),
        "paid": (PLAN != "free") & (rng.random(N) < 0.9),
        "tier": np.where(rng.random(N) < 0.8, PLAN, "team"),
        "day": pd.date_range("2025-01-01", periods=N),
        "celsius": np.where(np.arange(N) % 50, rng.normal(15, 4, N).round(1), -999),
        "country": "NO",
        "note": [f"call {i}" if i % 100 == 0 else None for i in range(N)],
        "blank": None,
    }
)
TEXT = FRAME.to_csv(index=False).encode()


def profiles(data, **options):
    return {each["column"]: each for each in ask("profile", data, **options)["series"]}


@pytest.fixture(scope="module")
def got():
    return profiles(TEXT)


def test_every_column_is_described_by_its_kind(got):
    assert list(got) == list(FRAME)
    kinds = [got[name]["kind"] for name in ("size", "plan", "paid", "day", "blank")]
    assert kinds == ["number", "label", "boolean", "date", "empty"]
    for name, column in FRAME.drop(columns="blank").items():
        assert (got[name]["distinct"], got[name]["missing"]) == (
            column.nunique(),
            column.isna().sum(),
        )
    figures = [got["size"][name] for name in ("mean", "std", "min", "q1", "median", "q3", "max")]
    assert figures == pytest.approx(FRAME["size"].describe().tolist()[1:])
    bars = got["plan"]["points"]
    assert (
        dict(zip(bars["label"], bars["count"], strict=True)) == FRAME.plan.value_counts().to_dict()
    )
    assert (got["paid"]["mean"], sum(got["day"]["points"]["count"])) == (
        pytest.approx(FRAME.paid.mean()),
        N,
    )


def test_only_what_looks_wrong_is_flagged(got):
    assert {name: each["flags"] for name, each in got.items() if each["flags"]} == {
        "id": ["identifier"],
        "celsius": ["missing_code"],
        "country": ["constant"],
        "note": ["mostly_missing"],
        "blank": ["mostly_missing"],
    }


def test_associations_agree_with_scipy_and_leave_out_chance(got):
    def value(first, second):
        return next(
            each["value"] for each in got[first]["associations"] if each["column"] == second
        )

    assert value("size", "price") == pytest.approx(stats.spearmanr(FRAME["size"], FRAME.price)[0])
    h = stats.kruskal(*(part for _, part in FRAME.groupby("plan").seats)).statistic
    assert value("seats", "plan") == pytest.approx(((h - 2) / (N - 3)) ** 0.5)
    v = stats.contingency.association(pd.crosstab(FRAME.plan, FRAME.tier))
    assert v - 0.005 < value("plan", "tier") < v
    assert got["noise"]["associations"] == got["id"]["associations"] == []


@pytest.mark.parametrize(
    ("common", "rare", "is_flagged"),
    [
        ("North", "north ", True),
        ("São Paulo", "Sao-Paulo", True),
        ("London", "Lodnon", True),
        ("group 1", "group 2", False),
        ("A+", "A-", False),
        ("Male", "Female", False),
    ],
)
def test_two_spellings_of_a_label_are_flagged(common, rare, is_flagged):
    assert ("similar_labels" in profiles([common] * 30 + [rare] * 2)["x"]["flags"]) == is_flagged


def test_a_column_that_cannot_be_read_does_not_stop_the_others():
    got = profiles(b"a,b\n01/02/2024,1\n03/04/2024,oops\n05/06/2024,3\n01/02/2024,9\n")
    assert (got["a"]["kind"], got["a"]["flags"]) == ("label", ["ambiguous"])
    assert (got["b"]["dropped"], got["b"]["flags"]) == (1, ["unreadable"])


def test_a_stored_table_has_the_same_profile(got):
    assert profiles(None, dataset=store(TEXT)) == got


def test_the_page_keeps_text_as_text_and_fetches_nothing():
    page = post("profile", {"<b>x": ["<script src=//a>", "&"], "n": [1, 2]}, format="html")
    assert page.headers["content-type"].startswith("text/html")
    assert "&lt;script src=//a&gt;" in page.text
    assert not any(mark in page.text for mark in ("<script", "<b>x", "http:", "https:", "url("))


def test_summary_names_the_columns_that_it_leaves_out():
    answer = ask("summary", TEXT, statistics="describe")["results"]["describe"]
    assert "'plan', 'tier', 'day'" in answer["warnings"][-1]["message"]
    named = ask("summary", TEXT, statistics="describe", x="size")["results"]["describe"]
    assert not warning_codes(named)


def test_a_column_of_an_unknown_type_is_named_and_left_out():
    file = io.BytesIO()
    pl.DataFrame({"tags": [{"a": [1]}, {"a": [2]}], "n": [1, 2]}).write_parquet(file)
    answer = ask("profile", file.getvalue())
    assert [each["column"] for each in answer["series"]] == ["n"]
    assert "'tags" in answer["warnings"][0]["message"]


def test_the_page_ends_a_histogram_of_years_at_whole_years():
    page = post("profile", [2004, 2005, 2009] * 5, format="html")
    assert "<span>2004</span><span>2009</span>" in page.text
