"""The OpenAPI document is current, complete and true."""

import orjson
import pytest
from jsonschema_rs import Draft202012Validator

from ogive.statistics.registry import STATISTICS
from tests.service import ROOT, app, client, post

SPEC = app.openapi()
OPERATIONS = {
    (method.upper(), path): operation
    for path, methods in SPEC["paths"].items()
    for method, operation in methods.items()
}


def validate(schema, value):
    Draft202012Validator(schema | {"components": SPEC["components"]}).validate(value)


def assert_as_documented(route, response):
    responses = OPERATIONS[response.request.method, route]["responses"]
    documented = responses["default" if response.is_error else str(response.status_code)]
    validate(documented["content"][response.headers["content-type"]]["schema"], response.json())


def test_the_published_document_has_not_drifted():
    published = orjson.loads((ROOT / "openapi/openapi.json").read_bytes())
    is_current = published == orjson.loads(orjson.dumps(SPEC))
    assert is_current, "Run `make openapi`."


def test_each_operation_has_its_own_name():
    assert len({each["operationId"] for each in OPERATIONS.values()}) == len(OPERATIONS)


@pytest.mark.parametrize(
    "path", [path for (_, path), each in OPERATIONS.items() if "requestBody" in each]
)
def test_each_example_obeys_its_schema_and_so_does_its_answer(path):
    body = OPERATIONS["POST", path]["requestBody"]["content"]["application/json"]
    validate(body["schema"], body["example"])
    stored = post("datasets", **body["example"]).json()["id"] if "{id}" in path else ""
    response = client.post(path.format(id=stored), json=body["example"])
    assert response.is_success
    assert_as_documented(path, response)


@pytest.mark.parametrize("name", [*STATISTICS, "summary"])
def test_records_obey_a_schema_of_their_own(name):
    content = OPERATIONS["POST", f"/v1/{name}"]["requestBody"]["content"]
    example = content["application/json"]["example"]
    assert_as_documented(f"/v1/{name}", post(name, format="records", **example))


def test_health_datasets_and_problems_obey_it():
    created = post("datasets", [1, 2])
    assert_as_documented("/healthz", client.get("/healthz"))
    assert_as_documented("/v1/datasets/{id}", client.get(created.headers["location"]))
    shared = client.post(f"{created.headers['location']}/shares")
    assert_as_documented("/v1/datasets/{id}/shares", shared)
    assert_as_documented("/v1/kde", client.get(f"/v1/kde?dataset={created.json()['id']}"))
    assert_as_documented("/v1/kde", client.get("/v1/kde?dataset=unknown"))


def test_own_options_come_before_shared_ones():
    names = [each["name"] for each in OPERATIONS["POST", "/v1/histogram"]["parameters"]]
    assert names[0] == "bins"
    assert names.index("x") < names.index("by") < names.index("delimiter")


def test_api_keys_are_declared_as_optional():
    assert SPEC["components"]["securitySchemes"]["ApiKey"]["scheme"] == "bearer"
    assert SPEC["security"] == [{}, {"ApiKey": []}]
