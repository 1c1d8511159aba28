"""A client made by openapi-python-client, as the docs make it, calls a real server."""

import sys
from importlib import import_module

import pytest

from tests.clients.recipes import HOMES, recipe, run
from tests.service import ROOT, app, ask, series

OPERATIONS = [each for methods in app.openapi()["paths"].values() for each in methods.values()]
STATISTICS = [each for each in OPERATIONS if each["tags"] == ["statistics"]]


def generated(name):
    return import_module(f"ogive_client.{name}")


@pytest.fixture(scope="module")
def folder(server, tmp_path_factory):
    folder = tmp_path_factory.mktemp("python-client")
    run(recipe("openapi-python-client generate", server).strip() + " --fail-on-warning", folder)
    sys.path.insert(0, str(folder))
    yield folder
    sys.path.remove(str(folder))


@pytest.fixture(scope="module")
def client(folder, server):
    with generated("client").Client(server) as client:
        yield client


def test_no_route_is_skipped(folder):
    functions = {path.stem for path in folder.glob("ogive_client/api/*/[!_]*.py")}
    assert functions == {each["operationId"] for each in OPERATIONS}


@pytest.mark.parametrize("operation", STATISTICS, ids=lambda each: each["operationId"])
def test_each_example_passes_through_the_typed_models_unchanged(client, operation):
    name, body = operation["operationId"], operation["requestBody"]["content"]["application/json"]
    models = {title.lower(): model for title, model in vars(generated("models")).items()}
    request = models[f"{name}request"]
    answer = generated(f"api.statistics.{name}").sync(
        client=client, body=request.from_dict(body["example"])
    )
    assert answer.to_dict() == ask(name, **body["example"])


def test_values_columns_and_records_are_each_sent_from_their_own_type(client):
    models = generated("models")
    for data in [
        [1, None, 3],
        models.DataType1.from_dict({"x": [1, None, 3]}),
        [models.Record.from_dict({"x": value}) for value in (1, None, 3)],
    ]:
        request = models.DescribeRequest(data=data)
        (only,) = generated("api.statistics.describe").sync(client=client, body=request).series
        assert (only.mean, only.missing) == (2, 1)


def test_a_file_is_uploaded_in_a_form_then_asked_about_and_deleted(client):
    models, kde = generated("models"), generated("api.statistics_by_get.get_kde")
    with HOMES.open("rb") as file:
        form = models.FileForm(generated("types").File(file, "homes.csv"))
        stored = generated("api.datasets.store_dataset").sync(client=client, body=form)
    options = {"x": ["price", "area"], "by": ["neighbourhood"], "at": [90, 500.5], "adjust": 0.5}
    answer = kde.sync(client=client, dataset=stored.id, **options)
    assert answer.to_dict() == ask("kde", HOMES.read_bytes(), **options)
    generated("api.datasets.delete_dataset").sync_detailed(stored.id, client=client)
    problem = kde.sync(client=client, dataset=stored.id)
    assert (type(problem), problem.status) == (models.Problem, 404)


def test_the_recipe_prints_the_median(folder, server):
    (folder / "median.py").write_text(recipe("from ogive_client", server))
    printed = run(f"python '{folder}/median.py'", ROOT)
    assert float(printed) == series("describe", HOMES.read_bytes(), x="price")["median"]
