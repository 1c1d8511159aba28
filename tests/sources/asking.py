"""Asking the same question of a source and of an upload."""

import io

import orjson
import pytest
from fastapi.testclient import TestClient

from ogive.api import create_app
from ogive.settings import Settings
from tests.service import answer_validator, post, store


def serving(location, **settings):
    """A client of an app whose one source is named `t`."""
    return TestClient(create_app(Settings(source={"t": location}, log_requests=False, **settings)))


def stored(frame):
    file = io.BytesIO()
    frame.write_parquet(file)
    return store(file.getvalue())


def ask_source(client, statistic, **options):
    response = client.post(f"/v1/{statistic}", content=orjson.dumps({"dataset": "t", **options}))
    assert response.status_code == 200, response.text
    answer_validator(statistic).validate(response.json())
    return response.json()


def ask_both(client, dataset, statistic, **options):
    expected = post(statistic, dataset=dataset, **options)
    assert expected.status_code == 200, expected.text
    return ask_source(client, statistic, **options), expected.json()


def assert_close(found, expected, skipped=(), path=""):
    """Equal, but for the order in which sums were taken."""
    if isinstance(expected, dict):
        assert found.keys() == expected.keys(), path
        for name in expected.keys() - {"row", *skipped}:
            assert_close(found[name], expected[name], skipped, f"{path}.{name}")
    elif isinstance(expected, list):
        assert len(found) == len(expected), path
        for place, pair in enumerate(zip(found, expected, strict=True)):
            assert_close(*pair, skipped, f"{path}.{place}")
    elif isinstance(expected, float) and path.endswith(_SUMS):
        assert found == pytest.approx(expected, rel=1e-9, abs=1e-9 * path.endswith(_SHAPE)), path
    elif isinstance(expected, float):
        assert found == pytest.approx(expected, rel=1e-13, abs=0), path
    else:
        assert found == expected, path


_SHAPE = "skewness", "kurtosis"
_SUMS = "sum", "mean", "std", "variance", "sem", "estimate", "p_value", *_SHAPE
