"""The playground in Chromium, against a real server."""

import re

import pytest
from playwright.sync_api import expect

from ogive.statistics.registry import STATISTICS
from tests.service import app, client, series

SAMPLE = client.get("/playground/trips.csv").content
ELSEWHERE = {"dataset", "format", "table", "where", "chart"}


def test_every_statistic_is_drawn_from_one_upload_and_has_its_documented_options(
    playground, server
):
    playground.take_sample()
    offered = playground.page.locator("#statistic option").all_text_contents()
    assert offered == [*STATISTICS, "summary"]
    for name in offered:
        playground.choose("Statistic", name)
        assert playground.text("#error") == "", name
        assert playground.has_chart() == (name != "profile"), name
        labels = playground.page.locator(".fields:not(#file-options) label").all_text_contents()
        documented = {p["name"] for p in app.openapi()["paths"][f"/v1/{name}"]["get"]["parameters"]}
        assert set(labels) - {"view"} == documented - ELSEWHERE | {"title", "facet"}
    assert playground.uploads() == 1
    assert re.findall(r"urlencode '(\w+)=", playground.text("#call")) == ["dataset", "x"]
    assert all(
        request.url.removeprefix("blob:").startswith(server) for request in playground.requests
    )


def test_sliders_start_at_what_the_service_chose_and_change_the_answer(playground):
    playground.take_sample()
    chosen = len(series("histogram", SAMPLE, x="km")["points"]["count"])
    assert playground.control("Slide bins").input_value() == str(chosen)
    playground.enter("width", "3")
    playground.slide("Slide bins", 7)
    assert len(playground.answer()["series"][0]["points"]["count"]) == 7
    assert playground.control("width").input_value() == ""

    playground.choose("Statistic", "kde")
    bandwidth = series("kde", SAMPLE, x="km")["bandwidth"]
    assert float(*playground.numbers("bandwidth")) == pytest.approx(bandwidth, rel=1e-5)
    playground.slide("Slide bandwidth", 1)
    assert float(*playground.numbers("bandwidth")) == 10


def test_a_dropped_file_shows_progress_while_it_is_uploaded(playground):
    page, held = playground.page, []
    page.route("**/v1/datasets", lambda route: held.append(route))
    dropped = page.evaluate_handle(
        """() => { const transfer = new DataTransfer();
        transfer.items.add(new File(["v\\n1\\n2\\n6\\n"], "dropped.csv")); return transfer; }"""
    )
    page.locator("#drop").dispatch_event("drop", {"dataTransfer": dropped})
    expect(page.get_by_role("progressbar")).to_be_visible()
    playground.control("Statistic").select_option("describe")
    held[0].continue_()
    playground.settle()
    assert playground.text("#source") == "dropped.csv: 3 rows, 1 column"
    assert (playground.numbers("mean"), playground.uploads()) == (["3"], 1)
    expect(page.get_by_role("progressbar")).to_be_hidden()


def test_an_error_stands_beside_its_cause_and_a_warning_beside_the_chart(playground):
    playground.upload("v,g\n1,a\n2,a\n4,a\n,b\n")
    playground.enter("bins", "many")
    assert "Option 'bins'" in playground.text(".field:has(#option-bins) #error")
    assert not playground.has_chart()
    playground.enter("bins", "")
    playground.choose("by", "g")
    assert (playground.text("#error"), playground.has_chart()) == ("", True)
    assert playground.text("#warnings") == "v · b: There are no values to compute on."


def test_names_and_labels_stay_text(playground):
    playground.upload("<b>v</b>,g\n1,<i>a</i>\n2,<i>a</i>\n3,&amp;\n5,&amp;\n", "<u>.csv")
    playground.choose("by", "g")
    headers = playground.page.get_by_role("columnheader").all_text_contents()
    assert headers[1:] == ["<b>v</b> · &amp;", "<b>v</b> · <i>a</i>"]
    assert playground.text("#source").startswith("<u>.csv")
    assert playground.page.locator("b, i, u").count() == 0
    assert playground.has_chart()


def test_a_slow_answer_never_replaces_a_newer_one(playground):
    playground.upload("v\n0\n1\n12\n")
    page, held = playground.page, []
    page.route(re.compile("bins=2&.*format=svg"), lambda route: held.append(route))
    with page.expect_request(re.compile("bins=2&.*format=svg")):
        playground.control("bins").fill("2")
        playground.control("bins").blur()
    playground.enter("bins", "4")
    chart = page.locator("#chart").get_attribute("src")
    held[0].continue_()
    page.wait_for_timeout(500)
    assert playground.numbers("width") == ["3"]
    assert page.locator("#chart").get_attribute("src") == chart


def test_a_moving_slider_sends_few_requests_and_ends_on_its_last_value(playground):
    playground.upload("v\n0\n1\n12\n")
    playground.requests.clear()
    playground.control("Slide bins").evaluate(
        """slider => { for (let bins = 1; bins <= 48; bins++) {
        slider.value = bins; slider.dispatchEvent(new Event("input")); } }"""
    )
    playground.settle()
    assert playground.numbers("width") == ["0.25"]
    assert sum("format=svg" in request.url for request in playground.requests) == 2


def test_it_works_by_keyboard_alone_on_a_narrow_screen(playground):
    page = playground.page

    def tab_to(target):
        for _ in range(60):
            page.keyboard.press("Tab")
            if target.evaluate("each => each === document.activeElement"):
                return
        pytest.fail(f"Tab does not reach {target}.")

    page.set_viewport_size({"width": 320, "height": 640})
    for target, key in [
        (page.get_by_role("button", name="Take the sample"), "Enter"),
        (playground.control("Statistic"), "k"),
        (page.get_by_label("by", exact=True), "w"),
        (page.get_by_label("Slide adjust"), "End"),
        (page.locator("#copy"), "Enter"),
    ]:
        tab_to(target)
        page.keyboard.press(key)
        playground.settle()
    expect(page.locator("#copy")).to_have_text("Copied")
    copied = page.evaluate("navigator.clipboard.readText()")
    assert all(part in copied for part in ("/v1/kde", "by=weather", "adjust=10"))
    assert page.evaluate("document.documentElement.scrollWidth") <= 320
    drawn = float(re.search(r'viewBox="0 0 ([\d.]+)', playground.svg())[1])
    assert page.locator("#chart").bounding_box()["width"] > 0.95 * drawn


def test_a_file_opens_on_its_profile_and_a_column_leads_to_its_chart(playground):
    playground.press("Take the sample")
    assert playground.control("Statistic").input_value() == "profile"
    playground.press(re.compile("^mode"))
    assert playground.answer()["series"][0]["points"]["value"] == ["bike", "car", "train"]
    playground.page.go_back()
    playground.press(re.compile("^minutes number"))
    assert playground.page.url.partition("#")[2].startswith("histogram?")
    assert (playground.address()["x"], playground.has_chart()) == (["minutes"], True)


def test_the_page_and_its_chart_follow_dark_mode(playground):
    playground.take_sample()
    with playground.page.expect_response(re.compile("dark")):
        playground.page.emulate_media(color_scheme="dark")
    playground.settle()
    assert 'fill="#171C22"' in playground.svg()
    expect(playground.page.locator("#numbers-card")).to_have_css(
        "background-color", "rgb(23, 28, 34)"
    )
