"""A copied call gives the page's own answer, also with a key and behind a proxy's prefix."""

import json
import os
import shutil
import subprocess
import sys
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import httpx2
import pytest
from playwright.sync_api import expect

from tests.playground.driver import Playground
from tests.service import running_server

KEY = "a-key-for-the-playground"
COLUMN = """it's "€" $HOME `id` \\n +&=%41 😀"""
FILE_NAME = """-@my "odd"; file's, $1 \\ é.csv"""
CONTENT = '"' + COLUMN.replace('"', '""') + '";g\n1,5;@a\n2,5;@a\n-9;@a\n4;z\n7;x&y\n9;x&y\n'

needs_programs = pytest.mark.skipif(
    not all(map(shutil.which, ["curl", "node"])), reason="It needs curl and Node.js"
)


def printed(playground, language, folder):
    """What the call prints when it is run as it was copied."""
    playground.control(language).check()
    playground.page.locator("#copy").click()
    expect(playground.page.locator("#copy")).to_have_text("Copied")
    code = playground.page.evaluate("navigator.clipboard.readText()")
    assert KEY not in code
    if language == "fetch":
        command = ["node", "--input-type=module", "--eval", code]
    elif language == "Python":
        command = [sys.executable, "-c", f"{code}\nprint(response.text)"]
    else:
        command = ["sh", "-c", code]
    environment = os.environ | {"OGIVE_API_KEY": KEY, "NO_PROXY": "127.0.0.1"}
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, check=True)
    return json.loads(done.stdout.splitlines()[-1])


@pytest.fixture(scope="module")
def guarded():
    """A service that wants a key, behind a proxy that serves it only under /stats/."""

    class Proxy(BaseHTTPRequestHandler):
        def forward(self):
            if not self.path.startswith("/stats/"):
                self.send_error(404)
                return
            body = self.rfile.read(int(self.headers.get("content-length", 0)))
            headers = {k: v for k, v in self.headers.items() if k.lower() != "accept-encoding"}
            reply = upstream.request(
                self.command, self.path.removeprefix("/stats"), content=body, headers=headers
            )
            self.send_response_only(reply.status_code)
            for name, value in reply.headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(reply.content)

        do_GET = do_POST = do_DELETE = forward  # noqa: N815

    with (
        running_server("--root-path", "/stats", api_keys=KEY) as process,
        httpx2.Client(
            base_url=process.url, headers={"accept-encoding": "identity"}, timeout=30
        ) as upstream,
        ThreadingHTTPServer(("127.0.0.1", 0), Proxy) as proxy,
    ):
        Thread(target=proxy.serve_forever).start()
        yield f"http://127.0.0.1:{proxy.server_port}/stats/"
        proxy.shutdown()


@needs_programs
def test_each_call_gives_the_answer_on_the_page(unopened, guarded, tmp_path):
    playground = unopened.open(guarded)
    playground.give_key(KEY)
    (tmp_path / FILE_NAME).write_text(CONTENT, encoding="utf-8")
    playground.upload(CONTENT, FILE_NAME)
    playground.enter("na", "-9")
    playground.choose("by", "g")
    playground.keep_only("g", "@a", "x&y")
    playground.enter("edges", "0, 5, 1e+1")
    shown = playground.answer()
    assert playground.has_chart()
    assert [(each["column"], each["points"]["count"]) for each in shown["series"]] == [
        (COLUMN, [2, 0]),
        (COLUMN, [0, 2]),
    ]
    for sends_file in (False, True):
        playground.control("Send the file each time").set_checked(sends_file)
        for language in ("curl", "Python", "fetch"):
            assert printed(playground, language, tmp_path) == shown, (language, sends_file)


@needs_programs
def test_a_call_that_sends_the_sample_fetches_it_first(playground, tmp_path):
    playground.take_sample()
    shown = playground.answer()
    playground.control("Send the file each time").check()
    for language in ("curl", "Python", "fetch"):
        assert printed(playground, language, tmp_path) == shown, language
    with playground.page.expect_download() as saved:
        playground.page.get_by_role("link", name="Download the sample").click()
    assert saved.value.path().read_text().startswith("km,minutes")


def test_a_key_is_asked_for_until_it_is_right_and_only_a_share_needs_none(unopened, guarded):
    playground, page = unopened.open(guarded), unopened.page
    key = playground.control("API key")
    expect(key).to_be_focused()
    playground.give_key("another-key")
    assert "does not accept that key" in playground.text("#key-error")
    playground.give_key(KEY)
    playground.take_sample()
    chart, own = playground.svg(), playground.dataset()
    assert not any("shares" in request.url for request in playground.requests)
    page.reload()
    playground.settle()
    assert not playground.has_chart()
    playground.give_key(KEY)
    assert playground.svg() == chart

    playground.press("Share")
    expect(page.locator("#link")).to_contain_text("share-")
    link = playground.text("#link")
    assert own not in link
    assert not any(KEY in url for url in [link, page.url, *(r.url for r in playground.requests)])
    with page.context.browser.new_context() as elsewhere:
        reader = Playground(elsewhere.new_page()).open(link)
        assert reader.svg() == chart
        expect(reader.page.get_by_role("button", name="Delete now")).to_be_hidden()
        playground.press("Stop sharing")
        expect(page.locator("#shared")).to_be_hidden()
        reader.choose("x", "minutes")
        assert "no longer works" in reader.text("#error")
