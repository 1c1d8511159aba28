"""One walk through the page in Firefox. Playwright cannot drive Debian's, so this speaks
WebDriver BiDi to it."""

import json
import shutil
import subprocess
from itertools import count

import pytest
from websockets.sync.client import connect

from tests.service import free_port

FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
SETTLED = """new Promise(done => setInterval(() =>
    document.getElementById("results").ariaBusy == "false" && done(), 20))"""


class Tab:
    def __init__(self, socket):
        self.socket, self.numbers = socket, count()
        self.send("session.new", capabilities={})
        self.context = self.send("browsingContext.create", type="tab")["context"]

    def send(self, method, **params):
        number = next(self.numbers)
        self.socket.send(json.dumps({"id": number, "method": method, "params": params}))
        while (reply := json.loads(self.socket.recv(60))).get("id") != number:
            pass
        assert reply["type"] == "success", reply
        return reply["result"]

    def run(self, script):
        """The script's value, once the page has its answer."""
        for expression in (SETTLED, script):
            target = {"context": self.context}
            outcome = self.send(
                "script.evaluate", expression=expression, target=target, awaitPromise=True
            )
            assert outcome["type"] == "success", outcome
        return outcome["result"].get("value")

    def drag(self, y, start, stop):
        moves = [{"type": "pointerMove", "x": x, "y": y} for x in (start, stop)]
        down, up = ({"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp"))
        mouse = {"type": "pointer", "id": "mouse", "actions": [moves[0], down, moves[1], up]}
        self.send("input.performActions", context=self.context, actions=[mouse])


@pytest.fixture
def tab(tmp_path):
    if not FIREFOX:
        pytest.skip("Firefox is not installed")
    port = free_port()
    command = [FIREFOX, "--headless", "--profile", tmp_path, f"--remote-debugging-port={port}"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE) as firefox:
        try:
            assert any(b"BiDi listening" in line for line in firefox.stderr)
            with connect(f"ws://127.0.0.1:{port}/session", proxy=None) as socket:
                yield Tab(socket)
        finally:
            firefox.terminate()


def test_the_sample_is_profiled_drawn_zoomed_and_reloaded(tab, server):
    tab.send("browsingContext.navigate", context=tab.context, url=server, wait="complete")
    tab.run("document.getElementById('sample').click()")
    tab.run("document.querySelector('.column').click()")
    box = "JSON.stringify(chart.getBoundingClientRect())"
    chart = json.loads(tab.run(f"chart.decode().then(() => {box})"))
    left = int(chart["left"])
    tab.drag(int(chart["top"]) + 100, left + 200, left + 400)
    zoom = tab.run("document.getElementById('in-force').textContent")
    assert zoom.startswith("zoom ")
    numbers = tab.run("document.getElementById('numbers').textContent")
    tab.send("browsingContext.reload", context=tab.context, wait="complete")
    assert tab.run("document.getElementById('in-force').textContent") == zoom
    assert tab.run("document.getElementById('numbers').textContent") == numbers
