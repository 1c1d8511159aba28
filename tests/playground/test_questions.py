"""Filters, zooms and the other choices: made, kept, and read as numbers."""

import re

import numpy as np
import pytest

EVEN = "a,b,g\n" + "".join(f"{i / 2},{i},{'pq'[i % 2]}\n" for i in range(201))
DAYS = "day,v,g\n" + "".join(
    f"0{d}/0{m}/2024,{d * m},{'pq'[d % 2]}\n" for d in range(1, 9) for m in (1, 2, 3)
)
LATENCY = np.append(np.random.default_rng(1).lognormal(4, 0.5, 400).round(1), 30_000)


def test_dragging_zooms_or_filters_to_the_values_under_the_pointer(playground):
    playground.upload(EVEN)
    svg = playground.svg()
    left = float(re.search(r"translate\(([\d.]+),", svg)[1])
    ticks = re.findall(r'translate\(([\d.]+),[\d.]+\)"[^>]*>(20|60)</text>', svg)[:2]
    shares = [(left + float(x)) / float(re.search(r'width="(\d+)"', svg)[1]) for x, _ in ticks]
    playground.drag(*shares)
    ends = [float(end) for end in playground.address()["range"][0].split(",")]
    assert (ends, playground.numbers("n")) == (pytest.approx([20, 60], abs=0.3), ["201"])
    playground.press("Remove zoom")
    playground.control("filter").check()
    playground.drag(*shares)
    assert [each[:3] for each in playground.in_force()] == ["a>=", "a<="]
    assert int(*playground.numbers("n")) == pytest.approx(81, abs=2)


def test_choices_outlast_other_statistics_and_a_reload_but_not_another_file(playground):
    playground.upload(EVEN.replace("0.0,0", "0.1,1"))
    playground.choose("x", "b")
    playground.choose("by", "g")
    playground.keep_only("g", "q")
    playground.choose("scale", "log")
    playground.enter("range", "20,90")
    playground.enter("bins", "7")
    chart = playground.svg()
    for statistic in ("distribution", "correlation", "kde"):
        playground.choose("Statistic", statistic)
    kept = {"x": ["b"], "by": ["g"], "where": ["g=q"], "scale": ["log"], "range": ["20,90"]}
    assert kept.items() <= playground.address().items()
    playground.choose("Statistic", "histogram")
    assert playground.svg() == chart
    playground.page.reload()
    playground.settle()
    assert (playground.svg(), playground.in_force()) == (chart, ["g=q", "zoom 20 to 90"])
    playground.choose("x", "a")
    assert playground.in_force() == ["g=q"]
    with playground.page.expect_response(re.compile("x=b.*format=svg")):
        playground.page.go_back()
    playground.settle()
    assert playground.svg() == chart
    playground.upload(EVEN.replace("q", "r"), "other.csv")
    assert (playground.in_force(), playground.numbers("n")) == ([], ["201"])


def test_advice_is_a_button_and_a_reading_option_keeps_the_question(playground):
    playground.upload(DAYS, statistic="describe")
    playground.choose("by", "g")
    playground.keep_only("g", "p")
    playground.choose("x", "day")
    playground.press("date_order: dmy")
    assert playground.control("date_order").input_value() == "dmy"
    assert (playground.text("#error"), playground.in_force()) == ("", ["g=p"])
    assert (playground.numbers("min"), playground.numbers("max")) == (
        ["2024-01-02"],
        ["2024-03-08"],
    )
    playground.choose("Statistic", "histogram")
    playground.drag(0.4, 0.7)
    assert re.fullmatch(r"zoom 2024-0\d-\d\d to 2024-0\d-\d\d", playground.in_force()[1])


def test_a_long_tail_gets_a_log_scale_and_the_bandwidth_slider_follows_the_view(playground):
    playground.upload("ms\n" + "\n".join(map(str, LATENCY)), statistic="kde")
    assert playground.control("scale").input_value() == "log"
    assert "scale=log" in playground.text("#call")
    playground.choose("scale", "linear")
    playground.enter("range", "200,30000")
    playground.control("Slide bandwidth").press("End")
    playground.settle()
    assert float(playground.numbers("bandwidth")[0].replace(",", "")) > 10_000


def test_numbers_have_their_digits_names_and_words_and_are_saved_as_shown(playground):
    rows = "".join(f"{100000.49 + i * (i % 7)},{'abc'[i % 3]},{i}\n" for i in range(120))
    playground.upload("price,kind,id\n" + rows, statistic="describe")
    assert playground.numbers("min") == ["100,000.49"]
    playground.choose("Statistic", "regression")
    playground.choose("y", "price")
    playground.choose("x", "kind")
    assert "(p = " in playground.numbers("Is the spread even?")[0]
    assert b"kind[b]" in playground.saved("csv")
    playground.page.get_by_text("points (3)").click()
    playground.page.get_by_role("region", name="points").get_by_role(
        "rowheader", name="c"
    ).wait_for()
    assert playground.saved("png").startswith(b"\x89PNG")
    playground.choose("Statistic", "boxplot")
    playground.choose("by", "id")
    assert not playground.has_chart()
    header, *lines = playground.saved("csv").splitlines()
    assert (b"median" in header, len(lines)) == (True, 120)


def test_advice_adds_every_value_that_it_names(playground):
    values = [*range(20, 80), -999, -999, 9999, 9999, 50.5]
    playground.upload("a\n" + "\n".join(map(str, values)), statistic="describe")
    playground.enter("na", "50.5")
    playground.press("na: -999, 9999")
    assert (playground.numbers("missing"), playground.numbers("max")) == (["5"], ["79"])


def test_an_identifier_or_a_constant_is_not_the_first_column_drawn(playground):
    playground.upload("id,same,size\n" + "".join(f"{i},1,{i * i % 37}\n" for i in range(60)))
    assert playground.address()["x"] == ["size"]


def test_a_decimal_mark_is_a_button_and_a_placeholder_is_not(playground):
    playground.upload("a;b\n1,234;p\n2,345;q\n3,456;r\n", statistic="describe")
    playground.press("decimal: ,")
    assert playground.numbers("median") == ["2.345"]
    playground.choose("Statistic", "roc")
    playground.expect_error("positive=<value>")
