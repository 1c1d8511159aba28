"""Calling the service from a test, in this process or as a real server."""

import os
import socket
import subprocess
import sys
import time
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

import httpx2
import orjson
from fastapi.testclient import TestClient
from jsonschema_rs import Draft202012Validator

from ogive.api import create_app
from ogive.settings import current_settings

ROOT = Path(__file__).parent.parent
settings = current_settings()
"""Those of `app`, and of any function that a test calls directly."""
app = create_app(settings)
client = TestClient(app)


def post(statistic, data=None, **options):
    """Sends `data` as the raw body if it is bytes, and otherwise in a request object."""
    if isinstance(data, bytes):
        return client.post(f"/v1/{statistic}", content=data, params=options)
    request = options if data is None else {"data": data, **options}
    return client.post(
        f"/v1/{statistic}", content=orjson.dumps(request, option=orjson.OPT_SERIALIZE_NUMPY)
    )


def ask(statistic, data=None, **options):
    """The answer, which must be a success that obeys the OpenAPI document."""
    response = post(statistic, data, **options)
    assert response.status_code == 200, response.text
    answer = response.json()
    answer_validator(statistic).validate(answer)
    return answer


def series(statistic, data=None, **options):
    """The answer's only series."""
    (only,) = ask(statistic, data, **options)["series"]
    return only


def refusal(statistic, data=None, status=422, **options):
    """The `detail` of the problem that the request must meet."""
    response = post(statistic, data, **options)
    assert response.status_code == status, response.text
    assert response.headers["content-type"] == "application/problem+json"
    return response.json()["detail"]


def store(data, **options):
    """The id of a new dataset."""
    response = post("datasets", data, **options)
    assert response.status_code == 201, response.text
    return response.json()["id"]


def warning_codes(answer):
    return {warning["code"] for warning in answer["warnings"]}


@cache
def answer_validator(statistic):
    spec = app.openapi()
    success = spec["paths"][f"/v1/{statistic}"]["post"]["responses"]["200"]
    schema = success["content"]["application/json"]["schema"]
    return Draft202012Validator(schema | {"components": spec["components"]})


def free_port():
    with socket.socket() as listener:
        listener.bind(("127.0.0.1", 0))
        return listener.getsockname()[1]


@contextmanager
def running_server(*arguments, log=subprocess.DEVNULL, **settings):
    """A real `ogive serve` process, with its address as `url`. Settings are given in lower case."""
    port = free_port()
    environment = os.environ | {f"OGIVE_{name.upper()}": str(v) for name, v in settings.items()}
    environment["PYTHONPATH"] = str(ROOT / "app")
    command = [sys.executable, "-m", "ogive", "serve", "--port", str(port), *arguments]
    with subprocess.Popen(command, env=environment, stdout=log, stderr=log) as process:
        process.url = f"http://127.0.0.1:{port}"
        try:
            _wait_until_healthy(process)
            yield process
        finally:
            process.terminate()


def _wait_until_healthy(process):
    deadline = time.monotonic() + 60
    while time.monotonic() < deadline and process.poll() is None:
        with suppress(httpx2.TransportError):
            if httpx2.get(f"{process.url}/healthz").is_success:
                return
        time.sleep(0.05)
    raise RuntimeError("The server did not start.")
