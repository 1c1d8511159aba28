import pytest


@pytest.fixture(autouse=True)
def store_folder(configure, tmp_path):
    """The folder of an empty store."""
    configure(data_dir=tmp_path)
    return tmp_path / "datasets"
