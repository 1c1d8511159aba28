"""API keys, origins and host names."""

import pytest
from fastapi.testclient import TestClient
from pydantic import SecretStr

from ogive.api import create_app
from ogive.settings import Settings
from ogive.statistics.describe import Describe
from tests.service import app, client

ANN, BOB = {"authorization": "Bearer ann-key"}, {"authorization": "bearer bob-key"}


@pytest.fixture
def keys(configure):
    configure(api_keys=[SecretStr("ann-key"), SecretStr("bob-key")])


def test_with_keys_every_route_but_health_needs_one(keys):
    for path, methods in app.openapi()["paths"].items():
        for method in methods:
            assert client.request(method, path).status_code == (200 if path == "/healthz" else 401)
    assert client.get("/docs").is_success


@pytest.mark.parametrize("header", ["", "Bearer", "Bearer ann", "Bearer ann-key2", "Basic ann-key"])
def test_a_wrong_key_is_refused(keys, header):
    response = client.post("/v1/describe", json=[1], headers={"authorization": header})
    assert (response.status_code, response.headers["www-authenticate"]) == (401, "Bearer")


def test_a_dataset_belongs_to_the_key_that_stored_it(keys):
    identifier = client.post("/v1/datasets", json=[1, 2], headers=ANN).json()["id"]
    uses = [
        ("GET", f"/v1/describe?dataset={identifier}"),
        ("GET", f"/v1/datasets/{identifier}"),
        ("DELETE", f"/v1/datasets/{identifier}"),
    ]
    assert client.request(*uses[0], headers=ANN).is_success  # Now it is cached.
    assert [client.request(*use, headers=BOB).status_code for use in uses] == [404, 404, 404]
    assert [client.request(*use, headers=ANN).status_code for use in uses] == [200, 200, 204]


def allowed(origin, method="GET", path="/healthz", client=client, **request):
    response = client.request(method, path, headers={"origin": origin}, **request)
    assert "Origin" in response.headers["vary"]
    return response.headers.get("access-control-allow-origin") in (origin, "*")


@pytest.mark.parametrize(
    "origin",
    ["http://localhost:5173", "https://localhost", "http://127.0.0.1:80", "http://[::1]:9"],
)
def test_local_origins_are_allowed(origin):
    assert allowed(origin)


@pytest.mark.parametrize(
    "origin",
    ["https://example.com", "http://localhost.example.com", "http://notlocalhost", "null"],
)
def test_other_origins_may_read_and_post_only_by_the_setting(origin):
    for listed, expected in (
        ([], False),
        (["https://example.com"], origin == "https://example.com"),
        (["*"], True),
    ):
        own = TestClient(create_app(Settings(cors_origins=listed)))
        assert allowed(origin, client=own) == expected
        headers = {"origin": origin, "content-type": "text/plain"}
        stored = own.post("/v1/datasets", content=b"x\n1\n", headers=headers)
        assert stored.status_code == (201 if expected else 403)
        assert expected or "OGIVE_CORS_ORIGINS" in stored.text


@pytest.mark.parametrize(
    "headers",
    [
        {"host": "stats.example.com"},
        {"host": "ogive", "x-forwarded-host": "stats.example.com"},
        {"host": "ogive", "sec-fetch-site": "same-origin"},
    ],
)
def test_the_services_own_pages_may_post(headers):
    headers = headers | {"origin": "https://stats.example.com"}
    assert client.post("/v1/describe", json=[1], headers=headers).is_success


def test_a_keyless_server_on_loopback_answers_only_to_names_that_no_site_can_own(configure):
    local = TestClient(app, base_url="http://127.0.0.1:8000", headers=ANN)

    def status(host, client=local):
        return client.post("/v1/describe", json=[1], headers={"host": host}).status_code

    for host in "LocalHost:8000", "a.localhost", "127.0.0.1:80", "[::1]:8000", "ogive-1:8000":
        assert status(host) == 200
    for host in "example.com:8000", "localhost.example.com", "127.0.0.1.example.com":
        assert (status(host), status(host, client)) == (403, 200)
    configure(allowed_hosts=["example.com"])
    assert (status("Example.com:8000"), status("other.example.com")) == (200, 403)
    configure(api_keys=[SecretStr("ann-key")])
    assert status("other.example.com") == 200


@pytest.mark.parametrize("body", [b"[1]", b'{"data": [1], "typo": 1}', b"{", b"1," * 40_000])
def test_without_a_key_a_statistic_says_nothing_of_the_request(keys, body):
    assert client.post("/v1/describe", content=body).status_code == 401
    assert client.post("/v1/describe?dataset=abc", content=body).status_code == 401


def test_errors_carry_cors_headers_too(monkeypatch):
    monkeypatch.setattr(Describe, "report", lambda *_: [][0])
    assert allowed("http://localhost", path="/nowhere")
    assert allowed("http://localhost", "POST", "/v1/describe", content=b"")
    assert allowed("http://localhost", "POST", "/v1/describe", json=[1])


def test_a_preflight_needs_no_key(keys):
    asking = {
        "origin": "http://localhost:3000",
        "access-control-request-method": "DELETE",
        "access-control-request-headers": "authorization",
    }
    granted = client.options("/v1/datasets/any", headers=asking).headers
    assert granted["access-control-allow-origin"] == "http://localhost:3000"
    assert "DELETE" in granted["access-control-allow-methods"]
    assert granted["access-control-allow-headers"] == "authorization"
