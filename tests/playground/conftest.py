import shutil

import pytest
from playwright.sync_api import sync_playwright

from tests.playground.driver import Playground


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium")):
        pytest.skip("Install Chromium (Debian: chromium)")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=["--disable-gpu"])


@pytest.fixture
def unopened(browser):
    """Whatever a test does, the page must throw nothing and keep to its security policy."""
    with browser.new_context(permissions=["clipboard-read", "clipboard-write"]) as context:
        playground = Playground(context.new_page())
        yield playground
        assert playground.faults == []


@pytest.fixture
def playground(unopened, server):
    return unopened.open(server)
