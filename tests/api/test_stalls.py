"""Clients that stall, hang up or send too much, against a real server with tight limits."""

import select
import socket
import time
from contextlib import ExitStack
from http.client import IncompleteRead

import httpx2
import pytest

from tests.api.wire import answer_on, begin_post, connect, eventually
from tests.service import running_server

MIB = 2**20


@pytest.fixture(scope="module")
def url():
    limits = {"max_body_bytes": 4 * MIB, "queue_bytes": 4 * MIB}
    with running_server(max_stall_seconds=1.5, max_body_seconds=2, **limits) as process:
        yield process.url


def post_ones(url, size):
    return httpx2.post(f"{url}/v1/describe", content=b"[" + b"1," * (size // 2) + b"1]")


def test_a_body_declared_too_large_is_refused_before_it_is_sent(url):
    with begin_post(url, 10**12) as link:
        status, text = answer_on(link)
    assert status == 413
    assert "OGIVE_MAX_BODY_BYTES" in text


def test_a_chunked_body_is_refused_as_it_passes_the_limit(url):
    with begin_post(url, None, (b"100000\r\n" + b"1" * MIB + b"\r\n") * 5) as link:
        assert answer_on(link)[0] == 413


def test_a_chunked_body_within_the_limit_is_read_whole(url):
    chunks = iter([b"[", *[b"1," * 100_000] * 5, b"1]"])
    assert httpx2.post(f"{url}/v1/describe", content=chunks).json()["series"][0]["n"] == 500_001


def test_a_client_that_stalls_at_any_point_is_cut_off(url):
    with (
        connect(url) as silent,
        connect(url) as half_headers,
        begin_post(url, 100) as no_body,
        begin_post(url, 100, b"[1,") as half_body,
        begin_post(url, 1000) as trickling,
    ):
        half_headers.sendall(b"POST /v1/describe HTTP/1.1\r\nhost")
        while not select.select([trickling], [], [], 0.3)[0]:
            trickling.sendall(b" ")
        for link in no_body, half_body, trickling:
            status, text = answer_on(link)
            assert status == 408
            assert "OGIVE_MAX_BODY_SECONDS" in text
        assert silent.recv(1) == half_headers.recv(1) == b""


def test_a_whole_request_does_not_vouch_for_the_one_that_stalls_behind_it(url):
    second = b"POST /v1/describe HTTP/1.1\r\nhost: ogive\r\ncontent-length: 100\r\n\r\n[1,"
    with begin_post(url, 5, b"[1,2]" + second) as link:
        assert [answer_on(link)[0], answer_on(link)[0]] == [200, 408]


def test_a_client_that_never_reads_its_answer_is_cut_off(url):
    body = b'{"data": {"a": [0, 1], "b": [0, 1], "c": [0, 1], "d": [0, 1]}, "bins": 100000}'
    with begin_post(url, len(body), body, "/v1/histogram") as link:
        link.recv(1, socket.MSG_PEEK)
        time.sleep(3.5)
        with pytest.raises((IncompleteRead, ConnectionError)):
            answer_on(link)


def test_an_endless_url_or_header_is_refused_as_a_problem(url):
    for start, size in (b"GET /?", 70_000), (b"GET / HTTP/1.1\r\nlong: ", MIB // 2):
        with connect(url) as link:
            link.sendall(start + b"a" * size + (b" HTTP/1.1\r\n\r\n" if size == 70_000 else b""))
            status, text = answer_on(link)
        assert status == 400
        assert "urn:ogive:problem:" in text


@pytest.mark.parametrize(
    ("framing", "body"),
    [(b"content-length: 5", b"[1,3]"), (b"transfer-encoding: chunked", b"5\r\n[1,3]\r\n0\r\n\r\n")],
)
def test_an_offer_to_upgrade_is_ignored_and_the_body_is_read(url, framing, body):
    head = (
        b"POST /v1/describe HTTP/1.1\r\nhost: localhost\r\nconnection: Upgrade, HTTP2-Settings\r\n"
        b"upgrade: h2c\r\nhttp2-settings: AAMAAABk\r\n%b\r\n\r\n" % framing
    )
    with connect(url) as link:
        for pieces in [head + body], [head, body], [head[:70], head[70:] + body[:2], body[2:]]:
            for piece in pieces:
                link.sendall(piece)
                time.sleep(0.01)
            status, text = answer_on(link)
            assert (status, '"mean":2.0' in text) == (200, True)


def test_uploads_that_declare_much_and_send_nothing_hold_nothing(url):
    with ExitStack() as stack:
        for _ in range(100):
            stack.enter_context(begin_post(url, 4 * MIB, b"[1,"))
        assert post_ones(url, 3 * MIB).status_code == 200


def test_a_full_worker_sheds_large_requests_serves_small_ones_and_evicts_a_stalled_upload(url):
    with begin_post(url, 4 * MIB, b" " * (4 * MIB - 1)) as stalled:
        time.sleep(0.3)
        refused = post_ones(url, MIB)
        assert (refused.status_code, refused.headers["retry-after"]) == (503, "1")
        assert post_ones(url, 1000).status_code == 200
        eventually(lambda: post_ones(url, MIB).status_code == 200)
        assert answer_on(stalled)[0] == 503


def test_a_client_that_hangs_up_frees_its_memory_and_is_no_error(url):
    begin_post(url, 4 * MIB, b" " * (4 * MIB - 1)).close()
    eventually(lambda: 'status="499"' in httpx2.get(f"{url}/metrics").text)
    assert post_ones(url, 3 * MIB).status_code == 200
    assert 'status="500"' not in httpx2.get(f"{url}/metrics").text
