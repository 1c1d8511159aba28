"""A dataset that grows answers as one upload of all its rows does."""

import errno
import io
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from pathlib import Path

import numpy as np
import polars as pl
import pytest

from ogive.data.table import Wanted
from ogive.datasets import disk, versions
from ogive.datasets.store import Store
from ogive.readers.files import read_file
from ogive.readers.options import FileOptions
from tests.service import ask, client, post, refusal, series, store


def append(identifier, data, key=None, **options):
    body = {"content": data} if isinstance(data, bytes) else {"json": {"data": data}}
    headers = {"idempotency-key": key} if key else {}
    return client.post(f"/v1/datasets/{identifier}/rows", params=options, headers=headers, **body)


def total(identifier):
    return series("describe", dataset=identifier, x="x")["sum"]


def files(store_folder):
    return {path: path.read_bytes() for path in store_folder.glob("*/*")}


@pytest.mark.parametrize("small_segment", [0, 2**20])
def test_appends_in_any_form_and_column_order_equal_one_upload(monkeypatch, small_segment):
    monkeypatch.setattr(versions, "SMALL_SEGMENT_BYTES", small_segment)
    rng = np.random.default_rng(1)
    whole = pl.DataFrame(
        {
            "town": rng.choice(["Oslo", "Lima", "Pune"], 10_000),
            "code": rng.choice([200, 404], 10_000),
            "x": pl.Series(rng.normal(size=10_000).round(3)).scatter([5, 9_995], None),
        }
    )
    parquet = io.BytesIO()
    whole[5000:9990].select("x", "town", "code").write_parquet(parquet)
    identifier = store(whole[:5000].write_csv().encode())
    append(identifier, parquet.getvalue())
    append(identifier, whole[9990:9999].to_dicts())
    info = append(identifier, whole[9999:].write_csv().encode()).json()
    assert (info["version"], info["source"]["rows"]) == (4, 10_000)
    assert client.get(f"/v1/datasets/{identifier}").json() == info
    for statistic, options in [("describe", {"by": ["town", "code"]}), ("boxplot", {})]:
        expected = ask(statistic, whole.write_csv().encode(), x="x", **options)["series"]
        assert ask(statistic, dataset=identifier, x="x", **options)["series"] == expected


@pytest.mark.parametrize(
    ("first", "second", "cause"),
    [
        (b"x\n1\n", b"x\nfast\n", "holds numbers, but the new rows have text"),
        (b"x\n$1\n", b"x\n5%\n", "holds numbers in '$', but the new rows have numbers in '%'"),
        (b"x\n$1\n", b"x\n5\n", "numbers with no unit"),
        (b"x\n2026-01-01 10:00Z\n", b"x\n2026-01-01 11:00\n", "timestamps with no offset"),
        ({"x": ["a"]}, {"x": [1]}, "holds text, but the new rows have numbers"),
        ({"x": [1]}, {"x": [2], "y": [3]}, "has no column 'y'"),
        ({"x": [1]}, {"x": [2], "X": [3]}, "'x' is given twice"),
        ({"x": [1], "y": [2]}, {"x": [2], "y": [3, 4]}, "unequal lengths"),
        (b"x\n2026-01-31\n", b"x\n01/02/2026\n", "date_order"),
    ],
)
def test_a_changed_type_or_unit_is_refused_with_its_cause(store_folder, first, second, cause):
    identifier = store(first)
    before, answer = files(store_folder), append(identifier, second)
    assert (answer.status_code, files(store_folder)) == (422, before)
    assert cause in answer.json()["detail"]


def test_an_absent_column_is_missing_and_an_empty_one_takes_its_first_type():
    identifier = store({"x": [1], "y": [None], "town": ["Oslo"]})
    info = append(identifier, {"y": [5], "town": ["12"]}).json()
    assert [each["kind"] for each in info["columns"]] == ["number", "number", "text"]
    assert [each["code"] for each in info["warnings"]] == ["column_absent"]
    found = ask("describe", dataset=identifier, x=["x", "y"])["series"]
    assert [(each["n"], each["missing"]) for each in found] == [(1, 1), (1, 1)]


def test_appends_inherit_the_codes_for_missing():
    identifier = store(b"x\n1\n-999\n", na="-999")
    append(identifier, b"x\n-999\n2\n")
    assert total(identifier) == 3


def test_a_repeated_idempotency_key_appends_once():
    identifier = store({"x": [1]})
    answers = [append(identifier, {"x": [2]}, key) for key in ("a", "a", "b", "a")]
    assert [each.json()["version"] for each in answers] == [2, 2, 3, 3]
    assert "other rows" in append(identifier, {"x": [3]}, "a").json()["detail"]
    assert total(identifier) == 5


def test_the_etag_follows_the_version():
    identifier = store({"x": [1]})
    url = f"/v1/describe?dataset={identifier}"
    known = {"if-none-match": client.get(url).headers["etag"]}
    append(identifier, {"x": [2]})
    assert client.get(url, headers=known).json()["series"][0]["n"] == 2


def test_a_lifetime_of_the_callers_choice_runs_from_the_last_append(monkeypatch):
    identifier, now = store({"x": [1]}, ttl=100), time.time()
    monkeypatch.setattr(time, "time", lambda: now + 90)
    expiry = datetime.fromisoformat(append(identifier, {"x": [2]}).json()["expires_at"])
    assert expiry.timestamp() == pytest.approx(now + 190, abs=1)
    monkeypatch.setattr(time, "time", lambda: now + 180)
    assert total(identifier) == 3
    monkeypatch.setattr(time, "time", lambda: now + 191)
    assert append(identifier, {"x": [2]}).status_code == 404
    assert "OGIVE_MAX_DATASET_TTL_SECONDS" in refusal("datasets", [1], ttl=1e9)


def test_workers_that_append_at_once_lose_nothing_and_readers_see_whole_versions(store_folder):
    identifier = store({"x": [0, 0], "y": [0, 0]})
    rows = read_file(b"x,y\n1,1\n-1,-1\n", FileOptions(), Wanted(everything=True))

    def work(worker):
        for _ in range(10):
            worker.append(identifier, b"", rows, None)
            table = worker.table(identifier, b"")
            time.sleep(0.002)  # Others now replace the version's last segment.
            x, y = (column.numbers.values for column in table.columns)
            assert (len(x), x.sum(), y.sum()) == (2 * table.version, 0, 0)

    with ThreadPoolExecutor() as pool:
        list(pool.map(work, [Store(store_folder, 2**24) for _ in range(4)]))
    assert series("describe", dataset=identifier, x="x")["n"] == 82
    assert len(files(store_folder)) == 2


def test_an_append_leaves_the_large_segments_alone(store_folder):
    identifier = store({"x": np.random.default_rng(1).normal(size=200_000)})
    (large,) = store_folder.glob("*/*.segment")
    written = large.stat().st_mtime_ns
    for value in range(5):
        append(identifier, {"x": [value]})
    assert (large.stat().st_mtime_ns, len(files(store_folder))) == (written, 3)


@pytest.mark.parametrize("failing", [".segment", ".incoming"])
def test_a_full_disk_leaves_the_dataset_as_it_was(store_folder, monkeypatch, failing):
    identifier = store({"x": [1]})
    before = files(store_folder)

    def write(path, content):
        path.write_bytes(content[:5] if path.suffix == failing else content)
        if path.suffix == failing:
            raise OSError(errno.ENOSPC, "")

    monkeypatch.setattr(disk, "write_synced", write)
    assert (append(identifier, {"x": [2]}, "key").status_code, files(store_folder)) == (507, before)


def test_what_a_killed_append_left_is_ignored_and_then_removed(store_folder, monkeypatch):
    identifier = store({"x": [1]})
    rows = read_file(b"x\n100\n", FileOptions(), Wanted(everything=True))

    def die(*_):
        raise SystemExit

    with monkeypatch.context() as patch:
        patch.setattr(Path, "replace", die)
        with pytest.raises(SystemExit):
            Store(store_folder, 0).append(identifier, b"", rows, "key")
    assert (total(identifier), len(files(store_folder))) == (1, 4)
    append(identifier, {"x": [2]}, "key")
    assert (total(identifier), len(files(store_folder))) == (3, 2)


@pytest.mark.parametrize("path", ["", "/{}/rows", "/{}/shares"])
def test_a_write_that_is_done_is_reported_even_past_the_deadline(configure, monkeypatch, path):
    """Otherwise the caller, or the scheduler, would do it again."""
    identifier = store({"x": [1]})
    monkeypatch.setattr(disk, "sync_folder", lambda _: time.sleep(0.6))
    configure(max_compute_seconds=0.5)
    assert client.post("/v1/datasets" + path.format(identifier), content=b"[2]").is_success


def test_a_batch_may_hold_one_line_of_json_or_no_rows():
    identifier = store({"x": [1], "town": ["Oslo"]})
    for batch in b'{"x": 2, "town": "Lima"}\n', b"[]", b"x\n", b'{"x": 4, "town": "Pune"}':
        assert append(identifier, batch).json()["warnings"] == []
    assert total(identifier) == 7
    assert series("pmf", dataset=identifier, x="town")["n"] == 3


def test_appends_count_towards_the_limits(configure):
    identifier = store({"x": list(range(1000))})
    configure(max_stored_bytes=12_000)
    assert append(identifier, {"x": list(range(1000))}).status_code == 507
    configure(max_values=1001)
    assert "OGIVE_MAX_VALUES" in append(identifier, {"x": [1, 2]}).text
    assert post("describe", dataset=identifier).json()["series"][0]["n"] == 1000
