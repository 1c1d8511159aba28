import pytest
from hypothesis import settings as hypothesis_settings

from tests.service import running_server, settings

hypothesis_settings.register_profile(
    "seeded", derandomize=True, deadline=None, max_examples=60, database=None
)
hypothesis_settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def _scratch_data_directory(tmp_path_factory):
    """No test, in this process or a child, touches the data directory of whoever runs it."""
    directory = tmp_path_factory.mktemp("data")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("OGIVE_DATA_DIR", str(directory))
        patch.setattr(settings, "data_dir", directory)
        yield


@pytest.fixture(scope="session")
def server():
    """The URL of a real `ogive serve` process with default settings."""
    with running_server() as process:
        yield process.url


@pytest.fixture
def configure(monkeypatch):
    """Changes settings of the in-process service for one test."""

    def change(**values):
        for name, value in values.items():
            monkeypatch.setattr(settings, name, value)

    return change
