"""The page at /docs runs its examples, in Chromium, with nothing from the network."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.service import ROOT

CHROMIUM = shutil.which("chromium")
pytestmark = pytest.mark.skipif(not CHROMIUM, reason="Install Chromium (Debian: chromium)")


@pytest.fixture(scope="module")
def page(server):
    requested = []
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=CHROMIUM).new_page()
        page.on("request", lambda request: requested.append(request.url))
        page.goto(f"{server}/docs")
        yield page
    assert all(url.startswith((server, "data:", "blob:")) for url in requested)


def execute(page, operation, file=None, **parameters):
    panel = page.locator(f'.opblock[id$="-{operation}"]')
    panel.locator(".opblock-summary-control").dispatch_event("click")
    panel.locator(".responses-table").first.wait_for()
    if not parameters:
        expect(panel.locator("textarea.body-param__text")).not_to_be_empty()
    page.wait_for_timeout(200)
    if file:
        panel.locator(".body-param-content-type select").select_option("multipart/form-data")
        panel.locator("input[type=file]").set_input_files(file)
    for name, value in parameters.items():
        panel.locator(f'tr[data-param-name="{name}"] input').fill(value)
    if parameters:
        page.wait_for_timeout(500)  # Swagger UI takes in what is typed after a pause.
    with page.expect_response(lambda response: "/v1/" in response.url) as sent:
        panel.locator("button.execute").dispatch_event("click")
    panel.locator(".opblock-summary-control").dispatch_event("click")
    assert sent.value.ok, sent.value.text()
    return sent.value


@pytest.mark.parametrize("statistic", ["regression", "distribution"])
def test_an_example_runs_as_it_stands(page, statistic):
    """One with data and one without. The test of the OpenAPI document runs them all."""
    assert execute(page, statistic).json()["series"][0]["reason"] is None


def test_a_file_is_uploaded_and_its_dataset_asked_about(page):
    homes = ROOT / "docs/samples/homes.csv"
    uploaded = execute(page, "histogram", homes).json()
    identifier = execute(page, "store_dataset", homes).json()["id"]
    assert uploaded["source"]["format"] == "csv"
    assert execute(page, "get_histogram", dataset=identifier).json() == uploaded
    assert execute(page, "describe", dataset=identifier).json()["source"]["rows"] == 400
    assert execute(page, "delete_dataset", id=identifier).status == 204


def test_the_body_and_execute_are_within_a_screen_of_the_operations_title(page):
    panel = page.locator('.opblock[id$="-kde"]')
    panel.locator(".opblock-summary-control").dispatch_event("click")
    expect(panel.locator("textarea.body-param__text")).not_to_be_empty()
    button = panel.locator("button.execute").bounding_box()
    assert button["y"] + button["height"] - panel.bounding_box()["y"] < 800
