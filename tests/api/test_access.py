"""API keys and CORS."""

import pytest
from pydantic import SecretStr

from ogive.api.routes import ROUTES
from ogive.statistics.describe import Describe
from tests.service import client

ANN, BOB = {"authorization": "Bearer ann-key"}, {"authorization": "bearer bob-key"}


@pytest.fixture
def keys(configure):
    configure(api_keys=[SecretStr("ann-key"), SecretStr("bob-key")])


def test_with_keys_every_route_but_health_needs_one(keys):
    for path, handlers in ROUTES.items():
        for method in handlers:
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


def allowed(origin, method="GET", path="/healthz", **request):
    response = client.request(method, path, headers={"origin": origin}, **request)
    assert "Origin" in response.headers["vary"]
    return response.headers.get("access-control-allow-origin") == origin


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
def test_other_origins_are_allowed_only_by_the_setting(configure, origin):
    assert not allowed(origin)
    configure(cors_origins=["https://example.com"])
    assert allowed(origin) == (origin == "https://example.com")
    configure(cors_origins=["*"])
    assert allowed(origin)


def test_errors_carry_cors_headers_too(monkeypatch):
    monkeypatch.setattr(Describe, "compute", lambda *_: [][0])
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
