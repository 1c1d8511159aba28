"""The playground in Chromium, against a real server."""

import re

import httpx2
import pytest
from playwright.sync_api import expect

from ogive.statistics.registry import STATISTICS
from tests.service import app, client, series

SAMPLE = client.get("/playground/trips.csv").content


def test_every_statistic_is_drawn_from_one_upload_and_has_its_documented_options(
    playground, server
):
    playground.take_sample()
    offered = playground.page.locator("#statistic option").all_text_contents()
    assert offered == [*STATISTICS, "summary"]
    for name in offered:
        playground.choose("Statistic", name)
        assert (playground.text("#error"), playground.has_chart()) == ("", True), name
        labels = playground.page.locator(".fields:not(#file-options) label").all_text_contents()
        documented = {p["name"] for p in app.openapi()["paths"][f"/v1/{name}"]["get"]["parameters"]}
        assert set(labels) == documented - {"dataset", "format", "table"}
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
    assert float(*playground.numbers("bandwidth")) == pytest.approx(10 * bandwidth, rel=1e-2)


def test_zooming_narrows_the_view_until_it_is_reset_or_the_column_changes(playground):
    def view():
        points = playground.answer()["series"][0]["points"]
        return points["left"][0], points["right"][-1]

    playground.upload("a,b\n" + "".join(f"{i / 2},{i}\n" for i in range(201)))
    playground.slide("Slide bins", 10)
    playground.slide("Zoom from", 50)
    playground.slide("Zoom to", 100)
    assert (view(), playground.numbers("n")) == ((25, 50), ["201"])
    playground.page.get_by_role("button", name="Reset zoom").click()
    playground.settle()
    assert view() == (0, 100)
    playground.slide("Zoom to", 100)
    playground.choose("x", "b")
    assert view() == (0, 200)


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


def test_an_error_takes_the_place_of_the_chart_and_a_warning_stands_beside_it(playground):
    playground.upload("v,g\n1,a\n2,a\n4,a\n,b\n")
    playground.enter("bins", "many")
    assert "Option 'bins'" in playground.text("#error")
    assert not playground.has_chart()
    playground.enter("bins", "")
    playground.choose("by", "g")
    assert (playground.text("#error"), playground.has_chart()) == ("", True)
    assert playground.text("#warnings") == "v · b: There are no values to compute on."
    playground.page.get_by_text("More options").click()
    playground.enter("where", "g=c")
    assert "No row matches where." in playground.text("#warnings")


def test_a_file_that_reads_in_two_ways_is_settled_by_a_file_option(playground):
    playground.upload("day,v\n01/02/2024,1\n03/04/2024,2\n05/06/2024,4\n")
    playground.choose("x", "day")
    assert "date_order" in playground.text("#error")
    playground.choose("date_order", "dmy")
    assert (playground.text("#error"), playground.numbers("n")) == ("", ["3"])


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
    page.route(re.compile("bins=2&format=svg"), lambda route: held.append(route))
    with page.expect_request(re.compile("bins=2&format=svg")):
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


def test_a_dataset_that_is_gone_is_stored_again_and_one_can_be_deleted(playground, server):
    def address():
        identifier = re.search(r"dataset=(\w+)", playground.text("#call"))[1]
        return f"{server}/v1/datasets/{identifier}"

    playground.upload("a,b\n0,0\n1,1\n12,24\n")
    playground.choose("x", "b")
    assert httpx2.delete(address()).status_code == 204
    playground.slide("Slide bins", 4)
    assert (playground.numbers("width"), playground.uploads()) == (["6"], 2)
    stored = address()
    assert httpx2.get(stored).status_code == 200
    playground.page.get_by_role("button", name="Delete now").click()
    expect(playground.page.locator("#empty")).to_be_visible()
    assert httpx2.get(stored).status_code == 404


def test_a_chart_is_saved_as_the_service_draws_it(playground):
    playground.take_sample()
    with playground.page.expect_download() as saved:
        playground.page.get_by_role("button", name="png").click()
    assert saved.value.suggested_filename == "histogram.png"
    assert saved.value.path().read_bytes().startswith(b"\x89PNG")


def test_it_works_by_keyboard_alone_on_a_narrow_screen(playground):
    page = playground.page

    def tab_to(target):
        for _ in range(40):
            page.keyboard.press("Tab")
            if target.evaluate("each => each === document.activeElement"):
                return
        pytest.fail(f"Tab does not reach {target}.")

    page.set_viewport_size({"width": 320, "height": 640})
    for target, key in [
        (page.get_by_role("button", name="Take the sample"), "Enter"),
        (playground.control("Statistic"), "k"),
        (playground.control("by"), "w"),
        (playground.control("Slide adjust"), "End"),
        (page.locator("#copy"), "Enter"),
    ]:
        tab_to(target)
        page.keyboard.press(key)
        playground.settle()
    expect(page.locator("#copy")).to_have_text("Copied")
    copied = page.evaluate("navigator.clipboard.readText()")
    assert all(part in copied for part in ("/v1/kde", "by=weather", "adjust=10"))
    assert page.evaluate("document.documentElement.scrollWidth") <= 320
