"""Each default limit refuses by name, on a server whose memory and time are capped."""

import gzip

import httpx2
import numpy as np
import orjson
import psutil
import pytest

from tests.service import running_server

pytestmark = pytest.mark.skipif(not psutil.LINUX, reason="It caps another process")

MIB = 2**20
ROWS = np.arange(20_000)


def request(**members):
    return orjson.dumps(members, option=orjson.OPT_SERIALIZE_NUMPY)


def model(rows, levels):
    every = np.arange(rows)
    return request(data={"x": every % levels, "y": every % 7}, categorical="x")


PAST = {
    "BODY_BYTES": lambda: ("describe", gzip.compress(b"1\n" * (8 * MIB)) * 64),
    "VALUES": lambda: ("describe", b"[" + b"1," * 25_000_000 + b"1]"),
    "COLUMNS": lambda: ("describe", request(data={f"c{i}": [1] for i in range(5001)})),
    "GROUPS": lambda: ("kde", request(data={"x": ROWS, "g": ROWS}, by="g")),
    "BINS": lambda: ("histogram", request(data=[1, 2], bins=10**12)),
    "RESPONSE_POINTS": lambda: (
        "histogram",
        request(data={"x": ROWS, "g": ROWS % 9000}, by="g", bins=100_000),
    ),
    "MODEL_TERMS": lambda: ("regression", model(20_000, 10_000)),
    "MODEL_CELLS": lambda: ("regression", model(400_000, 400)),
    "BOOTSTRAP_VALUES": lambda: ("fit", request(data=ROWS + 1, family="gamma", bootstrap=9999)),
    "JSON_DEPTH": lambda: ("describe", b'{"data":' + b"[" * 100_000 + b"]" * 100_000 + b"}"),
}


@pytest.fixture(scope="module")
def capped():
    with running_server() as process:
        server = psutil.Process(process.pid)
        cap = server.memory_info().data + 1536 * MIB
        server.rlimit(psutil.RLIMIT_DATA, (cap, cap))
        server.rlimit(psutil.RLIMIT_CPU, (60, 60))
        yield process.url


@pytest.mark.parametrize("limit", PAST)
def test_past_a_limit_the_refusal_names_it(capped, limit):
    statistic, body = PAST[limit]()
    response = httpx2.post(f"{capped}/v1/{statistic}", content=body, timeout=30)
    assert response.status_code == (413 if limit == "BODY_BYTES" else 422)
    assert f"OGIVE_MAX_{limit}" in response.json()["detail"]
