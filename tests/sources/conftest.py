"""Tests run on the embedded engine, and also on those that TEST_ENGINES lists."""

import os
from contextlib import ExitStack
from functools import cache

import pytest

from tests.sources import loading, servers

pytest.register_assert_rewrite("tests.sources.asking")

ENGINES = os.environ.get("TEST_ENGINES", "parquet").split(",")
os.environ["AWS_EC2_METADATA_DISABLED"] = "true"


@pytest.fixture(scope="session")
def start(tmp_path_factory):
    """Gives an engine's port, or the embedded one's folder, starting it on first use."""
    with ExitStack() as running:

        @cache
        def started(engine):
            if engine not in ENGINES:
                pytest.skip(f"`make test-sources` runs this on {engine}")
            folder = tmp_path_factory.mktemp(engine)
            return (
                folder
                if engine == "parquet"
                else running.enter_context(getattr(servers, engine)(folder))
            )

        yield started


@pytest.fixture(scope="session", params=ENGINES)
def engine(request):
    return request.param


@pytest.fixture(scope="session")
def load(engine, start):
    """Makes a table on the engine under test, and gives its location."""
    return lambda table, frame: getattr(loading, engine)(start(engine), table, frame)
