"""Requests made up from the OpenAPI document meet no 500 and no answer outside its schemas.

FUZZ_EXAMPLES sets how many are made for each operation, for a longer search.
"""

import os

import pytest
import schemathesis
from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import (
    content_type_conformance,
    response_schema_conformance,
    status_code_conformance,
)

from tests.service import app, store

SPEC = app.openapi()
API = schemathesis.openapi.from_dict(SPEC)
CHECKS = [
    not_a_server_error,
    status_code_conformance,
    content_type_conformance,
    response_schema_conformance,
]
ROUTES = [(path, method) for path, methods in SPEC["paths"].items() for method in methods]
ON_A_DATASET = [
    path
    for path, method in ROUTES
    if any(each["name"] == "dataset" for each in SPEC["paths"][path][method].get("parameters", ()))
    and method == "get"
]
REQUIRED = {
    "/v1/compare": {"factor": "arm"},
    "/v1/survival": {"x": ["x"], "event": "event"},
    "/v1/roc": {"x": ["x"], "y": "event"},
}
seeded_and_quick = settings(
    max_examples=int(os.environ.get("FUZZ_EXAMPLES", 8)),
    phases=[Phase.generate],
    suppress_health_check=list(HealthCheck),
)


@pytest.mark.parametrize(("path", "method"), ROUTES)
def test_valid_and_invalid_requests(server, path, method):
    operation = API[path][method]

    @seeded_and_quick
    @given(st.one_of([operation.as_strategy(generation_mode=mode) for mode in GenerationMode]))
    def attempt(case):
        case.call_and_validate(base_url=server, checks=CHECKS)

    attempt()


@pytest.mark.parametrize("path", ON_A_DATASET)
def test_each_option_on_real_data(server, path):
    """Made-up column names stop most requests early. These reach the statistics."""
    columns = {"x": [1, 2, 2, 3, 5, 8, 13, 21.5], "y": [2, 1, 4, 3, 9, None, 20, 18]}
    columns |= {"arm": list("abababab"), "event": [1, 0, 1, 1, 0, 1, 1, 0]}
    needed = {"dataset": store(columns)} | REQUIRED.get(path, {})
    operation, answered = API[path]["get"], []

    @seeded_and_quick
    @given(operation.as_strategy())
    def attempt(case):
        for option in [{}, *({name: value} for name, value in case.query.items())]:
            narrowed = operation.Case(query=option | needed)
            answered.append(narrowed.call_and_validate(base_url=server, checks=CHECKS).status_code)

    attempt()
    assert 200 in answered
