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

from tests.service import running_server

KEY = "a-key-for-the-playground"
COLUMN = """it's "€" $HOME `id` \\n +&=%41 😀"""
FILE_NAME = """-@my "odd"; file's, $1 \\ é.csv"""
CONTENT = '"' + COLUMN.replace('"', '""') + '";g\n1,5;@a\n2,5;@a\n-9;@a\n4;z\n7;x&y\n9;x&y\n'


def printed(playground, language, folder):
    """What the call prints when it is run as it was copied."""
    playground.control(language).check()
    playground.page.locator("#copy").click()
    expect(playground.page.locator("#copy")).to_have_text("Copied")
    code = playground.page.evaluate("navigator.clipboard.readText()")
    assert KEY not in code
    if language == "fetch":
        with playground.page.context.new_page() as own:
            own.goto(f"{playground.page.url}healthz")
            own.set_content("<input type=file>")
            own.locator("input").set_input_files(folder / FILE_NAME)
            with own.expect_console_message(lambda message: message.type == "log") as logged:
                own.evaluate(f"async OGIVE_API_KEY => {{ {code} }}", KEY)
            return logged.value.args[0].json_value()
    if language == "Python":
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

        do_GET = do_POST = forward  # noqa: N815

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


@pytest.mark.skipif(not shutil.which("curl"), reason="curl is not installed")
@pytest.mark.parametrize("service", ["server", "guarded"])
def test_each_call_gives_the_answer_on_the_page(unopened, service, request, tmp_path):
    playground = unopened.open(request.getfixturevalue(service))
    if service == "guarded":
        playground.control("API key").fill(KEY)
        playground.control("API key").press("Enter")
        playground.settle()
    (tmp_path / FILE_NAME).write_text(CONTENT, encoding="utf-8")
    playground.upload(CONTENT, FILE_NAME)
    playground.page.get_by_text("How to read the file").click()
    playground.page.get_by_text("More options").click()
    playground.enter("na", "-9")
    playground.choose("by", "g")
    playground.enter("where", "g=@a\ng=x&y")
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


def test_a_key_is_asked_for_until_the_right_one_is_given(unopened, guarded):
    playground = unopened.open(guarded)
    key = playground.control("API key")
    expect(key).to_be_focused()
    playground.take_sample()
    assert "API key" in playground.text("#error")
    key.fill("another-key")
    key.press("Enter")
    expect(playground.page.get_by_role("alert")).to_contain_text("does not know that key")
    key.fill(KEY)
    key.press("Enter")
    expect(playground.page.locator("#chart")).to_be_visible(timeout=30_000)
    expect(key).to_be_hidden()
    assert not any(KEY in request.url for request in playground.requests)
