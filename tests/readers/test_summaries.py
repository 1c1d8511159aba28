import numpy as np
import pandas as pd
import pytest

from ogive.data.table import Wanted
from ogive.problems import RequestError
from ogive.readers.text import splitting
from tests.readers.binary_files import xlsx
from tests.readers.reading import contents, read, values, why_refused
from tests.service import ask

SALES = {"North": [101.5, 12, 7], "South": [9, 110.25], "West": [33]}
AMOUNTS = [amount for amounts in SALES.values() for amount in amounts]


def report(label, is_above=False, last="Grand Total,,272.75\n"):
    text = "region,month,v\n"
    for region, amounts in SALES.items():
        rows = "".join(f"{region},m{i},{amount}\n" for i, amount in enumerate(amounts))
        total = f"{label.format(region)},{sum(amounts)}\n"
        text += total + rows if is_above else rows + total
    return text + last


@pytest.mark.parametrize(
    "label",
    ["{} Total,", "Total {},", "Subtotal,", "{},Total", ",Summe", "Total for {},", "{},All"],
)
@pytest.mark.parametrize("is_above", [False, True])
@pytest.mark.parametrize("last", ["", "Grand Total,,272.75\n"])
def test_subtotals_are_left_out(label, is_above, last):
    text = report(label, is_above, last)
    assert contents(text)["v"] == AMOUNTS
    assert len(contents(text, totals="keep")["v"]) == 9 + bool(last)


def test_what_is_left_out_is_named_in_a_warning():
    answer = ask("describe", report("{} Total,").encode(), x="v")
    assert "Data rows 4, 7, 9, 10" in answer["warnings"][0]["message"]
    assert (answer["source"]["skipped_within"], answer["source"]["skipped_below"]) == (2, 2)


@pytest.mark.parametrize("size", [600, 6000])
@pytest.mark.parametrize("place", [0, 500, None])
@pytest.mark.parametrize("label", ["0,Total", "0,total", ",Gesamt", "Total,"])
def test_a_total_has_the_same_fate_anywhere_in_a_file_of_any_size(monkeypatch, size, place, label):
    monkeypatch.setattr(splitting, "_LONG_TEXT", 20_000)
    monkeypatch.setattr(splitting, "_TAIL_BYTES", 2000)
    amounts = [1 + i % 97 for i in range(size)]
    at = size if place is None else place

    def with_total(total):
        rows = [f"{i},item {i},{amount}\n" for i, amount in enumerate(amounts)]
        return "".join(["id,k,v\n", *rows[:at], f"{label},{total}\n", *rows[at:]])

    assert (
        values(read(with_total(sum(amounts[: at or size])), Wanted(["v"])).column("v")) == amounts
    )
    if label != "Total,":  # Among the numbers of `id`, the label is enough.
        assert f"Data row {at + 1} " in why_refused(with_total(123))


@pytest.mark.parametrize("order", [["sex", "year"], ["year", "sex"]])
def test_a_category_that_totals_the_others_is_left_out(order):
    rows = [("F", 2020, 15), ("F", 2021, 18), ("M", 2020, 7), ("M", 2021, 4)]
    frame = pd.DataFrame([*rows, ("Total", 2020, 22), ("Total", 2021, 22)], columns=[*"syv"])
    text = frame.set_axis(["sex", "year", "v"], axis=1).sort_values(order).to_csv(index=False)
    assert sorted(contents(text)["v"]) == [4, 7, 15, 18]


@pytest.mark.parametrize("function", ["sum", "mean"])
def test_the_margins_of_a_pivot_table_are_left_out(function):
    frame = pd.DataFrame({"k": [*"aabbcc"], "c": [*"xyxyxy"], "v": [3.2, 41, 5.5, 16, 27, 8.4]})
    table = frame.pivot_table("v", "k", "c", function, margins=True)
    assert contents(table.to_csv())["x"] == [3.2, 5.5, 27]


@pytest.mark.parametrize(
    "labels",
    [
        ["Shell", "Total", "BP", "Esso"],
        ["Max", "Ann", "Min", "Bo"],
        ["Y", "N"],
        ["Total Wine", "All Saints", "World", "Kroger"],
        ["Population, total", "Cholesterol total", "GDP"],
    ],
)
def test_labels_that_only_sound_like_summaries_are_data(labels):
    chance = np.random.default_rng(1)
    frame = pd.DataFrame({"k": chance.choice(labels, 300), "v": chance.integers(1, 9, 300)})
    frame["w"] = chance.lognormal(3, 1, 300).round(2)
    table = read(frame.to_csv(index=False))
    assert (table.source.rows, table.notes) == (300, [])


def test_data_that_sounds_like_a_summary_does_not_hide_one():
    text = "k,v\nMax,11.5\nTotal Wine,7\nAnn,30\nBo,4\nTotal,52.5\nAverage,13.125\n"
    assert contents(text)["v"] == [11.5, 7, 30, 4]


def test_a_sum_with_an_ordinary_label_is_data_unless_chance_is_ruled_out():
    assert contents("k,v\nAnn,120\nBo,135\nCy,250\nDi,505\n")["v"] == [120, 135, 250, 505]
    states, nation = "Ohio,11799\nIowa,3190\nUtah,3272\n", "Nation,18261\n"
    for text in (f"k,v\n{states}{nation}", f"k,v\n{nation}{states}"):
        assert "totals=drop" in why_refused(text)
        assert contents(text, totals="drop")["v"] == [11799, 3190, 3272]


def test_a_name_before_a_total_is_data_even_with_the_highest_score():
    assert contents("k,v\nAnn,5\nBo,3\nCy,4\nMax,5\nTotal,17\n")["v"] == [5, 3, 4, 5]


@pytest.mark.parametrize("size", [4, 9, 50])
def test_a_table_of_statistics_loses_no_row_in_silence(size):
    text = pd.DataFrame({"v": np.arange(size) ** 2 + 0.25}).describe().to_csv()
    if size == 4:  # The mean of four values is also that of their five quartiles.
        assert "totals=keep" in why_refused(text)
    else:
        assert len(contents(text)["v"]) == 8


def test_a_row_with_no_first_value_is_data():
    assert contents("a,b\n1,1\n2,2\n,3\n4,5\n")["b"] == [1, 2, 3, 5]


def test_the_averages_of_groups_are_left_out():
    text = "k,v\nN,10\nN,15\nN Average,12.5\nS,9\nS,12\nS Average,10.5\nGrand Average,11.5\n"
    assert contents(text.replace("N", "North").replace("S", "South"))["v"] == [10, 15, 9, 12]


def test_a_total_whose_formula_was_never_calculated_is_left_out():
    assert contents(xlsx(one=[["k", "v"], ["a", 1], ["b", 5], ["Total", "=B2+B3"]]))["v"] == [1, 5]


@pytest.mark.parametrize("size", [4, 300])
def test_of_stacked_tables_the_one_with_the_named_columns_is_read(size):
    def table(names):
        row = ",".join(["7"] * (names.count(",") + 1))
        return f"# From 2024\n{names}\n" + f"{row}\n" * size + "\n"

    text = table("day,a") + table("day,b,c") + "day,none\n\n" + table("day,d")
    for name in "abcd":
        assert values(read(text, Wanted([name])).column(name)) == [7] * size
    assert "skip_rows=0 or" in why_refused(text)


def test_a_label_that_fills_its_column_hides_no_summary():
    text = "time,cpu,v\n10:10:01,all,1.5\n10:20:01,all,2.25\n10:30:01,all,4\nAverage:,all,2.58\n"
    assert contents(text)["v"] == [1.5, 2.25, 4]


@pytest.mark.parametrize(
    "below",
    [
        ",Team Totals,112.4\n",
        "x,Mean,13.27\nx,Std dev,6.453\nx,Range,12.4\n",
        "x,Total,39.8\nx,Average,99\n",
    ],
)
def test_a_row_that_stands_as_a_summary_does_is_refused_if_its_numbers_do_not_show_it(below):
    text = "team,player,v\nA,Ann,20.5\nA,Bo,11.2\nB,Cy,8.1\n" + below
    assert "totals=drop" in why_refused(text)
    assert contents(text, totals="drop")["v"] == [20.5, 11.2, 8.1]


@pytest.mark.parametrize(
    "labels",
    [
        {"Total": "sum", "Mean": "mean"},
        {"Total sales": "sum"},
        {"All": "sum"},
        {"Mean": "mean", "Std dev": "std", "N": "count"},
        {"Mean": "mean", "Std dev": "std", "Min": "min", "Max": "max"},
        {"Min": "min", "Max": "max", "Mean": "mean"},
        {"Count": "count", "Mean": "mean", "Median": "median"},
    ],
)
@pytest.mark.parametrize("first", ["Ann", "Total Wine"])
@pytest.mark.parametrize("is_above", [False, True])
def test_a_block_of_summaries_is_left_out_whatever_the_data_is_called(labels, first, is_above):
    data = pd.Series([41.25, 7.5, 19.75, 103.5, 12.5], [first, "Bo", "All Saints", "Cy", "Di"])
    block = pd.Series({label: round(data.agg(name), 3) for label, name in labels.items()})
    table = pd.concat([block, data[::-1]] if is_above else [data, block]).rename("v")
    assert sorted(contents(table.to_csv(index_label="k"))["v"]) == sorted(data)


@pytest.mark.parametrize("is_above", [False, True])
def test_summaries_are_never_counted_when_data_rows_have_the_same_names(is_above):
    refused = 0
    for seed in range(40):
        rng = np.random.default_rng(seed)
        amounts = rng.lognormal(3, 1, 12).round(2)
        names = ["Ann", *rng.choice(["Bo", "Max", "Min", "Total Wine"], 11)]
        rows = "".join(f"{name},{amount}\n" for name, amount in zip(names, amounts, strict=True))
        block = f"Min,{amounts.min()}\nMax,{amounts.max()}\nMean,{amounts.mean():.3f}\n"
        try:
            found = contents("name,v\n" + (block + rows if is_above else rows + block))["v"]
        except RequestError:
            refused += 1
        else:
            assert found == amounts.tolist()
    assert refused < 20
