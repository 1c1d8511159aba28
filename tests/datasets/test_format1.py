"""Format version 1 opens whole. Ogive 0.1.0 wrote the store in format1/, and answers.json."""

import errno
import json
import shutil
from pathlib import Path

import pytest

from ogive.datasets import disk
from tests.service import ask, client, refusal, series

WRITTEN = Path(__file__).with_name("format1")
ANSWERS = json.loads((WRITTEN / "answers.json").read_text())
CSV = ANSWERS["csv"]["info"]["id"]


@pytest.fixture(autouse=True)
def _old_store(store_folder):
    shutil.copytree(WRITTEN / "datasets", store_folder)


def assert_holds(found, expected):
    """Later releases may add fields."""
    if isinstance(expected, dict):
        for name, value in expected.items():
            assert_holds(found[name], value)
    elif isinstance(expected, list):
        for pair in zip(found, expected, strict=True):
            assert_holds(*pair)
    else:
        assert found == expected


@pytest.mark.parametrize("name", ANSWERS)
def test_it_answers_as_it_did_before_and_after_conversion(store_folder, name):
    info, columns = ANSWERS[name].values()
    for _ in range(2):
        assert_holds(client.get(f"/v1/datasets/{info['id']}").json(), info)
        assert_holds(ask("inspect", dataset=info["id"])["columns"], columns)
    (converted,) = store_folder.glob("*/*.segment")
    assert not list(converted.parent.glob("*.arrow"))


def test_its_labels_and_types_survive_and_it_can_grow():
    rows = b"zip,price,at,local\n007,4,2024-01-31T13:00:00Z,2024-01-31 13:00:00\n"
    assert client.post(f"/v1/datasets/{CSV}/rows", content=rows).json()["version"] == 2
    found = ask("describe", dataset=CSV, x="price", by="zip")["series"]
    assert {each["group"]["zip"]: each["sum"] for each in found} == {"007": 5.5, "7": 2, "12": 1e3}


def test_it_opens_on_a_full_disk_and_is_left_as_it_was(store_folder, monkeypatch):
    def fail(*_):
        raise OSError(errno.ENOSPC, "")

    before = set(store_folder.glob("*/*"))
    monkeypatch.setattr(disk, "write_synced", fail)
    assert series("describe", dataset=CSV, x="price")["sum"] == 1003.5
    assert set(store_folder.glob("*/*")) == before


def test_a_truncated_file_is_named_and_deletable(store_folder):
    for file in store_folder.glob("*/numbers.arrow"):
        file.write_bytes(file.read_bytes()[:200])
    assert "numbers.arrow" in refusal("describe", status=410, dataset=CSV)
    assert client.delete(f"/v1/datasets/{CSV}").status_code == 204
