"""Each key has its own quota, and a share lets anyone query."""

import pytest
from pydantic import SecretStr

from ogive.datasets.store import current_store
from tests.service import client

ANN, BOB = {"authorization": "Bearer ann-key"}, {"authorization": "Bearer bob-key"}


@pytest.fixture(autouse=True)
def _keys(configure):
    configure(api_keys=[SecretStr("ann-key"), SecretStr("bob-key")])


def stored(key, values=(1, 2, 6)):
    return client.post("/v1/datasets", json=list(values), headers=key)


def shared():
    address = stored(ANN).headers["location"]
    return address, client.post(f"{address}/shares", headers=ANN).json()["id"]


def status(share):
    return client.get(f"/v1/describe?dataset={share}").status_code


@pytest.mark.parametrize(
    "limit",
    [{"max_stored_bytes": 40_000}, {"max_datasets": 4}, {"max_stored_bytes_per_key": 20_000}],
    ids=str,
)
def test_a_key_that_fills_its_quota_leaves_room_for_the_others(configure, limit):
    configure(**limit)
    answers = [stored(ANN, range(1000)) for _ in range(3)]
    assert [each.status_code for each in answers] == [201, 201, 507]
    assert "_PER_KEY" in answers[-1].text
    assert stored(BOB, range(1000)).status_code == 201


def test_a_share_needs_no_key_and_sees_appends():
    address, share = shared()
    client.post(f"{address}/rows", json=[7], headers=ANN)
    assert client.get(f"/v1/describe?dataset={share}").json()["series"][0]["mean"] == 4
    assert client.post("/v1/ecdf", json={"dataset": share}, headers=BOB).is_success
    assert status("share-" + "0" * 32) == 404


@pytest.mark.parametrize("key", [ANN, BOB, {}])
def test_a_share_can_only_query(key):
    address, share = shared()
    for method, path in [("GET", ""), ("DELETE", ""), ("POST", "/rows"), ("POST", "/shares")]:
        answer = client.request(method, f"/v1/datasets/{share}{path}", json=[1], headers=key)
        assert answer.status_code == (404 if key else 401)
    assert client.post("/v1/datasets", json={"dataset": share}, headers=key).is_client_error
    assert address.rpartition("/")[2] not in client.get(f"/v1/inspect?dataset={share}").text


def test_only_the_owner_shares_appends_and_revokes():
    address, share = shared()
    other = client.post(f"{address}/shares", headers=ANN).json()["id"]
    for method, path in [("POST", "rows"), ("POST", "shares"), ("DELETE", f"shares/{share}")]:
        assert client.request(method, f"{address}/{path}", json=[1], headers=BOB).status_code == 404
    bobs = stored(BOB).headers["location"]
    assert client.delete(f"{bobs}/shares/{share}", headers=BOB).status_code == 404
    assert client.delete(f"{address}/shares/{share}", headers=ANN).status_code == 204
    assert (status(share), status(other)) == (404, 200)
    assert client.delete(f"{address}/shares", headers=ANN).status_code == 204
    assert status(other) == 404


def test_a_share_dies_with_its_dataset(store_folder):
    address, share = shared()
    client.delete(address, headers=ANN)
    assert status(share) == 404
    current_store().sweep()
    assert [path.name for path in store_folder.iterdir() if path.name != "lock"] == []
