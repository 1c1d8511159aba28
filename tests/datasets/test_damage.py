"""Damage on disk is found and named, and never gives a wrong answer."""

import numpy as np
import pytest

from tests.service import client, post, refusal, store


def truncated(content):
    return content[: len(content) // 2]


def zeroed(content):
    start = len(content) // 4
    return (content[:start] + bytes(8192) + content[start + 8192 :])[: len(content)]


def one_digit_changed(content):
    at = content.rindex(b"0")
    return content[:at] + b"1" + content[at + 1 :]


@pytest.mark.parametrize(
    ("name", "rows"), [("manifest.json", 5), ("*.segment", 5_000), ("*.segment", 140_000)]
)
@pytest.mark.parametrize("damage", [truncated, zeroed, one_digit_changed])
def test_a_damaged_file_is_named_and_its_dataset_can_be_deleted(store_folder, rows, name, damage):
    identifier = store(np.random.default_rng(1).normal(size=rows))
    (file,) = store_folder.glob(f"*/{name}")
    file.write_bytes(damage(file.read_bytes()))
    other = store([1])  # Storing sweeps the directory.
    assert file.name in refusal("describe", status=410, dataset=identifier)
    assert client.delete(f"/v1/datasets/{identifier}").status_code == 204
    assert not file.parent.exists()
    assert post("describe", dataset=other).is_success


def test_a_file_that_shrinks_while_in_use_spoils_only_what_was_not_yet_read(store_folder):
    x, y = np.random.default_rng(1).normal(size=(2, 100_000))
    identifier = store({"x": x, "y": y})
    first = post("describe", dataset=identifier, x="x").content
    (file,) = store_folder.glob("*/*.segment")
    file.write_bytes(b"")
    assert post("describe", dataset=identifier, x="x").content == first
    assert post("describe", dataset=identifier, x="y").status_code == 410
