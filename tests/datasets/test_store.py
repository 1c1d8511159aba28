"""A dataset's life: stored, described, cached by clients, deleted, expired."""

import re
import stat
import time
from datetime import datetime

import pytest

from ogive.datasets.store import Store, current_store
from ogive.problems import RequestError
from tests.service import client, post, refusal, store


def folders(store_folder):
    return [each for each in store_folder.iterdir() if each.is_dir()]


def skip_ahead(monkeypatch, seconds):
    now = time.time()
    monkeypatch.setattr(time, "time", lambda: now + seconds)


def test_storing_gives_an_unguessable_id_the_columns_and_an_expiry_a_day_ahead():
    created = post("datasets", {"town": ["Oslo", "Lima"], "price": [1, 2]})
    info = created.json()
    assert created.status_code == 201
    assert re.fullmatch("[0-9a-f]{32}", info["id"])
    assert [(each["name"], each["kind"]) for each in info["columns"]] == [
        ("town", "text"),
        ("price", "number"),
    ]
    lifetime = datetime.fromisoformat(info["expires_at"]).timestamp() - time.time()
    assert lifetime == pytest.approx(24 * 3600, abs=30)
    assert client.get(created.headers["location"]).json() == info


def test_there_is_no_listing():
    assert client.get("/v1/datasets").status_code == 405
    assert client.get("/v1/datasets/").status_code == 404


def test_the_directory_is_private_and_does_not_hold_the_id(store_folder):
    identifier = store([1, 2])
    assert stat.S_IMODE(store_folder.stat().st_mode) == 0o700
    for path in store_folder.rglob("*"):
        assert identifier not in path.name
        assert path.is_dir() or identifier.encode() not in path.read_bytes()


@pytest.mark.parametrize("identifier", ["0" * 32, "../datasets", "lock", "a\0b", "é" * 5000])
def test_an_unknown_id_is_a_404_whatever_it_spells(identifier):
    store([1])
    assert "no such dataset" in refusal("describe", status=404, dataset=identifier)


def test_another_worker_sees_a_dataset_and_its_deletion_despite_its_cache(store_folder):
    identifier, other = store([1, 2]), Store(store_folder, 2**24)
    assert other.table(identifier, b"").columns[0].numbers.values.tolist() == [1, 2]
    assert client.delete(f"/v1/datasets/{identifier}").status_code == 204
    with pytest.raises(RequestError, match="no such dataset"):
        other.table(identifier, b"")
    other.sweep()
    assert (other.cache.size, folders(store_folder)) == (0, [])
    assert client.delete(f"/v1/datasets/{identifier}").status_code == 404


def test_an_expired_dataset_is_gone_at_once_and_swept_later(store_folder, monkeypatch):
    identifier = store([1, 2])
    assert post("describe", dataset=identifier).is_success
    skip_ahead(monkeypatch, 24 * 3600 + 1)
    assert post("describe", dataset=identifier).status_code == 404
    current_store().sweep()
    assert folders(store_folder) == []


def test_a_sweep_removes_abandoned_writes_and_nothing_else(store_folder):
    identifier = store([1, 2])
    (store_folder / f"{'a' * 64}.incoming").mkdir()
    (store_folder / "holiday photos").mkdir()
    current_store().sweep()
    assert not list(store_folder.glob("*.incoming"))
    assert (store_folder / "holiday photos").exists()
    assert post("describe", dataset=identifier).is_success


def test_a_dataset_of_another_format_version_is_neither_read_nor_removed(store_folder):
    identifier = store([1, 2])
    manifest = folders(store_folder)[0] / "manifest.json"
    manifest.write_text(f'{{"version": 3, "expires": {time.time() + 60}}}')
    assert post("describe", dataset=identifier).status_code == 404
    Store(store_folder, 0).sweep()
    assert manifest.exists()


@pytest.mark.parametrize("limit", [{"max_stored_bytes": 20_000}, {"max_datasets": 2}], ids=str)
def test_a_full_store_refuses_and_evicts_nothing_until_room_is_made(configure, store_folder, limit):
    configure(**limit)
    values = list(range(1000))
    kept = [store(values), store(values)]
    assert f"OGIVE_{next(iter(limit)).upper()}" in refusal("datasets", values, 507)
    assert len(folders(store_folder)) == 2
    assert all(post("describe", dataset=each).is_success for each in kept)
    client.delete(f"/v1/datasets/{kept[0]}")
    assert post("datasets", values).status_code == 201


def test_text_counts_towards_the_quota(configure, store_folder):
    configure(max_stored_bytes=2000)
    assert post("datasets", [f"{7**i}x" for i in range(100)]).status_code == 507
    assert folders(store_folder) == []


def test_expired_datasets_make_room(configure, monkeypatch):
    configure(max_datasets=1)
    store([1])
    skip_ahead(monkeypatch, 24 * 3600 + 1)
    assert post("datasets", [2]).status_code == 201


def test_get_answers_as_post_does_with_a_private_etag_that_follows_the_request():
    identifier = store([1, 2, 4])
    first = client.get(f"/v1/histogram?dataset={identifier}&bins=2")
    assert first.content == post("histogram", dataset=identifier, bins=2).content
    assert first.headers["cache-control"] == "private, no-cache"
    assert "Accept" in first.headers["vary"].split(", ")
    others = [
        f"/v1/histogram?dataset={identifier}&bins=3",
        f"/v1/histogram?dataset={store([1, 2, 4])}&bins=2",
        f"/v1/ecdf?dataset={identifier}",
        f"/v1/kde?dataset={identifier}",
    ]
    assert len({first.headers["etag"], *(client.get(url).headers["etag"] for url in others)}) == 5


def test_a_known_etag_gets_a_304_only_while_the_dataset_lives():
    identifier = store([1, 2, 4])
    url = f"/v1/describe?dataset={identifier}"
    known = {"if-none-match": client.get(url).headers["etag"]}
    again = client.get(url, headers=known)
    assert (again.status_code, again.content) == (304, b"")
    client.delete(f"/v1/datasets/{identifier}")
    assert client.get(url, headers=known).status_code == 404
