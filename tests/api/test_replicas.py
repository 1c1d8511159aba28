"""Two replicas behind real nginx, with the configuration that is shipped."""

import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress
from http.server import BaseHTTPRequestHandler, HTTPServer
from threading import Event, Thread

import httpx2
import pytest

from tests.api.wire import answer_on, begin_post, connect, eventually
from tests.service import ROOT, free_port, running_server

pytestmark = pytest.mark.skipif(
    not shutil.which("nginx"), reason="Install nginx (Debian: nginx-light)"
)


@contextmanager
def nginx(folder, first, second):
    """The proxy's URL. It serves Ogive under /stats, as the deployment page describes."""
    port = free_port()
    site = (ROOT / "deploy/nginx.conf").read_text()
    for shipped, here in {
        "ogive-1:8000": first.removeprefix("http://"),
        "ogive-2:8000": second.removeprefix("http://"),
        "listen 8080": f"listen 127.0.0.1:{port}",
        "/dev/stdout": str(folder / "access.log"),
        "location / {": "location /stats/ {",
        "http://ogive;": "http://ogive/;",
    }.items():
        assert shipped in site
        site = site.replace(shipped, here)
    kinds = "client_body", "proxy", "fastcgi", "uwsgi", "scgi"
    paths = "".join(f"{kind}_temp_path {folder / kind};" for kind in kinds)
    configuration = folder / "nginx.conf"
    main = f"daemon off; master_process off; pid {folder / 'pid'}; events {{}}"
    configuration.write_text(f"{main} http {{{paths}\n{site}}}")
    url = f"http://127.0.0.1:{port}"

    def is_up():
        with suppress(httpx2.TransportError):
            return httpx2.get(f"{url}/stats/healthz").is_success

    with subprocess.Popen(["nginx", "-e", "stderr", "-c", configuration]) as process:
        try:
            eventually(is_up)
            yield url
        finally:
            process.terminate()


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    with (
        running_server("--root-path", "/stats", data_dir=folder / "data") as first,
        running_server("--root-path", "stats/", data_dir=folder / "data") as second,
        nginx(folder, first.url, second.url) as url,
    ):
        yield url, first, folder


def test_links_carry_the_root_path(site):
    url, _, _ = site
    location = httpx2.post(f"{url}/stats/v1/datasets", json=[1]).headers["location"]
    assert httpx2.get(url + location).json()["columns"][0]["name"] == "x"
    assert "'/stats/openapi.json'" in httpx2.get(f"{url}/stats/docs").text
    assert httpx2.get(f"{url}/stats/docs/assets/swagger-ui.css").is_success
    assert httpx2.get(f"{url}/stats/openapi.json").json()["servers"] == [{"url": "/stats"}]


def test_the_proxy_passes_the_longest_url(site):
    with connect(site[0]) as link:
        query = b"probs=0.5" + b"0" * (2**16 - 100)
        link.sendall(b"POST /stats/v1/describe?%b HTTP/1.1\r\n" % query)
        link.sendall(b"host: localhost\r\ncontent-length: 3\r\n\r\n[1]")
        assert answer_on(link)[0] == 200


def test_behind_the_proxy_the_sites_own_pages_may_post_and_no_others(site):
    def status(origin):
        headers = {"host": "stats.example.com", "origin": origin}
        return httpx2.post(f"{site[0]}/stats/v1/describe", json=[1], headers=headers).status_code

    assert (status("http://stats.example.com"), status("http://example.org")) == (200, 403)


def test_an_append_whose_answer_is_lost_is_repeated_but_adds_its_rows_once(site, tmp_path):
    _, first, _ = site
    path = "/v1/datasets/" + httpx2.post(f"{first.url}/v1/datasets", json=[1]).json()["id"]
    lost = []

    class DiesBeforeAnswering(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.end_headers()

        def do_POST(self):
            body = self.rfile.read(int(self.headers["content-length"]))
            lost.append(
                httpx2.post(first.url + self.path, content=body, headers=dict(self.headers))
            )

    with HTTPServer(("127.0.0.1", 0), DiesBeforeAnswering) as dying:
        Thread(target=dying.serve_forever, args=[0.01], daemon=True).start()
        with nginx(tmp_path, f"127.0.0.1:{dying.server_port}", first.url) as url:
            for _ in range(2):  # The proxy takes the replicas in turn.
                assert httpx2.post(f"{url}/stats{path}/rows", json=[2]).is_success
        dying.shutdown()
    assert lost[0].is_success
    assert httpx2.get(first.url + path).json()["columns"][0]["length"] == 3


def test_the_proxy_refuses_a_huge_body_as_a_problem(site):
    with begin_post(site[0], 2**30, path="/stats/v1/describe") as link:
        status, text = answer_on(link)
    assert status == 413
    assert "urn:ogive:problem:body-too-large" in text


def test_the_other_replica_takes_over_when_one_is_killed_under_load(site):
    url, doomed, folder = site
    values = list(range(20_001))
    identifier = httpx2.post(f"{doomed.url}/v1/datasets", json=values).json()["id"]
    medians, cut_short, stop = [], [], Event()

    def keep_asking(request):
        with httpx2.Client(timeout=30) as http:
            while not stop.is_set():
                with http.stream("POST", f"{url}/stats/v1/describe", json=request) as response:
                    try:
                        response.read()
                    except httpx2.RemoteProtocolError:
                        cut_short.append(response)
                        continue
                medians.append(response.is_success and response.json()["series"][0]["median"])

    with ThreadPoolExecutor(6) as pool:
        clients = pool.map(keep_asking, [values, {"dataset": identifier}] * 3)
        try:
            eventually(lambda: len(medians) > 60)
            assert 'route="/v1/describe"' in httpx2.get(f"{doomed.url}/metrics").text
            doomed.kill()
            before = len(medians)
            eventually(lambda: len(medians) > before + 60)
        finally:
            stop.set()
        list(clients)
    assert set(medians) == {10_000}
    assert len(cut_short) <= 1  # No proxy can repeat an answer whose headers it has passed on.
    httpx2.get(f"{url}/stats/v1/datasets/{identifier}")
    assert identifier not in (folder / "access.log").read_text()
