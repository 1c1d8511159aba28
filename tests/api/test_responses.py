"""What every answer has in common: headers, errors, compression, logs and metrics."""

import re

import numpy as np
import orjson
import pytest

from ogive.server.logs import JsonFormatter
from ogive.statistics.describe import Describe
from tests.service import client, post, store


def test_health():
    assert client.get("/healthz").json() == {"status": "ok"}
    assert client.head("/healthz").is_success


@pytest.mark.parametrize(
    ("method", "path", "status", "allow"),
    [
        ("GET", "/v1/nothing", 404, None),
        ("GET", "/docs/assets/nothing", 404, None),
        ("PUT", "/v1/describe", 405, "GET, POST"),
        ("POST", "/docs", 405, "GET"),
    ],
)
def test_a_wrong_path_or_method_is_a_problem(method, path, status, allow):
    response = client.request(method, path)
    assert (response.json()["status"], response.headers.get("allow")) == (status, allow)
    assert response.headers["content-type"] == "application/problem+json"
    assert response.headers["x-content-type-options"] == "nosniff"


def test_a_mistyped_statistic_gets_the_nearest_path():
    assert "'/v1/histogram'" in client.post("/v1/histgram").json()["detail"]


def test_an_answer_times_its_stages():
    timing = post("describe", [1, 2]).headers["server-timing"]
    assert re.fullmatch(r"read;dur=[\d.]+, compute;dur=[\d.]+, render;dur=[\d.]+", timing)


def test_a_request_id_is_kept_if_it_is_plain_and_otherwise_made():
    def given(text):
        return client.get("/healthz", headers={"x-request-id": text}).headers["x-request-id"]

    assert given("proxy-17") == "proxy-17"
    assert re.fullmatch("[0-9a-f]+", given('"}{<script>'))
    assert given("") != given("")


def test_an_svg_may_run_no_script():
    policy = post("histogram", [1, 2], format="svg").headers["content-security-policy"]
    assert policy.startswith("default-src 'none'")
    assert "script" not in policy


@pytest.mark.parametrize(
    ("accepted", "count", "encoding"),
    [
        ("gzip, br", 5000, "gzip"),
        ("br, gzip;q=0.5", 50_000, "gzip"),
        ("gzip;q=0", 5000, None),
        ("identity", 5000, None),
        ("gzip", 5, None),
    ],
)
def test_large_answers_are_compressed_for_clients_that_accept_it(accepted, count, encoding):
    request = {"data": np.sqrt(np.arange(count)).tolist(), "max_points": count}
    response = client.post("/v1/ecdf", json=request, headers={"accept-encoding": accepted})
    assert response.headers.get("content-encoding") == encoding
    assert response.json()["series"][0]["points"]["x"] == request["data"]
    assert (int(response.headers["content-length"]) < len(response.content)) == bool(encoding)


@pytest.mark.parametrize(
    ("accept", "expected"),
    [
        ("text/*", "text/csv"),
        ("image/png;q=0, image/*", "image/svg+xml"),
        ("application/json;q=0.1, */*;q=0.05, text/csv; charset=utf-8; q=0.2", "text/csv"),
        ("*/*, text/csv", "text/csv"),
        ("image/gif, *; q=.2, */*; q=.2", "application/json"),
        ("application/xml", "application/json"),
        ("*/*;q=0", "application/problem+json"),
    ],
)
def test_accept_gives_each_type_the_quality_of_its_narrowest_range(accept, expected):
    response = client.post("/v1/ecdf", json=[1, 2], headers={"accept": accept})
    assert response.headers["content-type"].partition(";")[0] == expected


def test_an_unknown_content_coding_gets_a_415_that_names_gzip():
    response = client.post("/v1/ecdf", json=[1], headers={"content-encoding": "br"})
    assert (response.status_code, response.headers["accept-encoding"]) == (415, "gzip")


def test_an_unused_input_of_a_form_is_no_file():
    for form in {"file": ("", b""), "data": (None, b"[1, 3]")}, {"file": b"1\n3", "data": b""}:
        assert client.post("/v1/describe", files=form).json()["series"][0]["mean"] == 2


def test_a_condition_is_tested_only_on_a_request_that_would_succeed():
    path, anything = f"/v1/describe?dataset={store([1, 2])}", {"if-none-match": "*"}
    assert client.get(path, headers=anything).status_code == 304
    assert client.get(f"{path}&x=absent", headers=anything).status_code == 422


def test_logs_and_metrics_name_the_route_but_no_data_or_id(capsys):
    identifier = store({"salary": [987654321]})
    client.get(f"/v1/describe?dataset={identifier}&x=salary")
    client.get(f"/v2/{identifier}")
    last = client.get(f"/v1/datasets/{identifier}")
    log = capsys.readouterr().err
    line = orjson.loads(log.splitlines()[-1])
    assert line["request_id"] == last.headers["x-request-id"]
    assert (line["route"], line["status"]) == ("/v1/datasets/{id}", 200)
    assert not re.search(f"{identifier}|salary|987654321", log + client.get("/metrics").text)


def test_a_500_and_its_log_say_where_but_quote_nothing(monkeypatch, caplog):
    monkeypatch.setattr(
        Describe, "report", lambda _, table: {}[str(table.columns[0].numbers.values)]
    )
    response = post("describe", [4242.5])
    line = JsonFormatter().format(caplog.records[-1])
    assert response.json()["type"] == "urn:ogive:problem:internal-error"
    assert orjson.loads(line)["request_id"] == response.headers["x-request-id"]
    assert "KeyError" in line
    assert "scheduler.py" in line
    assert "4242.5" not in response.text + line
